"""Delimited text, GCT and GEO series matrices.

The first lines, where titles and headers of any width stand, are split here. Arrow parses the rest.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mvcore.errors import InputError, name_some
from mvcore.io.lines import Layout, lay_out
from mvcore.io.sources import Source
from mvcore.tables import numbers
from mvcore.tables.contents import Contents
from mvcore.tables.table import Table, Text, as_slice, from_cells

_USUAL_ENCODINGS = ["utf-8", "windows-1252"]  # a byte-order mark comes before both
# Rarer ones take the slow way: Arrow builds a table of these for each column.
_GAPS = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "?"]
_MOST_SKIPPED = 100_000
_GCT = re.compile(rb"#1\.[23]\s*?[\r\n]+(\d+)\t\d+(?:\t\d+\t(\d+))?[ \t]*[\r\n]+")


def read(source: Source, contents: Contents) -> Iterator[Table]:
    content, options, name = _as_utf8(source, contents), contents.options, source.stem
    gct = _GCT.match(content)
    layout = lay_out(content[gct.end() if gct else 0 :], source.name, options.separator)
    line_end = ord("\n" if b"\n" in content else "\r")
    n_lines = np.count_nonzero(np.frombuffer(layout.body, np.uint8) == line_end)
    contents.budget.spend_array((len(layout.top) + int(n_lines), layout.width), source.name)
    table = replace(_table(layout, options.decimal, quoted=b'"' in content), name=name)
    if gct:  # version 1.3 has rows under the header that describe the samples
        rows, first = table.filled_rows, 1 + int(gct[2] or 0)
        if len(rows) - first != int(gct[1]):
            raise InputError(f"{source.name!r} lacks rows that it declares. It may be truncated.")
        layout.skipped += [table.cell(r, 0) for r in rows[1:first]]
        table = replace(table.take(rows[first:]), header=table.row(0), samples_in="columns")
    if lines := [line[:60] for line in dict.fromkeys(layout.skipped)]:
        contents.notes.append(f"Skipped lines of {name!r} that are no data: {name_some(lines, 3)}.")
    yield table


def _as_utf8(source: Source, contents: Contents) -> bytes:
    content, given, sound = source.stream.read(), contents.options.encoding, True
    if given or not content.isascii():
        from bs4.dammit import UnicodeDammit  # slow to import

        decoded = UnicodeDammit(content, user_encodings=[given] if given else _USUAL_ENCODINGS)
        text, encoding = decoded.unicode_markup or "", str(decoded.original_encoding)
        content, sound = text.encode(errors="replace"), not decoded.contains_replacement_characters
        if not encoding.startswith("utf") and encoding != given:
            contents.notes.append(f"Read {source.name!r} as {encoding}; encoding= sets another.")
    if b"\0" in content or not sound:
        raise InputError(f"{source.name!r} is not all text. It is damaged, or needs encoding=.")
    return content


def _table(layout: Layout, decimal: str | None, quoted: bool) -> Table:
    top = pa.array([cell for row in layout.top for cell in row], pa.large_string())
    unclear = layout.separator == ";" or pc.match_substring_regex(top, r"\d,\d").true_count
    mark = decimal or numbers.voted_mark(top) or (None if unclear else ".")
    typed = _typed_columns(top, layout.width, mark) if mark and layout.body else []
    try:
        body = _parse(layout, typed, mark or ".", quoted)
    except pa.ArrowInvalid:  # a number further down is spelled in a way that Arrow does not know
        body = _parse(layout, typed := [], ".", quoted)
    worded = np.setdiff1d(np.arange(layout.width), typed).tolist()
    text = pa.concat_arrays([top, *(piece for c in worded for piece in body[c].chunks)])
    if not (mark and typed):
        mark = decimal or numbers.decimal_mark(text, layout.separator, layout.name)
    start, columns = len(layout.top), as_slice(np.array(typed))
    order: Any = "F" if layout.width < 64 else "C"  # NumPy is slow along short rows
    values = np.empty((start + len(body), layout.width), order=order)
    for batch in body.select(typed).to_batches() if typed else []:
        tensor = batch.to_tensor(null_to_nan=True, row_major=False)
        values[start : (start := start + len(batch)), columns] = tensor.to_numpy()
    return from_cells(values, worded, text, len(layout.top), mark)


def _typed_columns(top: Text, width: int, mark: str) -> list[int]:
    """The columns that Arrow can read straight to numbers, since their spelling does not matter."""
    lower = top[len(top) // width // 2 * width :]
    kinds = numbers.parse_numbers(lower, mark)[1].reshape(-1, width)
    digits = (np.asarray(pc.utf8_is_digit(lower)) * pc.binary_length(lower)).reshape(-1, width)
    codes = (digits.max(axis=0) > 15) | ((digits[0] > 1) & (digits == digits[0]).all(axis=0))
    typed = (kinds.max(axis=0) == numbers.NUMBER) & ~codes  # such as 0042
    return (1 + np.flatnonzero(typed[1:])).tolist()  # only text tells an empty row from NA, NA, ...


def _parse(layout: Layout, typed: list[int], mark: str, quoted: bool) -> pa.Table:
    """The body, with numbers in the ``typed`` columns and text in the others."""
    types = dict.fromkeys(map(str, range(layout.width)), pa.large_string())
    types |= dict.fromkeys(map(str, typed), pa.float64())
    others: list[str] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others.append(row.text)
        return "skip" if len(others) < _MOST_SKIPPED else "error"

    if not layout.body:
        return pa.schema(types).empty_table()
    # Arrow pays for each column of each block, so wide tables get large blocks.
    block_size = min(2**30, max(2**20, 2**12 * layout.width))
    reading = pyarrow.csv.ReadOptions(column_names=list(types), block_size=block_size)
    parsing = pyarrow.csv.ParseOptions(delimiter=layout.separator, invalid_row_handler=set_aside)
    parsing.newlines_in_values, parsing.ignore_empty_lines = quoted, layout.width > 1
    converting = pyarrow.csv.ConvertOptions(column_types=types, null_values=_GAPS)
    converting.decimal_point, converting.check_utf8 = mark, False
    try:
        return pyarrow.csv.read_csv(pa.py_buffer(layout.body), reading, parsing, converting)
    finally:
        for line in others:
            layout.skip(line)
