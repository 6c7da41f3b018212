"""Each view's weight and scaling, set by hand."""

import pandas as pd
import streamlit as st

from mvcore.runs import Run
from mvcore.spec import SETTINGS
from mvui.shell import state


def show(run: Run) -> None:
    names, spec = run.samples.view_names, run.spec
    if state.full_data().view_names != names:
        return
    weight, scaling = SETTINGS["view_weights"], SETTINGS["view_scaling"]
    weights, scalings = dict(spec.view_weights or ()), dict(spec.view_scaling or ())
    usual = run.model.scaling
    table = pd.DataFrame(
        {
            "View": names,
            "Weight in this run": run.model.view_weights_.astype(float).round(2),
            "Your weight": [float(weights.get(name, 1)) for name in names],
            "Your scaling": [scalings.get(name, usual) for name in names],
        }
    )
    with st.form("view_settings", border=False):
        edited = st.data_editor(
            table,
            hide_index=True,
            disabled=table.columns[:2],
            column_config={
                "Your weight": st.column_config.NumberColumn(
                    min_value=weight.least, max_value=weight.most, step=0.01, required=True
                ),
                "Your scaling": st.column_config.SelectboxColumn(
                    options=scaling.choices, required=True
                ),
            },
        ).set_index("View")
        about = "While every weight is 1, the tuned recipe finds the weights itself."
        if st.form_submit_button("Train with these", help=about):
            state.train(
                view_weights={v: x for v, x in edited["Your weight"].items() if x != 1},
                view_scaling={v: x for v, x in edited["Your scaling"].items() if x != usual},
            )
