"""The lines of a text file: its separator, and the remarks and titles around the rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field

from mvcore.errors import InputError
from mvcore.tables.header import FOOTNOTE
from mvcore.tables.roles import names_samples

# #N/A is a value, and GEO starts its remarks with "!".
_REMARK = re.compile(r"\s*(#(?!N/?A\b|NV\b|[A-Z/0]+[!?])|![A-Za-z]+_|```|sep=.$)")
_LINE = re.compile(rb'((?:[^\r\n"]++|(?<![^,;\t| \r\n])"[^"]{0,999}+"|")*+)(?:\r\n?|\n|\Z)')
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*(e[-+]?\d+)?\s*", re.I)
_TOP_LINES, _TOP_BYTES, _LEAST_LINES, _TITLE_LINES = 60, 2**19, 6, 12


@dataclass
class Layout:
    name: str
    separator: str
    width: int
    body: memoryview  # the lines below the top
    top: list[list[str]] = field(default_factory=list)  # the first rows, at the table's width
    skipped: list[str] = field(default_factory=list)  # remarks and footnotes

    def skip(self, line: str) -> None:
        """Pass over a line of another width, unless it may be a row that was cut short."""
        if not line.strip(f" \t{self.separator}\x1a"):
            return
        has_value = re.search(rf'{re.escape(self.separator)}"?[-+.]?\d', line)
        prose = any(FOOTNOTE.fullmatch(text.strip('" ')) for text in [line, *self.skipped[-1:]])
        if not (_REMARK.match(line) or (prose and " " in line and not has_value)):
            raise self.ragged(line)
        self.skipped.append(line)

    def ragged(self, line: str) -> InputError:
        found = len(_fields(line, self.separator))
        return InputError(
            f"In {self.name!r}, the line that starts {line[:40]!r} is {found:,} wide where others "
            f"have {self.width:,} fields. The file may be truncated, or need another separator=."
        )


def lay_out(content: bytes, name: str, separator: str | None) -> Layout:
    lines, end = _first_lines(content)
    filled = list(filter(str.strip, lines))
    if not (rows := [line for line in filled if not _REMARK.match(line)] or filled):
        raise InputError(f"{name!r} is empty.")
    separator = separator or _separator(rows[-15:], name.lower().endswith((".csv", ".tsv")))
    if separator == " ":
        content = re.sub(rb"(?m)^ +| +(?=[ \r\n]|\Z)", b"", content)
        lines, end = _first_lines(content)
    width = Counter(len(_fields(row, separator)) for row in rows[::-1]).most_common(1)[0][0]
    layout = Layout(name, separator, width, memoryview(content)[end:])
    _square(_without_remarks(lines, layout), layout)
    return layout


def _first_lines(content: bytes) -> tuple[list[str], int]:
    """The first lines, fewer if they are very long, and where the rest starts."""
    lines, n_rows = [], 0
    for match in _LINE.finditer(content):
        enough = _LEAST_LINES if match.start() > _TOP_BYTES else _TOP_LINES
        if match.start() == len(content) or n_rows >= enough:
            break
        lines.append(line := match[1].decode())
        n_rows += len(lines) > 1_000 or bool(line.strip() and not _REMARK.match(line))
    return lines, match.start()


def _fields(line: str, separator: str) -> list[str]:
    line = re.sub(" +", " ", line.strip(" ")) if separator == " " else line
    if '"' not in line:
        return line.split(separator)
    return next(csv.reader(io.StringIO(line, newline=""), delimiter=separator))


def _numeric_share(cells: list[str]) -> float:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells[:50]) / len(cells[:50])


def _separator(lines: list[str], delimited: bool) -> str:
    """The mark that splits most lines alike, and into the most numbers."""
    merits, split = {}, {}
    lines = [re.sub(r'"[^"]*"|"', lambda m: re.sub(r'[\s;,|"]', "", m[0]), n) for n in lines]
    for mark in "\t;,| ":
        rows = [_fields(line, mark) for line in lines]
        width, n_alike = Counter(map(len, rows[::-1])).most_common(1)[0]
        split[mark] = [row for row in rows if len(row) == width]
        if width > 1 and 2 * n_alike >= len(lines):
            merits[mark] = sum(map(_numeric_share, split[mark])) * width, n_alike
    # A space is part of a name such as "Luminal A", unless it stands between numbers.
    first, *values = last = split[" "][-1]
    numbers = all(cell.count(",") < 2 and not cell.endswith(",") for cell in last)
    numbers &= _numeric_share(values or [""]) > 0.5
    numbers &= len(last) > 2 or not last[-1].isdigit() or bool(_NUMBER.fullmatch(first))
    with_ids = not delimited and len({row[0] for row in split[" "]}) > 0.8 * len(split[" "])
    if not ((numbers and merits.keys() <= {" ", ","}) or (with_ids and len(merits) == 1)):
        merits.pop(" ", None)
    return max(merits, key=merits.__getitem__, default=",")


def _without_remarks(lines: list[str], layout: Layout) -> list[str]:
    """Among the rows, #12 may be an ID. Above them, the last remark may be the header."""
    first = next((i for i, line in enumerate(lines) if line and not _REMARK.match(line)), 0)
    fits = [1 < len(_fields(line.lstrip("# "), layout.separator)) == layout.width for line in lines]
    kept: list[str] = []
    for i, line in enumerate(lines):
        unspaced = line.startswith("#") and fits[i] and line[1] != " "
        if i == first - 1 and line.startswith("#") and fits[i]:
            alone = unspaced and not any(fits[:i])
            if alone or _numeric_share(_fields(lines[first], layout.separator)) >= 0.5:
                line = line.lstrip("# ")
        is_row = not _REMARK.match(line) or (i >= first and unspaced)
        (kept if is_row else layout.skipped).append(line)
    return kept


def _square(lines: list[str], layout: Layout) -> None:
    """Bring the first lines to the table's width. Only titles and the header may have another."""
    rows, width = [_fields(line, layout.separator) for line in lines], layout.width
    first = next((i for i, row in enumerate(rows) if len(row) == width), 0)
    above = rows[first - 1] if first and lines[first - 1].strip() else []
    if any(above[width:]):
        raise layout.ragged(lines[first - 1])
    trailing = all(not row[-1].strip() for row in rows[first:])
    if above and len(above) == width - 1 and not trailing and not names_samples(rows[first][0]):
        above.insert(0, "")  # R writes no name for its column of row names
    # An empty line before a row of words tells "key, value" lines above it from the header.
    worded = [i for i, line in enumerate(lines[:_TITLE_LINES]) if line.lstrip('"')[:1].isalpha()]
    gap = next((i - 1 for i in worded if i > 1 and not lines[i - 1]), -1)
    if all(len(row) <= width for row in rows[: gap + 1]):
        first = max(first, gap)
    for i, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) == width or i == gap or (i < first and line.strip()):
            layout.top.append([*(row[:1] if any(row[width:]) else row), *[""] * width][:width])
        else:
            layout.skip(line)
