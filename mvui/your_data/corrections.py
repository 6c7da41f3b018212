"""The widgets that correct a reading. Each sets the option of ``mvcore.load`` that it names."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from mvcore.io import parse_views
from mvui.shell import text
from mvui.your_data.batch import Batch

_MOST_LISTED_COLUMNS = 300
_MOST_LISTED_TABLES = 12
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"}
_ENCODINGS = ("cp1250", "cp1251", "cp1252", "mac_roman", "shift_jis", "gb18030", "euc_kr")


def corrections(batch: Batch) -> dict[str, Any]:
    """Draw the widgets and return the options that are not automatic."""
    form = _Form(batch)
    st.markdown("**Correct the reading**")
    main, by_table, by_column, samples, written = (
        st.container(),
        *map(st.expander, ("Orientation and IDs", "Columns", "Samples and mask", "Text format")),
    )
    with written:  # first, because it decides which columns there are
        form.choose("header", "First row", {True: "Column names", False: "Data"})
        form.choose("separator", "Separator", _SEPARATORS)
        form.choose("decimal", "Decimal mark", {".": "Point: 1.5", ",": "Comma: 1,5"})
        form.choose("encoding", "Encoding", _as_is(_ENCODINGS), typed=True)
    tables = batch.tables(form.options)
    columns = _as_is(name for names in tables.values() for name in _ends(names))
    with main:
        form.choose_many("views", "Views", _as_is(tables), "All")
        form.choose("labels", "File of labels", _as_is(batch.names))
        form.choose("label_column", "Label column", {False: "No labels", **columns}, typed=True)
    with by_table:
        _per_table(form, tables)
    with by_column:
        form.choose_many("drop", "Leave out", columns, "None")
        form.choose_many("categorical", "Categories", columns, "Columns of text")
        lines = st.text_area(
            "Split one table `views`",
            placeholder="rna = gene*\nclinic = age..weight, sex",
            help="A line a view: names, patterns with * and ranges first..last.",
            **form.kept("split"),
        )
    with samples:
        form.choose("match_ids", "Match IDs", {"exact": "Exactly", "loose": "Loosely: 0042 = 42"})
        form.choose("skip_empty", "Samples with no view", {True: "Leave out"}, "Refuse")
        form.choose("mask", "Mask file", _as_is(batch.names), "None")
        if "mask" in form.options:
            form.set("fold", st.number_input("Which mask `fold`", 0, **form.kept("fold")) or None)
    form.set("views", parse_views(lines.splitlines()))
    return form.options


class _Form:
    def __init__(self, batch: Batch) -> None:
        self.options: dict[str, Any] = {}
        self._batch = batch

    def kept(self, name: str) -> dict[str, Any]:
        """A choice survives a page switch, but not a change of files."""
        return {"key": f"read_{name}_{self._batch.id}", "persist_state": "session"}

    def set(self, option: str, value: Any) -> None:
        if value is not None:
            self.options[option] = value

    def pick(
        self,
        key: str,
        label: str,
        choices: dict[Any, str],
        unset: str = "Automatic",
        typed: bool = False,
    ) -> Any:
        return st.selectbox(
            label,
            list(choices),
            index=None,
            format_func=lambda value: choices.get(value, value),
            placeholder=unset,
            accept_new_options=typed,
            **self.kept(key),
        )

    def choose(
        self,
        option: str,
        label: str,
        choices: dict[Any, str],
        unset: str = "Automatic",
        typed: bool = False,
    ) -> None:
        self.set(option, self.pick(option, f"{label} `{option}`", choices, unset, typed))

    def choose_many(self, option: str, label: str, choices: dict[Any, str], unset: str) -> None:
        chosen = st.multiselect(
            f"{label} `{option}`",
            list(choices),
            placeholder=unset,
            accept_new_options=True,
            **self.kept(option),
        )
        self.set(option, chosen or None)


def _per_table(form: _Form, tables: dict[str, list[str]]) -> None:
    sides = {"rows": "In rows", "columns": "In columns"}
    everywhere = form.pick("orientation", "Samples of all views `orientation`", sides)
    by_position = st.checkbox("Match rows by position `id_column=False`", **form.kept("position"))
    own_side, own_ids = {}, {}
    for t, (table, columns) in enumerate(list(tables.items())[:_MOST_LISTED_TABLES]):
        name = text.code(table)
        if not everywhere and (side := form.pick(f"side{t}", f"Samples of {name}", sides)):
            own_side[table] = side
        choices = _as_is(_ends(columns))
        if (
            columns
            and not by_position
            and (column := form.pick(f"id{t}", f"ID column of {name}", choices, typed=True))
        ):
            own_ids[table] = column
    form.set("orientation", everywhere or own_side or None)
    form.set("id_column", False if by_position else own_ids or None)


def _as_is(names: Iterable[str]) -> dict[Any, str]:
    return {name: name for name in names}


def _ends(columns: list[str]) -> list[str]:
    """IDs and labels stand at either end of a wide table. Other names can be typed."""
    half = _MOST_LISTED_COLUMNS // 2
    return columns if len(columns) <= 2 * half else columns[:half] + columns[-half:]
