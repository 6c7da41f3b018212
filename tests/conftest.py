from mvcore.process import calm_idle_threads

calm_idle_threads()
