"""Table, a grid of cells known as numbers and as text, and Block, the matrix made of one."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mvcore.errors import InputError
from mvcore.tables.numbers import BLANK, NUMBER, TEXT, parse_numbers

type Text = pa.LargeStringArray
EXACT_INTEGERS = 2**53  # past this, a float no longer tells one ID from the next


@dataclass(frozen=True, eq=False)
class Table:
    """``header`` is None until it is found, and where the columns have no names."""

    name: str
    numbers: np.ndarray
    kinds: np.ndarray
    spell: Callable[[np.ndarray, np.ndarray], Text]  # the text at (rows[i], columns[i])
    header: list[str] | None = None
    categorical: frozenset[str] = frozenset()  # columns whose type says that they are categories
    role: str = "views"  # or "labels", "mask", or "notes" for a sheet that may hold no data
    samples_in: str | None = None  # "rows" or "columns", where the format has a custom
    indexed: bool = False  # the first column is a DataFrame's index
    # Once the samples are in rows:
    ids: Text | None = None
    id_place: int | None = None
    spare_ids: Collection[int] = ()  # the columns that name or number the samples
    transposed: bool = False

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
        return [name or f"column {c + 1 - self.indexed}" for c, name in enumerate(header)]

    @cached_property
    def blank_rows(self) -> np.ndarray:
        blank = (self.kinds[:, 0] == BLANK) & (not self.indexed)
        blank[blank] = ~self.kinds[blank].any(axis=1)
        return blank

    @cached_property
    def filled_rows(self) -> np.ndarray:
        return np.flatnonzero(~self.blank_rows)

    @cached_property
    def text_columns(self) -> list[int]:
        """The columns that hold any text."""
        return np.flatnonzero(self.kinds.max(axis=0, initial=BLANK) == TEXT).tolist()

    def column(self, c: int) -> Text:
        return self.spell(np.arange(self.n_rows), np.full(self.n_rows, c))

    def row(self, r: int) -> list[str]:
        return strings(self.spell(np.full(self.n_columns, r), np.arange(self.n_columns)))

    def cell(self, r: int, c: int) -> str:
        return strings(self.spell(np.array([r]), np.array([c])))[0]

    def find(self, name: str) -> int | None:
        """The place of the column called ``name``, in that letter case or else in any."""
        for fold in (str, str.casefold):
            names = [fold(column) for column in self.column_names]
            if fold(name.strip()) in names:
                return names.index(fold(name.strip()))
        return None

    def named(self, test: Callable[[str], bool]) -> list[int]:
        """The columns whose name passes. Skipping names that end in a digit spares wide tables."""
        names = enumerate(self.header or [])
        return [c for c, name in names if name and not name[-1].isdigit() and test(name)]

    def turned(self) -> Table:
        cells = self.numbers.T, self.kinds.T, lambda rows, columns: self.spell(columns, rows)
        return Table(self.name, *cells, role=self.role, transposed=True)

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


@dataclass(frozen=True, eq=False)
class Block:
    """A matrix with samples in rows, and what was learnt while making it."""

    name: str
    matrix: Any
    ids: Text | None = None
    features: list[str] | None = None
    role: str = "views"  # or "labels", "mask"
    blank: np.ndarray | None = None  # rows with no cell at all: missing views, or only spacing
    id_column: str | None = None  # "" for an index without a name
    transposed: bool = False
    categorical: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)  # column: reason
    either_way: bool = False  # the format has no customary orientation

    @property
    def n_rows(self) -> int:
        return int(self.matrix.shape[0])

    def with_features(self, places: np.ndarray) -> Block:
        features = self.features and [self.features[c] for c in places]
        return replace(self, matrix=self.matrix[:, as_slice(places)], features=features)


def as_slice(places: Any) -> np.ndarray | slice:
    """A slice for consecutive places, so that indexing with it makes no copy."""
    run = len(places) and (np.diff(places) == 1).all()
    return slice(places[0], places[-1] + 1) if run else places


def cell_text(value: Any) -> str:
    """A typed cell as text: 7.0 is ``7``, and a gap is empty."""
    if isinstance(value, str):
        return value.strip()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def text_array(values: Iterable[Any]) -> Text:
    return pa.array(map(cell_text, values), pa.large_string())


def strings(text: Text) -> list[str]:
    return text.to_numpy(zero_copy_only=False).tolist()


def from_cells(numbers: np.ndarray, worded: Any, text: Text, n_top: int, decimal: str) -> Table:
    """A table of which some cells come as text, and the others already stand in ``numbers``.

    ``text`` has the first ``n_top`` rows, row by row, and then the rest of each ``worded`` column.
    """
    (n_rows, width), kinds = numbers.shape, np.equal(numbers, numbers).view(np.uint8)
    kinds *= NUMBER
    for grid, parsed in zip((numbers, kinds), parse_numbers(text, decimal), strict=True):
        grid[:n_top] = parsed[: n_top * width].reshape(n_top, width)
        grid[n_top:, worded] = parsed[n_top * width :].reshape(len(worded), n_rows - n_top).T
    starts = np.full(width, -n_rows)
    starts[worded] = n_top * (width - 1) + np.arange(len(worded)) * (n_rows - n_top)

    def spell(rows: np.ndarray, columns: np.ndarray) -> Text:
        places = starts[columns] + rows
        top = np.flatnonzero(rows < n_top)
        places[top] = rows[top] * width + columns[top]
        written = pc.utf8_trim_whitespace(text.take(pa.array(places, mask=places < 0)))
        if not written.null_count:
            return written
        values = numbers[rows, columns]
        whole = (np.floor(values) == values) & (np.abs(values) < EXACT_INTEGERS)
        integers = pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole)
        others = pa.array(values, mask=whole | np.isnan(values))
        return pc.coalesce(written, integers.cast(text.type), others.cast(text.type), "")

    return Table("", numbers, kinds, spell)


def from_frame(frame: pd.DataFrame, name: str, indexed: bool = True) -> Table:
    """A DataFrame as a table, with its index as the first column if ``indexed``."""
    header = [cell_text(column) for column in frame.columns.tolist()]
    frame = frame.infer_objects().set_axis(range(len(header)), axis=1)
    types = frame.dtypes.tolist()
    if any(kind.kind == "c" for kind in set(types)):
        raise InputError(f"{name!r} holds complex numbers.")
    single = {kind for kind in set(types) if kind.kind in "biuf"} == {np.dtype(np.float32)}
    large = frame.loc[:, [kind.kind in "iu" for kind in types]].max() >= EXACT_INTEGERS
    worded = [c for c, kind in enumerate(types) if kind.kind not in "biuf"]
    worded += large.index[large.fillna(False)].tolist()
    texts = [values_text(frame[c]) for c in worded]
    categories = frozenset(header[c] for c in worded if types[c].name == "category")
    gaps = np.full(len(frame), np.nan, np.float32 if single else np.float64)
    for c in worded:
        frame[c] = gaps
    if indexed:
        header.insert(0, cell_text(frame.index.name))
        worded, texts = [0, *(c + 1 for c in worded)], [values_text(frame.index), *texts]
        frame = pd.concat([pd.Series(gaps), frame.reset_index(drop=True)], axis=1)
    numbers = np.require(frame.to_numpy(gaps.dtype, na_value=np.nan), requirements="W")
    text = pa.concat_arrays([text_array([]), *texts])
    table = from_cells(numbers, worded, text, 0, ".")
    return replace(table, name=name, header=header, categorical=categories, indexed=indexed)


def values_text(values: pd.Series | pd.Index) -> Text:
    if values.dtype.kind not in "iu" and not isinstance(values.dtype, pd.StringDtype):
        return text_array(values.tolist())
    (column,) = pa.table({"": values.array}).columns
    return column.cast(pa.large_string()).combine_chunks().fill_null("")
