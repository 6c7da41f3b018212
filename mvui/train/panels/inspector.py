"""The card of the sample that was last clicked."""

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.runs import Run, Samples
from mvcore.runs.portrait import images, portrait
from mvui.figures.portrait import portrait_card
from mvui.shell import state
from mvui.train.panels import add_style


def show(samples: Samples, run: Run | None, clicked: int | None) -> None:
    """Call on every rerun. ``run`` is None while training; ``clicked`` is a row, or None."""
    if clicked is not None and 0 <= clicked < len(samples.observed):
        st.session_state["inspected"] = (samples.fingerprint, clicked)
    fingerprint, row = st.session_state.get("inspected", (None, 0))
    # Always one element, so that opening the card moves nothing that comes after it.
    slot = st.empty()
    if fingerprint != samples.fingerprint:
        return
    add_style()
    data, sample = (run.data, run.spec.sample) if run else _in_training(samples)
    with slot.container(key="inspector", gap=None):
        st.button(
            "Close",
            key="close_inspector",
            type="tertiary",
            on_click=st.session_state.pop,
            args=("inspected", None),
        )
        found = portrait(samples, row, data, run)
        st.html(portrait_card(found, row, samples.sample_ids, images(sample)))


def _in_training(samples: Samples) -> tuple[MultiViewData | None, str | None]:
    """The sidebar's data and its name, unless they have changed since training began."""
    data = state.shown_data()
    return (data, state.spec().sample) if data.fingerprint == samples.fingerprint else (None, None)
