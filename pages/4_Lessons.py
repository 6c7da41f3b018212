"""Six short lessons, each with one control."""

from mvui.lessons import view
from mvui.shell import page, warmup

page.start("Lessons")
view.show(view.choose())
warmup.training_soon()
