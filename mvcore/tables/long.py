"""A long table, with a row for each sample and feature, as a wide block for each view."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.contents import Contents, Part
from mvcore.tables.numbers import TEXT
from mvcore.tables.table import Block, Table, strings

_names_value = roles.named(r"values?|counts?|expression|abundance|intensity|measurement")
_names_view = roles.named(r"view|assay|modality|omics?|layer|block|data ?type")


def widen(table: Table, contents: Contents) -> list[Part] | None:
    """None unless the table has columns of samples, features and values, and samples repeat."""
    value, feature, view = (
        table.named(t)[:1] for t in (_names_value, roles.names_features, _names_view)
    )
    if not (value and feature):
        return None
    names, options = table.column_names, contents.options
    label = table.named(lambda n: n == options.label_column) or table.named(roles.names_labels)
    rest = [c for c in table.named(bool) if c not in value + feature + view + label]
    asked = table.named(lambda name: name == options.of("id_column", table.name))
    sample = (asked or table.named(roles.names_samples) or rest * (len(rest) == 1))[:1]
    table = table.take(table.filled_rows)
    if not sample or len((ids := table.column(*sample)).unique()) == len(ids):
        return None
    if unused := [names[c] for c in rest if c not in sample]:
        contents.notes.append(f"Not used from the long table {table.name!r}: {name_some(unused)}.")
    parts: list[Part] = []
    for name in strings(table.column(*view).unique()) if view else [table.name]:
        rows = np.asarray(pc.equal(table.column(*view), name)) if view else slice(None)
        if contents.wants(name):
            parts.append(_pivot(name, table.take(rows, sample + feature + value), contents))
    if label:
        first = table.take(np.asarray(pc.index_in(ids.unique(), ids)), sample + label[:1])
        parts.append(replace(first, role="labels", indexed=True))
    return parts


def _pivot(name: str, table: Table, contents: Contents) -> Block:
    """The table's three columns are the sample, the feature and the value."""
    samples, features = (table.column(c).dictionary_encode() for c in (0, 1))
    shape = len(samples.dictionary), len(features.dictionary)
    contents.budget.spend_array(shape, name)
    cells = np.ravel_multi_index((samples.indices.to_numpy(), features.indices.to_numpy()), shape)
    faults = {
        "has no sample ID": np.asarray(pc.equal(table.column(0), "")),
        "has a value that is no number": table.kinds[:, 2] == TEXT,
        "has the sample and feature of another": np.bincount(cells)[cells] > 1,
    }
    for fault, rows in faults.items():
        if rows.any():
            row = name_some(table.row(int(rows.argmax())))
            raise InputError(f"In the long table {table.name!r}, the row {row} {fault}.")
    matrix = np.full(shape, np.nan)
    matrix.flat[cells] = table.numbers[:, 2]
    ids, id_column = samples.dictionary, table.column_names[0]
    return Block(name, matrix, ids, strings(features.dictionary), id_column=id_column)
