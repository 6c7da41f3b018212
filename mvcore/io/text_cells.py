"""Delimited text to cells, with Arrow's parser, a chunk at a time so that memory is reused."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mvcore.errors import InputError
from mvcore.tables.numbers import BLANK, NUMBER, TEXT, decimal_mark, parse_numbers
from mvcore.tables.table import Table, as_slice

REMARK = re.compile(r"\s*(#(?![A-Z/0]+[!?]?([,;\t]|$))|```|sep=.$)")  # #N/A is a value

_LINE_END = re.compile(r"\r\n?|\n")
_MOST_THREADS = 4
_GAPS = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "?"]  # rarer ones take the slow way


class DelimitedText:
    """``top`` and then ``text[start:]``, in rows of ``width`` fields.

    A cell's text is needed for little more than the header, IDs and categories. Each chunk keeps
    it for the columns that look like those, and is parsed again if another is asked for. Arrow
    reads the other columns straight to numbers, in the chunks where it can.
    """

    def __init__(
        self, name: str, top: str, text: str, start: int, separator: str, width: int
    ) -> None:
        self._name, self._top, self._text = name, top, text
        self._separator, self._width = separator, width
        self._bounds = [start]
        # Arrow pays for each column of each chunk, so wide tables get large chunks.
        size = min(2**28, max(2**21, 2**11 * width))
        while self._bounds[-1] < len(text):
            self._bounds.append(_end_of_row(text, self._bounds[-1], size))
        self._kept: dict[int, tuple[np.ndarray, pa.Array]] = {}  # chunk: columns, their cells
        self._room = [self._count_lines(self._chunk(i)) for i in range(len(self._bounds) - 1)]
        self.most_rows = sum(self._room)

    def table(self, name: str, decimal: str | None) -> Table:
        mark = decimal or decimal_mark(self._telling_cells(), self._separator, name)
        numbers = np.empty((self.most_rows, self._width))
        kinds = np.empty(numbers.shape, dtype=np.uint8, order="F" if self._width < 64 else "C")
        room = np.cumsum([0, *self._room])
        plain = self._plain_columns(mark)
        worded = np.setdiff1d(np.arange(self._width), plain)

        def fill(rows: slice, columns: np.ndarray, cells: pa.Array) -> np.ndarray:
            values, found = (a.reshape(len(columns), -1) for a in parse_numbers(cells, mark))
            place = rows, as_slice(columns)
            numbers[place], kinds[place] = values.T, found.T
            return found

        def parse(i: int) -> int:
            if len(plain) and i not in self._kept and (quick := self._quickly(i, plain, mark)):
                values, cells = quick
                rows = slice(room[i], room[i] + len(values))
                place = rows, as_slice(plain)
                numbers[place], kinds[place] = values, ~np.isnan(values) * np.uint8(NUMBER)
                fill(rows, worded, cells)
                # Only the text tells an empty row, which may be spacing, from a row of NA.
                if kinds[rows].any(axis=1).all():
                    self._kept[i] = worded, cells
                    return len(values)
            cells = self._all_cells(i)
            rows = slice(room[i], room[i] + len(cells) // self._width)
            self._keep_some(i, cells, fill(rows, np.arange(self._width), cells))
            return rows.stop - rows.start

        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
            self._starts = np.cumsum([0, *pool.map(parse, range(len(self._room)))])
        for (start, end), was in zip(pairwise(self._starts), room, strict=False):
            if was != start:  # an earlier chunk had empty lines
                numbers[start:end], kinds[start:end] = (
                    a[was : was + end - start] for a in (numbers, kinds)
                )
        return Table(name, numbers[: self._starts[-1]], kinds[: self._starts[-1]], self._spell)

    def _chunk(self, i: int) -> bytes:
        text = ("" if i else self._top) + self._text[self._bounds[i] : self._bounds[i + 1]]
        return (text if text.endswith(("\n", "\r")) else text + "\n").encode(errors="replace")

    @staticmethod
    def _count_lines(chunk: bytes) -> int:
        data = np.frombuffer(chunk, np.uint8)
        ends = data == ord("\n")
        if b"\r" in chunk:
            ends |= (data == ord("\r")) & ~np.append(ends[1:], False)
        return int(np.count_nonzero(ends))

    def _telling_cells(self) -> pa.Array:
        """Cells that show the decimal mark, even if most of a large file is whole numbers."""
        marks = "" if self._separator == "," else ",."
        places = (max(self._text.rfind(mark), self._bounds[0]) for mark in marks)
        chunks = {0, *(bisect_right(self._bounds, place) - 1 for place in places)}
        cells = [self._all_cells(i) for i in sorted(chunks)]
        return pa.concat_arrays(cells) if len(cells) > 1 else cells[0]

    def _plain_columns(self, mark: str) -> np.ndarray:
        """The inner columns that hold no text at the end of the first chunk."""
        if len(self._room) < 2:
            return np.arange(0)
        cells = self._all_cells(0)
        places = np.arange(len(cells)).reshape(self._width, -1)[:, -20:]
        kinds = parse_numbers(cells.take(places.ravel()), mark)[1].reshape(places.shape)
        return 1 + np.flatnonzero(kinds[1:-1].max(axis=1, initial=BLANK) < TEXT)

    def _quickly(self, i: int, plain: np.ndarray, mark: str) -> tuple[np.ndarray, pa.Array] | None:
        """The ``plain`` columns as numbers and the others as text; None if Arrow cannot."""
        try:
            table = self._parse(i, plain, mark)
        except pa.ArrowInvalid:
            return None
        if not table.num_rows:
            return None
        (batch,) = table.select(plain.tolist()).combine_chunks().to_batches()
        worded = table.select(np.setdiff1d(np.arange(self._width), plain).tolist())
        return batch.to_tensor(null_to_nan=True, row_major=False).to_numpy(), _end_to_end(worded)

    def _all_cells(self, i: int) -> pa.Array:
        if i not in self._kept or len(self._kept[i][0]) < self._width:
            self._kept[i] = np.arange(self._width), _end_to_end(self._parse(i))
        return self._kept[i][1]

    def _keep_some(self, i: int, cells: pa.Array, kinds: np.ndarray) -> None:
        wanted = kinds.max(axis=1, initial=BLANK) == TEXT
        wanted[[0, -1]] = True
        if wanted.mean() < 0.5:
            n_rows, columns = kinds.shape[1], np.flatnonzero(wanted)
            self._kept[i] = (
                columns,
                pa.concat_arrays([cells.slice(c * n_rows, n_rows) for c in columns]),
            )

    def _spell(self, rows: np.ndarray, columns: np.ndarray) -> list[str]:
        chunks = np.searchsorted(self._starts, rows, side="right") - 1
        edges = [0, *(np.flatnonzero(np.diff(chunks)) + 1), len(rows)] if len(rows) else []
        texts = []
        for start, end in pairwise(edges):
            i, asked = int(chunks[start]), columns[start:end]
            if not np.isin(asked, self._kept[i][0]).all():
                self._all_cells(i)
            kept, cells = self._kept[i]
            n_rows = len(cells) // len(kept)
            places = np.searchsorted(kept, asked) * n_rows + rows[start:end] - self._starts[i]
            found = pc.utf8_trim_whitespace(cells.take(places))
            texts += found.to_numpy(zero_copy_only=False).tolist()
        return texts

    def _parse(self, i: int, plain: Iterable[int] = (), mark: str = ".") -> pa.Table:
        """A chunk's cells: numbers in the ``plain`` columns, and text in the others."""
        chunk, ragged = self._chunk(i), []

        def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
            if not row.text.strip(f" \t{self._separator}\x1a") or REMARK.match(row.text):
                return "skip"
            ragged.append(row)
            return "error"

        names = [str(c) for c in range(self._width)]
        types = dict.fromkeys(names, pa.large_string())
        types |= dict.fromkeys((names[c] for c in plain), pa.float64())
        try:
            return pyarrow.csv.read_csv(
                pa.py_buffer(chunk),
                pyarrow.csv.ReadOptions(
                    column_names=names, block_size=len(chunk) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator,
                    ignore_empty_lines=self._width > 1,
                    invalid_row_handler=on_other_width,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types, null_values=_GAPS, decimal_point=mark, check_utf8=False
                ),
            )
        except pa.ArrowInvalid as error:
            if ragged:
                line, found = ragged[0].text, ragged[0].actual_columns
                raise ragged_line(self._name, line, found, self._width) from error
            raise


def _end_to_end(table: pa.Table) -> pa.Array:
    """Every cell of a table of text, column after column."""
    pieces = [piece for column in table.columns for piece in column.chunks]
    return pa.concat_arrays(pieces or [pa.array([], pa.large_string())])


def ragged_line(name: str, line: str, found: int, width: int) -> InputError:
    return InputError(
        f"In {name!r}, the line that starts {line[:40]!r} is {found:,} wide where the others "
        f"have {width:,} fields. The file may be truncated, or need another separator=."
    )


def _end_of_row(text: str, start: int, least: int) -> int:
    """The first line end past ``start + least`` that is not inside quotes."""
    counted, n_quotes = start, 0
    for line_end in _LINE_END.finditer(text, min(start + least, len(text))):
        if text.find('"', counted, line_end.end()) >= 0:
            n_quotes += text.count('"', counted, line_end.end())
        counted = line_end.end()
        if n_quotes % 2 == 0 or counted > start + 2 * least:  # a stray quote is never closed
            return counted
    return len(text)
