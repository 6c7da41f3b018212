"""Settings for a whole process, which only the app and the command may make."""

import atexit
import gc
import os


def calm_idle_threads() -> None:
    """Call this before NumPy and torch are imported, which is when they read it.

    Their idle threads spin for milliseconds after each of a fit's many small steps. Once any other
    thread wants a core, that makes the fit five to fifty times slower.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")


def collect_garbage_rarely() -> None:
    """For a short command. Searching its libraries for cycles takes a sixth of a small run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
