"""The reader of each file ending."""

import os
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.sources import Source, open_sources, refusing_damage

# Imported on first use: each brings its own library.
READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat"), ("text", "read_text")),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), ("excel", "read_excel")),
    **dict.fromkeys((".parquet", ".pq"), ("parquet", "read_parquet")),
    ".mat": ("matlab", "read_matlab"),
    ".npz": ("numpy_files", "read_npz"),
    ".npy": ("numpy_files", "read_npy"),
    ".h5mu": ("mudata", "read_mudata"),
}


def read_files(files: Iterable[Any], contents: Contents) -> Contents:
    for file in files:
        for source in open_sources(file, READERS, contents.budget, contents.notes):
            reader = _reader(source)
            with refusing_damage(source.name):
                # Reading a byte would fill the buffer, and a full read would then copy twice.
                if not source.stream.seek(0, os.SEEK_END):
                    raise InputError(f"{source.name!r} is empty.")
                source.stream.seek(0)
                reader(source, contents)
    return contents


def _reader(source: Source) -> Callable[[Source, Contents], None]:
    suffix = source.suffix or ".txt"
    if suffix not in READERS:
        raise InputError(
            f"Cannot read {source.name!r}: known endings are {', '.join(READERS)}, .gz and .zip."
        )
    module, function = READERS[suffix]
    return getattr(import_module(f"mvcore.io.{module}"), function)
