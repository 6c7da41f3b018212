"""What the first page shows before training: the data, and the loss that will be lowered."""

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.layout.pictures import view_planes
from mvcore.layout.projection import MOST_POINTS, drawn_rows
from mvcore.runs import Samples, values_in_use
from mvcore.spec import RunSpec
from mvui.figures.overview import pattern_figure, views_figure
from mvui.shell import state
from mvui.shell.charts import chart

_MOST_VIEWS = 8


def data_picture(data: MultiViewData, height: int) -> None:
    """Each view on its own. Only this picture sees where the hidden samples were."""
    rows = drawn_rows(data.n_samples, MOST_POINTS // min(data.n_views, _MOST_VIEWS))
    source, planes = st.session_state.get("view_planes", (None, None))
    if source != state.source():
        planes = view_planes(state.full_data(), rows, _MOST_VIEWS)
        st.session_state["view_planes"] = (state.source(), planes)
    figure = views_figure(planes, rows, data.observed, data.labels, data.view_names)
    figure.layout.uirevision = state.source()
    chart(figure, key="views", height=height, grow=True, link="views")
    views = "Each view" if len(planes) == data.n_views else f"The first {len(planes)} views"
    st.caption(
        f"{views} on its two principal components"
        f"{'' if data.labels is None else ', coloured by label'}; a cross is a hidden sample. "
        f"{how_many(len(rows), data.n_samples)}"
    )


def pattern(samples: Samples | MultiViewData) -> None:
    rows = drawn_rows(len(samples.observed), 800)
    figure = pattern_figure(rows, samples.observed, samples.labels, samples.view_names)
    chart(figure, key="pattern", height=52 + 18 * min(max(len(samples.view_names), 4), 25))


def how_many(drawn: int, total: int) -> str:
    if drawn == total:
        return f"All {total:,} samples are drawn."
    return f"A random {drawn:,} of the {total:,} samples are drawn."


def formula(spec: RunSpec) -> None:
    """Eq. 13 with this spec's weights."""
    values = values_in_use(spec)
    sample = r"1-\cos(h_i^u,h_i^v)"
    if values["sample_loss"] == "contrastive":
        sample = r"-\log\frac{e^{\cos(h_i^u,h_i^v)/\tau}}{\sum_j e^{\cos(h_i^u,h_j^v)/\tau}}"
    st.latex(
        r"\mathcal{L}=\underbrace{\|X^v-\hat X^v\|^2}_{\text{reconstruction}}"
        rf"\;+\;\overset{{\alpha}}{{\mathbf{{{values['alpha']:g}}}}}\cdot"
        rf"\underbrace{{\big({sample}\big)}}_{{\text{{sample alignment}}}}"
        rf"\;+\;\overset{{\beta}}{{\mathbf{{{values['beta']:g}}}}}\cdot"
        r"\underbrace{\|C^u-PC^v\|^2}_{\text{prototype alignment}}"
    )
