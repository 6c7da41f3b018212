"""Table: a grid of cells, each known both as a number and as the text that was written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mvcore.errors import InputError
from mvcore.tables.numbers import BLANK, NUMBER, TEXT, parse_numbers


@dataclass(frozen=True)
class Table:
    """Cells with samples in rows. ``header`` is None where the columns have no names."""

    name: str
    numbers: np.ndarray
    kinds: np.ndarray
    spell: Callable[[np.ndarray, np.ndarray], list[str]]  # the text at (rows[i], columns[i])
    header: list[str] | None = None
    categorical: frozenset[str] = frozenset()  # columns whose type says that they are categories
    notes: tuple[str, ...] = ()

    @property
    def n_rows(self) -> int:
        return self.kinds.shape[0]

    @property
    def n_columns(self) -> int:
        return self.kinds.shape[1]

    @cached_property
    def column_names(self) -> list[str]:
        """The header, with a place number for each column that has no name."""
        header = self.header or [""] * self.n_columns
        return [name or f"column {c + 1}" for c, name in enumerate(header)]

    @cached_property
    def blank_rows(self) -> np.ndarray:
        return self.kinds.max(axis=1, initial=BLANK) == BLANK

    @cached_property
    def filled_rows(self) -> np.ndarray:
        return np.flatnonzero(~self.blank_rows)

    @cached_property
    def text_columns(self) -> np.ndarray:
        """The columns that hold any text."""
        return np.flatnonzero(self.kinds.max(axis=0, initial=BLANK) == TEXT)

    def column(self, c: int) -> list[str]:
        return self.spell(np.arange(self.n_rows), np.full(self.n_rows, c))

    def row(self, r: int) -> list[str]:
        return self.spell(np.full(self.n_columns, r), np.arange(self.n_columns))

    def find(self, name: str) -> int | None:
        """The place of the column called ``name``, in that letter case or else in any."""
        for fold in (str, str.casefold):
            names = [fold(column) for column in self.column_names]
            if fold(name.strip()) in names:
                return names.index(fold(name.strip()))
        return None

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> Table:
        """Part of the table. Runs of rows or columns are not copied."""
        row_at, column_at = np.arange(self.n_rows)[rows], np.arange(self.n_columns)[columns]
        rows, columns, spell = as_slice(row_at), as_slice(column_at), self.spell
        return replace(
            self,
            numbers=self.numbers[rows][:, columns],
            kinds=self.kinds[rows][:, columns],
            spell=lambda r, c: spell(row_at[r], column_at[c]),
            header=self.header and [self.header[c] for c in column_at.tolist()],
        )

    def noting(self, note: str) -> Table:
        return replace(self, notes=(*self.notes, note))


def as_slice(places: np.ndarray) -> np.ndarray | slice:
    """A slice for consecutive places, so that indexing with it makes no copy."""
    if len(places) and (np.diff(places) == 1).all():
        return slice(places[0], places[-1] + 1)
    return places


def cell_text(value: Any) -> str:
    """A typed cell as text: 7.0 is ``7``, and a gap is empty."""
    if isinstance(value, str):
        return value.strip()
    if pd.isna(value) is True or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def text_array(texts: Sequence[str]) -> pa.LargeStringArray:
    return pa.array(texts, pa.large_string())


def from_frame(frame: pd.DataFrame, name: str) -> Table:
    """The columns of a DataFrame. Its index is left to the caller."""
    frame = frame.infer_objects()
    types = frame.dtypes.tolist()
    if any(kind.kind == "c" for kind in set(types)):
        raise InputError(f"{name!r} holds complex numbers.")
    numeric = np.array([kind.kind in "biuf" for kind in types], dtype=bool)
    single = all(kind == np.float32 for kind in set(types) if kind.kind in "biuf")
    numbers = frame.iloc[:, as_slice(np.flatnonzero(numeric))].to_numpy(
        np.float32 if single and numeric.any() else np.float64, na_value=np.nan
    )
    if not numeric.all():
        found, numbers = numbers, np.empty(frame.shape, numbers.dtype)
        numbers[:, numeric] = found
    kinds = ~np.isnan(numbers) * np.uint8(NUMBER)

    def texts(c: int, rows: Any = slice(None)) -> list[str]:
        return [cell_text(value) for value in frame.iloc[rows, c].tolist()]

    def spell(rows: np.ndarray, columns: np.ndarray) -> list[str]:
        if len(columns) and (columns == columns[0]).all():
            return texts(columns[0], rows)
        return [cell_text(frame.iat[r, c]) for r, c in zip(rows, columns, strict=True)]

    others = np.flatnonzero(~numeric).tolist()
    parsed = parse_numbers(text_array([text for c in others for text in texts(c)]))
    if others:
        numbers[:, others], kinds[:, others] = (a.reshape(len(others), -1).T for a in parsed)
    header = [cell_text(column) for column in frame.columns.tolist()]
    categories = (n for n, kind in zip(header, types, strict=True) if kind.name == "category")
    return Table(name, numbers, kinds, spell, header, frozenset(categories))
