"""The widgets that correct a reading. Only those that apply to the files at hand are drawn."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from mvcore.errors import InputError
from mvcore.io import parse_views
from mvcore.tables.contents import Outline
from mvui.shell import text
from mvui.your_data import words
from mvui.your_data.batch import Batch

_MOST_LISTED_COLUMNS = 300
_MOST_LISTED_TABLES = 12
_ENCODINGS = ("cp1250", "cp1251", "cp1252", "mac_roman", "shift_jis", "gb18030", "euc_kr")
_LOOSELY = "Loosely ignores letter case, leading zeros, and a prefix or ending that one table adds."


def sidebar(batch: Batch, outline: Outline) -> None:
    one, many = partial(_choose, batch), partial(_choose_many, batch)
    features = [name for names in outline.features.values() for name in _ends(names)]
    files = list(batch.files) if len(batch.files) > 1 else []
    st.markdown("**Correct the reading**")
    if not isinstance(batch.corrections.get("views"), Mapping):
        many("views", outline.views, "All")
    one("label_column", [*outline.labels, *features], typed=True)
    if files:
        one("labels", files)
    if (outline.n_folds or 0) > 1:
        one("fold", range(outline.n_folds or 0), "0")
    with st.expander("Orientation and IDs"):
        _per_table(batch, "orientation", {table: [] for table in outline.views})
        upright = {t: _ends(c) for t, c in outline.columns.items() if t not in outline.turned}
        _per_table(batch, "id_column", upright)
        one("match_ids", help=_LOOSELY)
    if features:
        with st.expander("Columns"):
            many("drop", features, "None")
            if outline.columns:
                many("categorical", features, "Columns of text")
            _split(batch)
    with st.expander("Samples and mask"):
        one("skip_empty", unset="Refuse")
        if files:
            one("mask", files, "None")
    if outline.formats & {"text", "excel"}:
        with st.expander("Text format"):
            one("header")
            one("decimal")
            if "text" in outline.formats:
                one("separator")
                one("encoding", _ENCODINGS, typed=True)
    if batch.corrections:
        st.button("Undo all corrections", on_click=batch.reset)


def refusal(batch: Batch, message: str) -> None:
    """The message in the page's words, and a button for each way out that it names."""
    text.error(words.in_page_words(message))
    with st.container(horizontal=True):
        for i, (option, value) in enumerate(words.suggestions(message)):
            label = words.choice(option, value)
            label = text.code(label) if option in ("id_column", "views") and value else label
            st.button(label, f"suggestion_{i}", on_click=batch.correct, args=(option, value))
    st.caption("The data in use has not changed. The sidebar has each control by its name.")


def _bound(key: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """A widget only shows a correction, which the batch keeps whether or not it is drawn."""
    st.session_state[key := f"read_{key}"] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def _select(
    option: str, label: str, names: Iterable[Any], bound: dict[str, Any], **more: Any
) -> None:
    spelled, value = words.VALUES.get(option, {}), st.session_state[bound["key"]]
    choices = list(dict.fromkeys([*spelled, *names, *([] if value is None else [value])]))
    st.selectbox(label, choices, None, lambda v: spelled.get(v, str(v)), **bound, **more)


def _choose(
    batch: Batch,
    option: str,
    names: Iterable[Any] = (),
    unset: str = "Automatic",
    typed: bool = False,
    help: str | None = None,
) -> None:
    value = batch.corrections.get(option)
    value = None if isinstance(value, Mapping) else value
    bound = _bound(option, value, partial(batch.correct, option))
    more = {"placeholder": unset, "accept_new_options": typed, "help": help}
    _select(option, words.LABELS[option], names, bound, **more)


def _choose_many(batch: Batch, option: str, names: Iterable[str], unset: str) -> None:
    chosen = batch.corrections.get(option, [])
    bound = _bound(option, chosen, partial(batch.correct, option))
    choices = list(dict.fromkeys([*names, *chosen]))
    st.multiselect(
        words.LABELS[option], choices, placeholder=unset, accept_new_options=True, **bound
    )


def _per_table(batch: Batch, option: str, tables: dict[str, list[str]]) -> None:
    """One choice for all tables and, until that is made, one for each."""
    _choose(
        batch,
        option,
        [name for names in tables.values() for name in names],
        typed=option == "id_column",
    )
    if not isinstance(own := batch.corrections.get(option, {}), dict):
        return

    def store(table: str, value: Any) -> None:
        batch.correct(option, {t: v for t, v in (own | {table: value}).items() if v is not None})

    for table, names in list(tables.items())[:_MOST_LISTED_TABLES]:
        bound = _bound(f"{option}_of_{table}", own.get(table), partial(store, table))
        label = f"{words.LABELS[option]} of {text.code(table)}"
        _select(
            option, label, names, bound, placeholder="Automatic", accept_new_options=bool(names)
        )


def _split(batch: Batch) -> None:
    def store(lines: str) -> None:
        try:
            batch.correct("views", parse_views(lines.splitlines()))
        except InputError as error:
            st.session_state["split_refused"] = lines, str(error)

    views = batch.corrections.get("views")
    split = views.items() if isinstance(views, Mapping) else ()
    lines = "\n".join(f"{view} = {', '.join(columns)}" for view, columns in split)
    lines, problem = st.session_state.pop("split_refused", (lines, None))
    st.text_area(
        words.SPLIT,
        placeholder="rna = gene*\nclinic = age..weight, sex",
        help="A line a view: names, patterns with * and ranges first..last.",
        **_bound("split", lines, store),
    )
    if problem:
        text.error(problem)


def _ends(columns: list[str]) -> list[str]:
    """IDs and labels stand at either end of a wide table. Other names can be typed."""
    half = _MOST_LISTED_COLUMNS // 2
    return columns if len(columns) <= 2 * half else columns[:half] + columns[-half:]
