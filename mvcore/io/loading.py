"""``load``: files in, MultiViewData out."""

import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError, name_some
from mvcore.io.assemble import assemble, with_distinct_names
from mvcore.io.columns import make_blocks
from mvcore.io.contents import Contents
from mvcore.io.formats import READERS, read_files
from mvcore.io.limits import Budget
from mvcore.io.masks import read_mask
from mvcore.io.matrix_sides import line_up
from mvcore.io.options import Options
from mvcore.io.report import Reading
from mvcore.io.sources import is_file
from mvcore.io.wide import split_as_asked, split_by_prefix
from mvcore.tables.block import Block
from mvcore.tables.frames import as_series, index_ids
from mvcore.tables.table import Table


def load(*files: Any, **options: Any) -> MultiViewData:
    """Read two or more views from tables, a workbook, a .mat, .npz or .h5mu file, or a zip.

    ``files`` are paths or ``Upload``s. Each option is automatic unless given:

    labels: a file, the name of a column or variable, an array or a Series.
    mask, fold: a file or array of 1 (observed) and 0; which mask of several, from 0.
    views: the tables, sheets or variables to use, or ``{view: columns}`` for a wide table.
    id_column: the column of sample IDs, or False to match rows by position.
    label_column: the column of labels, or False for none.
    orientation: ``"rows"`` or ``"columns"``, where the samples are.
    header, separator, decimal, encoding: how a text file is written.
    drop, categorical: columns to leave out, and columns to treat as categories.
    match_ids: ``"exact"``, or ``"loose"`` to match 0042 with 42 in any letter case.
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
    views, labels, contents = gather(files, Options.checked(options))
    if len(views) == 1 and not contents.options.views:
        views = split_by_prefix(views[0])
        contents.notes.append("Columns were assigned to views by the start of their names.")
    if len(views) < 2:
        found = f"only {views[0].name!r}" if views else "none"
        raise InputError(
            f"At least two views are needed; found {found}. Add files, or assign one table's "
            'columns to views, as in views={"rna": ["gene*"], "clinic": ["age..weight"]}.'
        )
    mask = read_mask(contents, views)
    lengths = [block.n_rows for block in (labels, mask) if block is not None]
    views = line_up(views, lengths, contents.options, contents.either_way)
    return assemble(views, labels, mask, contents, linked=True)


def survey(*files: Any, **options: Any) -> dict[str, list[str]]:
    """The column names of each table or matrix, in those of the files that can be opened."""
    checked = Options.checked(options)
    contents = Contents(checked, Budget(checked.limits))
    for file in files:
        with suppress(InputError):  # read() reports it
            read_files([file], contents)
    found: dict[str, list[str]] = {name: [] for name in contents.on_offer}
    return found | {p.name: p.column_names for p in contents.parts if isinstance(p, Table)}


def gather(
    files: Sequence[Any], options: Options, features: Collection[str] | None = None
) -> tuple[list[Block], Block | None, Contents]:
    """Read the files into views that are not yet joined, and their labels."""
    if len(files) == 1 and isinstance(files[0], list | tuple):
        files = files[0]
    if not files:
        raise InputError("Give at least one file to read.")
    if _names_a_column(options.labels):
        options = replace(options, labels=None, label_column=options.labels)
    contents = read_files(files, Contents(options, Budget(options.limits)))
    label_file = Contents(options, contents.budget, "labels", notes=contents.notes)
    if is_file(options.labels):
        read_files([options.labels], label_file)
    options.check_tables(contents.on_offer + label_file.on_offer)
    if unknown := [name for name in contents.chosen if name not in contents.on_offer]:
        raise InputError(
            f"views names {name_some(unknown)}, but the files have "
            f"{name_some(contents.on_offer, 20)}."
        )
    views, found = make_blocks(contents, label_file, features)
    if isinstance(options.views, Mapping) and options.views:
        views = split_as_asked(views, options.views)
    return with_distinct_names(views), _labels(found, options, views), contents


def _names_a_column(labels: Any) -> bool:
    if not isinstance(labels, str) or os.path.exists(labels):  # noqa: PTH110 (Path.exists can raise)
        return False
    return PurePath(labels).suffix.lower() not in (*READERS, ".gz", ".zip")


def _labels(found: list[Block], options: Options, views: list[Block]) -> Block | None:
    given, asked = as_series(options.labels), options.label_column
    if given is not None and not is_file(given):
        named = isinstance(given, pd.Series) and any(view.ids for view in views)
        return Block(
            "labels", np.asarray(given).reshape(-1, 1), index_ids(given) if named else None
        )
    if asked is False:
        return None
    if asked:
        found = [b for b in found if b.features and b.features[0].casefold() == asked.casefold()]
    if not found and (asked or given is not None):
        raise InputError(f"Found no labels in a file, column or variable named {asked or given!r}.")
    if not found:
        return None
    # Each view's table may repeat the label column for its own samples.
    same = [block for block in found if block.features == found[0].features and block.ids]
    return _merged(same) if len(same) > 1 and found[0].ids and given is None else found[0]


def _merged(blocks: list[Block]) -> Block:
    labels: dict[str, Any] = {}
    for block in blocks:
        for name, label in zip(block.ids or [], block.matrix[:, 0].tolist(), strict=True):
            if not pd.isna(label) and labels.setdefault(name, label) != label:
                raise InputError(
                    f"The sample {name!r} is labelled {labels[name]!r} in one table and {label!r} "
                    f"in {block.name!r}. Correct it, or give the labels with labels=."
                )
    if not labels:
        return blocks[0]
    values = pd.Series(list(labels.values())).to_numpy()
    return replace(blocks[0], matrix=values[:, None], ids=list(labels), blank=None)
