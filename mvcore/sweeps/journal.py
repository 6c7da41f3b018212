"""Finished cells on disk, a JSON line each, so that an interrupted sweep resumes."""

import json
import os
from collections import UserDict
from contextlib import suppress
from pathlib import Path

from mvcore.errors import InputError


class Journal(UserDict[str, dict[str, float]]):
    """A mapping that appends each new entry to a file, and starts from what the file holds."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self.path = Path(path)
        try:
            self.path.touch()
            lines = self.path.read_bytes().splitlines()
        except OSError as error:
            raise InputError(f"Cannot keep progress in {str(path)!r}: {error.strerror}.") from error
        if lines and lines[0]:
            raise InputError(f"{str(path)!r} is not the journal of a sweep. Name another file.")
        for line in lines:
            # A line that a kill cut short is a cell to run again.
            with suppress(ValueError, TypeError, AttributeError):
                key, values = json.loads(line)
                self.data[key] = {name: float(value) for name, value in values.items()}

    def __setitem__(self, key: str, values: dict[str, float]) -> None:
        self.data[key] = values
        with self.path.open("a") as file:
            # The line break comes first, to end whatever a kill left unfinished.
            file.write("\n" + json.dumps([key, values]))
