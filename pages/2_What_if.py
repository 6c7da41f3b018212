"""What if: the paper's experiments, or any one or two settings, on the current data."""

import streamlit as st

from mvcore.spec import SETTINGS
from mvcore.sweeps.experiments import SWEEPABLE
from mvui.shell import controls, page, warmup
from mvui.what_if import choosing, inquiry, results

page.start("What if")
controls.data_sidebar()
with st.sidebar:
    for name in ("k", "alpha", "beta"):
        controls.setting(name)
    with st.expander("More settings"):
        for name in (name for name in SWEEPABLE if SETTINGS[name].advanced):
            controls.setting(name)

with st.container():
    choosing.experiment_buttons()
if current := inquiry.current():
    results.show(current)
else:
    choosing.overview()
warmup.training()
