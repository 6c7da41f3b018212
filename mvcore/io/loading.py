"""``load``: files in, MultiViewData out."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import Any

import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.io.reading import Reading, assemble
from mvcore.io.sources import READERS, is_file, open_sources, refusing_damage
from mvcore.tables.contents import Contents, Outline
from mvcore.tables.fitted import Fitted, as_fitted, known_columns
from mvcore.tables.frames import as_part
from mvcore.tables.interpret import add, interpret
from mvcore.tables.options import Options
from mvcore.tables.wide import split_by_prefix


def load(*files: Any, **options: Any) -> MultiViewData:
    """Read two or more views from tables, a workbook, a .mat, .npz, .h5mu or .h5ad file, or a zip.

    ``files`` are paths, ``Upload``s or DataFrames. All that is left out or given a role unasked
    is reported in a warning. Each option is automatic unless given:

    labels: a file, the name of a column or variable, an array or a Series.
    mask, fold: a file or array of 1 (observed) and 0, or False; which mask of several, from 0.
    views: the tables, sheets or variables to use, or ``{view: columns}`` for a wide table.
    id_column: the column of sample IDs, or False to match rows by position.
    label_column: the column of labels, or False for none.
    orientation: ``"rows"`` or ``"columns"``, where the samples are.
    header, separator, decimal, encoding: how a text file is written.
    drop, categorical: columns to leave out, and columns to treat as categories.
    match_ids: ``"exact"``, or ``"loose"`` to ignore spelling, prefixes and endings.
    skip_empty: leave out samples that have no view, instead of refusing them.
    limits: a ``Limits``.

    ``id_column``, ``orientation`` and ``header`` also take ``{table: value}``.
    """
    reading = read(*files, **options)
    for caution in reading.cautions:
        warnings.warn(caution, stacklevel=2)
    return reading.data


def read(*files: Any, **options: Any) -> Reading:
    """``load``, with a report of what was understood in place of warnings."""
    return _read(files, _contents(options))


def survey(*files: Any, **options: Any) -> tuple[Reading | str, Outline]:
    """The reading or else the refusal, and the names by which an interface can correct it."""
    contents = _contents(options)
    try:
        return _read(files, contents), contents.outline
    except InputError as error:
        return str(error), contents.outline


def read_new(*files: Any, like: Fitted, **options: Any) -> Reading:
    """Read files as the views of fitted data. ``like`` is its view names, feature names and widths.

    Whole views may be absent, and one row is enough.
    """
    contents = _contents(options)
    _add_files(files, contents)
    meaning = interpret(contents, set().union(*map(known_columns, like[1])))
    views = as_fitted(meaning.views, like, contents.notes)
    return assemble(meaning._replace(views=views), contents, new=True)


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


def _read(files: Sequence[Any], contents: Contents) -> Reading:
    _add_files(files, contents)
    meaning = interpret(contents)
    views = meaning.views
    if len(views) == 1 and not contents.options.views:
        views = split_by_prefix(views[0])
        contents.notes.append("Columns were assigned to views by the start of their names.")
    if len(views) < 2:
        found = f"only {views[0].name!r}" if views else "none"
        skipped = "".join(f" {note}" for note in contents.notes if note.startswith("Skipped"))
        raise InputError(
            f"At least two views are needed; found {found}. Add files, or assign the columns of "
            'a table to views, as in views={"rna": ["gene*"], "clinic": ["age..weight"]}.' + skipped
        )
    return assemble(meaning._replace(views=views), contents, new=False)


def _contents(given: dict[str, Any]) -> Contents:
    options = Options.checked(given)
    name = options.labels
    is_column = isinstance(name, str) and not os.path.exists(name)  # noqa: PTH110 (Path can raise)
    if is_column and PurePath(name).suffix.lower() not in (*READERS, ".gz", ".zip"):
        options = replace(options, labels=None, label_column=name)
    return Contents(options)


def _add_files(files: Sequence[Any], contents: Contents) -> None:
    if len(files) == 1 and isinstance(files[0], list | tuple):
        files = files[0]
    if not files:
        raise InputError("Give at least one file to read.")
    options = contents.options
    if options.labels is not None:  # first, so that they come before any that the files hold
        read_file(options.labels, contents, "labels")
        contents.label_files = [part.name for part in contents.parts]
    for file in files:
        read_file(file, contents)
    if options.mask is not None:  # in place of any that the files hold
        contents.parts = [part for part in contents.parts if part.role != "mask"]
        if options.mask is not False:
            read_file(options.mask, contents, "mask")
