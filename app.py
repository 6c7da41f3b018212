"""See missing views shift the prototypes, and watch CPSPAN train."""

from mvui.shell import bridge

# First, so that the browser loads plotly while a fresh server is still importing the rest.
bridge.preload()

from mvui.shell import controls, page, warmup  # noqa: E402
from mvui.train import layout  # noqa: E402

page.start("Train")
layout.main_area(controls.data_sidebar())
layout.model_sidebar()
warmup.training_soon()
