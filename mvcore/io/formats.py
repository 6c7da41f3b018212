"""Hand each file to the reader of its format, and what that finds to ``tables``."""

import os
from importlib import import_module
from typing import Any

import pandas as pd

from mvcore.errors import InputError
from mvcore.io.sources import READERS, is_file, open_sources, refusing_damage
from mvcore.tables.contents import Contents
from mvcore.tables.frames import as_part
from mvcore.tables.interpret import add


def read_file(file: Any, contents: Contents, role: str = "views") -> None:
    """Add a file, folder or DataFrame to the contents. Labels and masks may be arrays too."""
    contents.role = role
    if isinstance(file, pd.DataFrame) or not (role == "views" or is_file(file)):
        name = f"view_{len(contents.outline.views)}" if role == "views" else role
        add(as_part(file, name, role), contents)
        return
    for source in open_sources(file, contents):
        if (module := READERS.get(source.suffix or ".txt")) is None:
            known = ", ".join(READERS)
            raise InputError(f"Cannot read {source.name!r}: known endings are {known}, .gz, .zip.")
        # Reading a byte would fill the buffer, and a full read would then copy twice.
        if not source.stream.seek(0, os.SEEK_END):
            raise InputError(f"{source.name!r} is empty.")
        source.stream.seek(0)
        contents.outline.formats.add(module)
        reader = import_module(f"mvcore.io.{module}").read
        with refusing_damage(source.name):
            found = list(reader(source, contents))
        for raw in found:
            add(raw, contents)
