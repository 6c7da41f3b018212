"""A visitor's uploaded files and their latest reading. Both outlive a page switch."""

import uuid
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mvcore import io
from mvcore.errors import InputError
from mvcore.io.limits import GIB
from mvui.shell import state

# Lower than in Python and the shell: visitors share the server's memory.
LIMITS = io.Limits(file_bytes=2 * GIB, unpacked_bytes=4 * GIB, cells=250_000_000)

_FILE_OPTIONS = ("labels", "mask")
_TEXT_OPTIONS = ("header", "separator", "decimal", "encoding")


@dataclass
class Batch:
    """Options are those of ``mvcore.load``, with ``labels`` and ``mask`` as file names."""

    files: list[io.Upload]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    _read: tuple[dict[str, Any], io.Reading | str] | None = None
    _surveyed: tuple[dict[str, Any], dict[str, list[str]]] | None = None

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.files]

    def read(self, options: dict[str, Any]) -> io.Reading:
        """Read the files, unless these options were also the last."""
        if self._read is None or self._read[0] != options:
            roles = {
                o: self.files[self.names.index(options[o])] for o in _FILE_OPTIONS if o in options
            }
            views = [file for file in self.files if not any(file is f for f in roles.values())]
            self._read = None  # frees the last reading first
            try:
                self._read = (options, io.read(*views, **options | roles, limits=LIMITS))
            except InputError as error:
                self._read = (options, str(error))
        if isinstance(result := self._read[1], str):
            raise InputError(result)
        return result

    def tables(self, options: dict[str, Any]) -> dict[str, list[str]]:
        """The column names of each table."""
        how = {name: options[name] for name in _TEXT_OPTIONS if name in options}
        if self._surveyed is None or self._surveyed[0] != how:
            self._surveyed = (how, io.survey(*self.files, **how, limits=LIMITS))
        return self._surveyed[1]

    def call(self, options: dict[str, Any]) -> str:
        """The Python expression that reads the same data."""
        roles = [options.get(option) for option in _FILE_OPTIONS]
        return io.load_call([name for name in self.names if name not in roles], options)


def uploader() -> Batch | None:
    """Draw the upload box, and return the files that it was last given."""
    st.file_uploader(
        "Tables (a file or a sheet a view), labels and a mask; or one .mat, .npz, .h5mu or .zip",
        accept_multiple_files=True,
        key="your_files",
        on_change=_take_files,
    )
    return st.session_state.get("batch")


def use(batch: Batch, reading: io.Reading, options: dict[str, Any]) -> None:
    """Make the reading the data set of every page."""
    first, *others = batch.names
    state.use_upload(reading.data, f"{first} and {len(others)} more" if others else first)
    st.session_state["upload_call"] = batch.call(options)


def in_use(reading: io.Reading) -> bool:
    upload = state.upload()
    return upload is not None and upload.data is reading.data and state.spec().sample is None


def _take_files() -> None:
    files = [io.Upload(file.name, file.getvalue()) for file in st.session_state["your_files"]]
    st.session_state["batch"] = Batch(files) if files else None
