"""Six short lessons, each with one control."""

from mvui import page
from mvui.lessons import view

page.start("Lessons")
view.show(view.choose())
