"""Block: one view's numeric features, before it is joined to the others."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.numbers import BLANK, NUMBER, TEXT, has_fraction
from mvcore.tables.table import Table, as_slice

MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Block:
    """A matrix with samples in rows, and what was learnt while making it."""

    name: str
    matrix: Any
    ids: list[str] | None = None
    features: list[str] | None = None
    sources: list[str] | None = None  # the column behind each feature, where that differs
    blank: np.ndarray | None = None  # rows with no cell at all: missing views, or only spacing
    id_column: str | None = None
    transposed: bool = False
    categorical: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)  # column: reason

    @property
    def n_rows(self) -> int:
        return int(self.matrix.shape[0])

    def with_features(self, places: np.ndarray) -> Block:
        features, sources = (
            names and [names[c] for c in places] for names in (self.features, self.sources)
        )
        matrix = self.matrix[:, as_slice(places)]
        return replace(self, matrix=matrix, features=features, sources=sources)


def with_ids(table: Table, column: roles.IdColumn | None) -> tuple[Table, list[str] | None]:
    """The table without its empty rows, and the ID of each row that is left."""
    if column is None:
        return table, None
    ids = column.values
    if "" in ids:
        kept = (table.kinds[:, column.place] != BLANK) | (table.kinds.max(axis=1) >= NUMBER)
        table, ids = table.take(kept), list(compress(ids, kept))
    if not ids:
        raise InputError(f"{table.name!r} has no data rows.")
    if "" in ids:
        r = ids.index("")
        raise InputError(
            f"Data row {r + 1} of {table.name!r} has no ID in the column "
            f"{column.name!r}. It reads {name_some(table.row(r))}."
        )
    return table, ids


def label_block(table: Table, place: int, ids: list[str] | None) -> Block:
    """One column as labels: numbers if they all are, otherwise text. Gaps are NaN or None."""
    values = roles.categories(table, place)
    texts = set(values) - {None}
    numbers = table.numbers[:, place]
    if not (table.kinds[:, place] == TEXT).any() and not any(t[0].isalpha() for t in texts):
        exact = (np.abs(numbers) < 2**53).all() and not has_fraction(numbers)
        values = numbers.astype(np.int64 if exact else np.float64)
    name = table.column_names[place]
    return Block(table.name, values[:, None], ids, [name], blank=table.blank_rows)


def feature_block(
    table: Table,
    ids: list[str] | None,
    set_aside: Collection[int] = (),
    categorical: Collection[str] = (),
) -> Block:
    """Make features of all columns but those set aside. Categories become ``column=value``."""
    names = table.column_names
    declared = {*categorical, *table.categorical}
    worded = {
        *table.text_columns.tolist(),
        *(c for c, n in enumerate(names) if n in declared and (table.kinds[:, c] >= NUMBER).any()),
    }
    numeric = np.ones(table.n_columns, dtype=bool)
    numeric[[*set_aside, *worded]] = False
    parts = [table.numbers[:, as_slice(np.flatnonzero(numeric))]]
    features = [names[c] for c in np.flatnonzero(numeric).tolist()]
    sources, encoded, dropped = features.copy(), [], {}
    for c in sorted(worded - set(set_aside)):
        if names[c] not in declared:
            _refuse_stray_text(table, c, ids)
        codes, values = pd.factorize(roles.categories(table, c), sort=True)
        if _is_free_text(len(values), int((codes >= 0).sum()), names[c] in declared):
            dropped[names[c]] = f"text with {len(values):,} different values"
            continue
        indicators = (codes[:, None] == np.arange(len(values))).astype(table.numbers.dtype)
        indicators[codes < 0] = np.nan
        parts.append(indicators)
        features += [f"{names[c]}={value}" for value in values]
        sources += [names[c]] * len(values)
        encoded.append(names[c])
    return Block(
        table.name,
        np.hstack(parts) if encoded else parts[0],
        ids,
        features if table.header or encoded else None,
        sources,
        blank=table.blank_rows,
        categorical=encoded,
        dropped=dropped,
    )


def _is_free_text(n_values: int, n_rows: int, declared: bool) -> bool:
    if declared:
        return n_values > 10 * MOST_CATEGORIES
    return n_values > min(MOST_CATEGORIES, max(20, n_rows // 2)) or n_values == n_rows >= 10


def _refuse_stray_text(table: Table, c: int, ids: list[str] | None) -> None:
    """One typing slip must not turn a column of measurements into categories."""
    kinds, numbers = table.kinds[:, c], table.numbers[:, c]
    text_rows = np.flatnonzero(kinds == TEXT)
    if (kinds == NUMBER).sum() < len(text_rows) and not has_fraction(numbers):
        return
    r, name = text_rows[0], table.column_names[c]
    value = table.column(c)[r]
    where = f"data row {r + 1}" if ids is None else f"sample {ids[r]!r}"
    mark = " check the decimal mark (decimal=)," if "," in value or value.count(".") > 1 else ""
    raise InputError(
        f"The column {name!r} of {table.name!r} holds numbers, but {where} has {value[:60]!r}. "
        f"Correct it,{mark} or name the column in drop= or categorical=."
    )
