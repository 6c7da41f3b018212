"""CSV, TSV and space-separated text."""

import csv
import io
import re
from collections import Counter

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.header import add_table
from mvcore.io.sources import Source
from mvcore.tables.numbers import decimal_mark, parse_numbers
from mvcore.tables.table import Table

_USUAL_ENCODINGS = ["utf-8", "windows-1252"]  # a byte-order mark comes before both
_LINE = re.compile(rb"[^\r\n]+")
_HEAD_LINES = 60
_REMARK = re.compile(r"\s*(#(?![A-Z/0]+[!?]?([,;\t]|$))|```|sep=.$)")  # #N/A is a value


def read_text(source: Source, contents: Contents) -> None:
    name, options = source.stem, contents.options
    data = _as_utf8(source, contents)
    separator = options.separator or _separator(data, source.suffix)
    if separator == " ":
        data = re.sub(rb"(?m)^ +| +(?=\r?$)|(?<= ) +", b"", data)
    data, width = _square_top(data, separator, source.name)
    contents.budget.spend_array((max(data.count(b"\n"), data.count(b"\r")) + 1, width), source.name)
    text = _cells(data, separator, width, source.name)
    del data
    values, kinds = parse_numbers(text, options.decimal or decimal_mark(text, separator, name))
    n_rows = len(text) // width

    def spell(rows: np.ndarray, columns: np.ndarray) -> list[str]:
        return pc.utf8_trim_whitespace(text.take(columns * n_rows + rows)).to_pylist()

    add_table(Table(name, values.reshape(width, -1).T, kinds.reshape(width, -1).T, spell), contents)


def _as_utf8(source: Source, contents: Contents) -> bytes:
    given = contents.options.encoding
    decoded = UnicodeDammit(
        source.stream.read(), user_encodings=[given] if given else _USUAL_ENCODINGS
    )
    text, encoding = decoded.unicode_markup, str(decoded.original_encoding)
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise InputError(
            f"{source.name!r} holds bytes that are not text. It is damaged, or needs encoding=."
        )
    if not encoding.startswith("utf") and encoding != given:
        contents.notes.append(f"Read {source.name!r} as {encoding}; encoding= sets another.")
    return text.encode()


def _head(data: bytes) -> list[re.Match[bytes]]:
    lines = (line for line in _LINE.finditer(data) if line[0].strip())
    return [line for _, line in zip(range(_HEAD_LINES), lines, strict=False)]


def _separator(data: bytes, suffix: str) -> str:
    lines = [line[0][:400].decode(errors="ignore") for line in _head(data)]
    lines = [line for line in lines if not _REMARK.match(line)][-30:]
    # In a file named .csv, a space or two are part of a name such as "Luminal A".
    spaced = suffix not in (".csv", ".tsv") or all(line.count(" ") > 2 for line in lines)
    marks = [",", ";", "\t", "|", *([" "] if spaced else [])]
    dialect = clevercsv.Detector().detect("\n".join(lines) + "\n", delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter in marks else ","


def _square_top(data: bytes, separator: str, name: str) -> tuple[bytes, int]:
    """Give the lines above the data the width of the rest. Return that text, and the width."""
    lines = [line for line in _head(data) if _is_row(line[0], separator)]
    if not lines:
        raise InputError(f"{name!r} is empty.")
    counts = [_n_fields(line[0], separator) for line in lines]
    width = Counter(reversed(counts)).most_common(1)[0][0]
    first = counts.index(width)
    rows = [_fields(line[0], separator) for line in lines[:first]]
    if rows and counts[first - 1] == width - 1:
        body = (line[0].rstrip(b" ") for line in lines[first:])
        if not all(line.endswith(separator.encode()) for line in body):
            rows[-1].insert(0, "")  # R writes no name for its column of row names
    top = io.StringIO()
    for line, row in zip(lines, rows, strict=False):
        if any(row[width:]):
            if line is lines[first - 1] and lines[first].start() - line.end() <= 2:
                raise _ragged(name, line[0].decode(), len(row), width)
            row = row[:1]
        csv.writer(top, delimiter=separator).writerow((row + [""] * width)[:width])
    rest = data[lines[first].start() :]
    return top.getvalue().encode() + rest + b"\n" * (not rest.endswith((b"\n", b"\r"))), width


def _is_row(line: bytes, separator: str) -> bool:
    """A line that starts with # is a remark, unless it is a header such as ``#ID,a,b``."""
    start = line[:200].decode(errors="ignore")
    header = separator != " " and re.match(rf"#[^ ]*{re.escape(separator)}", start)
    return bool(header or not _REMARK.match(start))


def _fields(line: bytes, separator: str) -> list[str]:
    return next(csv.reader([line.decode()], delimiter=separator))


def _n_fields(line: bytes, separator: str) -> int:
    return len(_fields(line, separator)) if b'"' in line else line.count(separator.encode()) + 1


def _cells(data: bytes, separator: str, width: int, name: str) -> pa.LargeStringArray:
    """Every cell as text, column after column."""
    ragged = []

    def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f" \t{separator}\x1a") or _REMARK.match(row.text):
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(c) for c in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            # Arrow pays for each column of each block, so wide tables get large blocks.
            pyarrow.csv.ReadOptions(
                column_names=names,
                block_size=min(2**30, max(2**22, 2**13 * width)),
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=width > 1,
                invalid_row_handler=on_other_width,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        if ragged:
            raise _ragged(name, ragged[0].text, ragged[0].actual_columns, width) from error
        raise
    return pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])


def _ragged(name: str, line: str, found: int, width: int) -> InputError:
    return InputError(
        f"In {name!r}, the line that starts {line[:40]!r} has {found:,} fields where the others "
        f"have {width:,}. The file may be truncated, or need another separator=."
    )
