"""Train CPSPAN, and watch shifted prototypes come into line."""

from mvui import controls, page, warmup
from mvui.train import layout

page.start("Train")
layout.main_area(controls.data_sidebar())
layout.model_sidebar()
warmup.training()
