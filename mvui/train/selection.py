"""The samples that are selected in every picture, and the card of a single one."""

import hashlib

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.runs import Run, Samples
from mvcore.runs.portrait import images, portrait
from mvui.figures.portrait import portrait_card
from mvui.shell import bridge
from mvui.train.panels import add_style


def link(samples: Samples | MultiViewData) -> str:
    """The ``link`` of charts whose customdata are rows of these samples."""
    ids = samples.sample_ids
    names = (samples.view_names, len(ids), ids[:: 1 + len(ids) // 1000].tolist())
    return hashlib.sha256(repr(names).encode()).hexdigest()[:12]


def show(
    samples: Samples | MultiViewData,
    data: MultiViewData | None,
    sample: str | None,
    run: Run | None,
) -> None:
    """``sample`` names a bundled data set. ``run`` is None until training has ended."""
    add_style()
    with st.container(key="selection", gap=None):
        told = bridge.mount(
            "selection",
            "selection_bar",
            {"key": "selection", "link": link(samples)},
            on_single_change=lambda: None,
        )
        of, _, row = str(told.get("single")).partition(" ")
        if of == link(samples) and row.isdecimal() and int(row) < len(samples.observed):
            found = portrait(samples, int(row), data, run)
            st.html(portrait_card(found, int(row), samples.sample_ids, images(sample)))
