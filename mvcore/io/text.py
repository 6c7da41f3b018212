"""CSV, TSV and space-separated text: the encoding, the separator and the lines above the data."""

import csv
import io
import re
from collections import Counter

import clevercsv
from bs4.dammit import UnicodeDammit

from mvcore.errors import InputError, name_some
from mvcore.io import footnotes
from mvcore.io.contents import Contents
from mvcore.io.header import add_table
from mvcore.io.sources import Source
from mvcore.io.text_cells import REMARK, DelimitedText, ragged_line
from mvcore.tables.roles import names_samples

_USUAL_ENCODINGS = ["utf-8", "windows-1252"]  # a byte-order mark comes before both
_LINE = re.compile(r'(?:[^\r\n"]++|(?<![^,;\t| \r\n])"[^"]{0,999}+"|")++')  # quotes may hold breaks
_LINE_ENDS = ("\n", "\r\n", "\r")
_HEAD_LINES, _HEAD_SIZE = 60, 2**21
_TITLE_LINES = 12


def read_text(source: Source, contents: Contents) -> None:
    text = _decoded(source, contents)
    separator = contents.options.separator or _separator(text, source.suffix)
    if separator == " ":
        text = _single_spaced(text)
    lines = [line for line in _head(text) if _is_row(line[0], separator)]
    if not lines:
        raise InputError(f"{source.name!r} is empty.")
    counts = [_n_fields(line[0], separator) for line in lines]
    width = Counter(reversed(counts)).most_common(1)[0][0]
    text, notes = footnotes.split_text(text, separator, width)
    if notes:
        contents.notes.append(f"Skipped below the table {source.stem!r}: {name_some(notes)}.")
        lines = [line for line in lines if line.start() < len(text)]
    top, start = _squared_top(lines, counts, width, separator, source.name)
    cells = DelimitedText(source.name, top, text, start, separator, width)
    contents.budget.spend_array((cells.most_rows, width), source.name)
    add_table(cells.table(source.stem, contents.options.decimal), contents)


def _decoded(source: Source, contents: Contents) -> str:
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
    return text


def _head(text: str) -> list[re.Match[str]]:
    """The first lines that are not empty; fewer of them if they are very long."""
    lines = []
    for line in _LINE.finditer(text):
        if line[0].strip():
            lines.append(line)
        if len(lines) == _HEAD_LINES or (len(lines) > 8 and line.end() > _HEAD_SIZE):
            break
    return lines


def _separator(text: str, suffix: str) -> str:
    lines = [line[0][:200] for line in _head(text) if not REMARK.match(line[0])][-15:]
    # In a file named .csv, a space or two are part of a name such as "Luminal A".
    spaced = suffix not in (".csv", ".tsv") or not any("," in line for line in lines)
    marks = [",", ";", "\t", "|", *([" "] if spaced else [])]
    dialect = clevercsv.Detector().detect("\n".join(lines) + "\n", delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter in marks else ","


def _single_spaced(text: str) -> str:
    while "  " in text:
        text = text.replace("  ", " ")
    for end in "\n\r":
        text = text.replace(f" {end}", end).replace(f"{end} ", end)
    return text.strip(" ")


def _squared_top(
    lines: list[re.Match[str]], counts: list[int], width: int, separator: str, name: str
) -> tuple[str, int]:
    """Rewrite titles and header at the table's width. Return them, and where the rest starts."""
    text, first = lines[0].string, counts.index(width)
    if width == 1 and not text[: lines[0].start()].strip() and not first:
        return "", 0  # in a single column, an empty line is a gap
    rows = [_fields(line[0], separator) for line in lines[:first]]
    touches = [
        i == 0 or text[lines[i - 1].end() : line.start()] in _LINE_ENDS
        for i, line in enumerate(lines)
    ]
    if first and touches[first]:
        if any(rows[-1][width:]):
            raise ragged_line(name, lines[first - 1][0], counts[first - 1], width)
        if counts[first - 1] == width - 1 and _has_row_names(lines[first:], separator):
            rows[-1].insert(0, "")  # R writes no name for its column of row names
    # An empty line before a row of words tells "key, value" lines above it from the header.
    gaps = [
        i
        for i, line in enumerate(lines[:_TITLE_LINES])
        if not touches[i] and line[0].lstrip('"')[:1].isalpha()
    ]
    last = max(first, gaps[0]) if gaps and max(counts[: gaps[0]]) <= width else first
    rows += [_fields(line[0], separator) for line in lines[first:last]]
    rows += [[]] if last in gaps else []
    top = io.StringIO()
    for row in rows:
        cells = row[:1] if any(row[width:]) else row
        csv.writer(top, delimiter=separator).writerow((cells + [""] * width)[:width])
    return top.getvalue(), lines[last].start()


def _has_row_names(lines: list[re.Match[str]], separator: str) -> bool:
    """Not if the extra field is a trailing separator, or the line above was only a title."""
    trailing = all(line[0].rstrip(" ").endswith(separator) for line in lines)
    return not trailing and not names_samples(_fields(lines[0][0], separator)[0])


def _is_row(line: str, separator: str) -> bool:
    """A line that starts with # is a remark, unless it is a header such as ``#ID,a,b``."""
    header = separator != " " and re.match(rf"#[^ ]*{re.escape(separator)}", line[:200])
    return bool(header or not REMARK.match(line))


def _fields(line: str, separator: str) -> list[str]:
    return next(csv.reader(io.StringIO(line, newline=""), delimiter=separator))


def _n_fields(line: str, separator: str) -> int:
    return len(_fields(line, separator)) if '"' in line else line.count(separator) + 1
