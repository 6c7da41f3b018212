"""What the first page shows before training: how missing views shift the prototypes."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.layout.projection import drawn_rows
from mvcore.layout.shift import FullViews, Shift
from mvcore.layout.stages import Slide
from mvcore.runs import Samples
from mvui.figures.narration import moved
from mvui.figures.overview import pattern_figure
from mvui.figures.prototypes import ARROWS, STARS, Painter, empty_picture
from mvui.shell import state, text
from mvui.shell.charts import chart
from mvui.train import selection

_K_UNTIL_FOUND = 4


def show(data: MultiViewData) -> None:
    try:
        patch, shift = _picture()
    except InputError as error:
        text.error(str(error))
        return
    st.session_state["opening_picture"] = (_subject(), patch)
    st.html(f'<div class="mv-words">{_words(data, shift)}</div>')
    chart(
        empty_picture(), key="views", height=520, grow=True, patch=patch, link=selection.link(data)
    )
    pattern(data)


def last_picture() -> dict[str, Any] | None:
    """The picture as it was last shown, if it still fits the settings."""
    subject, patch = st.session_state.get("opening_picture", (None, None))
    return patch if subject == _subject() else None


def _subject() -> Hashable:
    return state.data_key(), state.spec().k


def _picture() -> tuple[dict[str, Any], Shift]:
    """Each view on its own. Only this picture sees where the hidden samples were."""
    data, key = state.shown_data(), (state.source(), state.spec().k or _K_UNTIL_FOUND)
    known, views = st.session_state.get("full_views", (None, None))
    if known != key:
        views = FullViews(state.full_data(), key[1])
        st.session_state["full_views"] = (key, views)
    shift = views.shift(data.observed)
    patch = Painter(data).patch(Slide("shift", shift.after, shift=shift), None, True)
    patch["layout"]["uirevision"] = state.source()
    return patch | {"glide": [STARS, ARROWS]}, shift


def pattern(samples: Samples | MultiViewData) -> None:
    rows = drawn_rows(len(samples.observed), 800)
    figure = pattern_figure(rows, samples.observed, samples.labels, samples.view_names)
    chart(figure, key="pattern", height=52 + 18 * min(max(len(samples.view_names), 4), 25))


def _words(data: MultiViewData, shift: Shift) -> str:
    if (data.observed != state.full_data().observed).any():
        words = f"Before any training, missing views <b>shift these prototypes {moved(shift)}</b>."
    elif data.missing_rate:
        words = "No view is hidden. The data's own gaps shift the prototypes by an unknown amount."
    else:
        words = "No view is missing, so nothing shifts: every star is in its ring."
    if state.spec().k is None:
        words += f" Until training finds k, each view has {_K_UNTIL_FOUND}."
    return words
