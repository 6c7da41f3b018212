"""What if: the paper's experiments, or any one or two settings, on the current data."""

import streamlit as st

from mvcore.sweeps.experiments import PAPER_RECIPE
from mvui.shell import controls, page, warmup
from mvui.what_if import choosing, inquiry, results

page.start("What if")
controls.data_sidebar()
current = inquiry.current()
# The sidebar's defaults are those of the recipe that runs here, which Train need not share.
recipe = current.base.recipe if current else PAPER_RECIPE
with st.sidebar:
    for name in ("k", "alpha", "beta"):
        controls.setting(name, recipe)
    controls.more_settings(recipe)

with st.container():
    choosing.experiment_buttons()
if current:
    results.show(current)
else:
    choosing.overview()
warmup.training()
