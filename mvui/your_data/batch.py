"""A visitor's files, corrections and latest reading. Each outlives a change of the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mvcore import io
from mvcore.tables.contents import Outline
from mvcore.tables.options import GIB
from mvui.shell import state, text

# Lower than in Python and the shell: visitors share the server's memory.
LIMITS = io.Limits(file_bytes=2 * GIB, unpacked_bytes=4 * GIB, cells=250_000_000)

_FILE_OPTIONS = ("labels", "mask")

type Choices = dict[str, Any]


@dataclass(frozen=True)
class Attempt:
    result: io.Reading | str  # or the refusal
    outline: Outline
    options: Choices  # the corrections that apply to the present files


@dataclass
class Batch:
    """``corrections`` are options of ``mvcore.load``, with labels and mask as file names."""

    files: dict[str, io.Upload] = field(default_factory=dict)
    corrections: Choices = field(default_factory=dict)
    n_uploads: int = 0
    _attempt: Attempt | None = None

    def correct(self, option: str, value: Any) -> None:
        self.corrections = self.corrections | {option: value}
        if value is None or value in ([], {}):
            del self.corrections[option]
        self._attempt = None

    def reset(self) -> None:
        self.corrections, self._attempt = {}, None

    def add(self, files: list[io.Upload]) -> None:
        self.files |= {file.name: file for file in files}
        self.n_uploads += 1
        self._attempt = None

    def remove(self, name: str) -> None:
        self.files.pop(name, None)
        self._attempt = None

    def attempt(self) -> Attempt:
        """Read the files. A correction of something that is gone waits until that is back."""
        given = self.corrections.items()
        options = {k: v for k, v in given if k not in _FILE_OPTIONS or v in self.files}
        while self._attempt is None:
            roles = {o: self.files[options[o]] for o in _FILE_OPTIONS if o in options}
            views = [self.files[name] for name in self._view_files(options)]
            result, outline = io.survey(*views, **options | roles, limits=LIMITS)
            applying = _applying(options, outline) if isinstance(result, str) else options
            if applying == options:
                self._attempt = Attempt(result, outline, options)
            options = applying
        return self._attempt

    def call(self) -> str:
        """The Python expression that reads the same data."""
        options = self.attempt().options
        return io.load_call(self._view_files(options), options)

    def _view_files(self, options: Choices) -> list[str]:
        return [name for name in self.files if name not in map(options.get, _FILE_OPTIONS)]


def _applying(options: Choices, outline: Outline) -> Choices:
    """The options without the tables, columns and folds that the files are known to lack."""
    kept, tables = dict(options), {*outline.views, *outline.columns}
    for option in ("id_column", "orientation"):
        if isinstance(own := kept.get(option), Mapping):
            kept[option] = {table: value for table, value in own.items() if table in tables}
    if isinstance(kept.get("views"), list):
        kept["views"] = [view for view in kept["views"] if view in tables]
    if outline.n_folds is not None and kept.get("fold", 0) >= outline.n_folds:
        kept.pop("fold", None)
    if outline.features:
        names = {name for own in (*outline.features.values(), outline.labels) for name in own}
        for option in {"drop", "categorical"} & kept.keys():
            kept[option] = [name for name in kept[option] if name in names]
        if kept.get("label_column") and kept["label_column"] not in names:
            del kept["label_column"]
    return {option: value for option, value in kept.items() if value not in ([], {})}


def file_list() -> Batch:
    """Draw the upload box, and under it the files given so far."""
    batch = st.session_state.setdefault("batch", Batch())
    # A new box after each upload: Streamlit's own list would be lost on a page switch.
    key = f"your_files_{batch.n_uploads}"
    st.file_uploader(
        "Add files: a table for each view, or one that holds them all. The same name replaces.",
        accept_multiple_files=True,
        key=key,
        on_change=lambda: batch.add(
            [io.Upload(file.name, file.getvalue()) for file in st.session_state.get(key) or []]
        ),
    )
    with st.container(horizontal=True, gap="xsmall", key="file_list"):
        for name in batch.files:
            st.button(
                text.code(name),
                key=f"remove_{name}",
                help="Remove this file",
                icon=":material/close:",
                on_click=batch.remove,
                args=(name,),
            )
    return batch


def use(batch: Batch, reading: io.Reading) -> None:
    """Make the reading the data set of every page."""
    first, *others = batch.files
    state.use_upload(reading.data, f"{first} and {len(others)} more" if others else first)
    st.session_state["upload_call"] = batch.call()


def in_use(reading: io.Reading) -> bool:
    upload = state.upload()
    return upload is not None and upload.data is reading.data and state.spec().sample is None
