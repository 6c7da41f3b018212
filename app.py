"""Train CPSPAN, and watch shifted prototypes come into line."""

from mvui import controls, page

page.start("Train")
controls.data_sidebar()
