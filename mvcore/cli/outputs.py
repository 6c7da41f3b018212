"""Output paths: checked before the work starts, and worked around if they fail after it."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from mvcore.cli.console import say
from mvcore.errors import InputError
from mvcore.runs import tables
from mvcore.runs.files import is_stream


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    given = [Path(path) for path in inputs if path]
    in_folders = [file for path in given if path.is_dir() for file in path.iterdir()]
    taken = {path.resolve(): "an input" for path in (*given, *in_folders)}
    for path in filter(None, outputs):
        if path.is_dir():
            raise InputError(f"Cannot write {str(path)!r}: it is a folder.")
        if is_stream(path):
            continue
        if role := taken.get(path.resolve()):
            raise InputError(f"Cannot write {str(path)!r}: it is also {role}. Choose another name.")
        taken[path.resolve()] = "another output"
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {str(path)!r}: it is read-only.")
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise InputError(f"Cannot write in {str(path.parent)!r}: {error.strerror}.") from error


def deliver_table(table: pd.DataFrame, path: Path | None) -> bool:
    if path is None:
        sys.stdout.buffer.write(tables.to_csv(table))
        sys.stdout.flush()
        return True
    # CSV can hold any table, which a workbook cannot.
    return deliver(lambda target: tables.write(table, target), path, ".csv")


def deliver(write: Callable[[Path], object], path: Path, spare_suffix: str) -> bool:
    """Write to ``path``, or else try the temporary folder and return False. Never raises."""
    try:
        write(path)
    except Exception as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        rescue = ""
        with suppress(Exception):  # one output that fails must not cost the others
            write(spare := Path(tempfile.mkdtemp(prefix="mvcore-")) / f"result{spare_suffix}")
            rescue = f" It is in {spare} instead."
        say(f"Error: Cannot write {str(path)!r} ({reason}).{rescue}")
        return False
    return True
