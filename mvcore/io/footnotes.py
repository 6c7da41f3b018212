"""Lines of prose under a table, such as ``Source: ...``, in a text or in a grid of cells."""

import re

import numpy as np

from mvcore.tables.numbers import BLANK, TEXT
from mvcore.tables.table import Table

_PROSE = re.compile(r"[^:]+:( .*)?|\(\d+ rows?\)|[*†].+|(\S+ +){3}[a-z].*")
_MOST_LINES, _MOST_CHARACTERS = 12, 5_000


def split_text(text: str, separator: str, width: int) -> tuple[str, list[str]]:
    """The text without its footnotes, and their lines. A row that was cut short is not one."""
    tail = text[-_MOST_CHARACTERS:].splitlines(keepends=True)[1:][-_MOST_LINES:]
    has_value = re.compile(rf'{re.escape(separator)}"?[-+.]?\d')
    first = len(tail)
    for i, line in reversed(list(enumerate(tail))):
        if has_value.search(line) or line.count(separator) == width - 1:
            break
        if _PROSE.fullmatch(line.split(separator)[0].strip('" \r\n')):
            first = i
    notes = "".join(tail[first:])
    return text[: len(text) - len(notes)], [*filter(str.strip, notes.splitlines())]


def split_grid(grid: Table, numeric: np.ndarray) -> tuple[Table, list[str]]:
    """The grid without its footnotes, and their first cells."""
    rows = grid.filled_rows[2:][-_MOST_LINES:].tolist() if grid.n_columns > 1 else []
    end, firsts = grid.n_rows, {}
    for r in reversed(rows):
        kinds = grid.kinds[r, 1:]
        # A comma spills prose into the next columns, where a sample would have numbers.
        if grid.kinds[r, 0] != TEXT or ((kinds != BLANK) & ~((kinds == TEXT) & numeric[1:])).any():
            break
        (firsts[r],) = grid.spell(np.array([r]), np.array([0]))
        if _PROSE.fullmatch(firsts[r]):
            end = r
    notes = [firsts[r] for r in sorted(firsts) if r >= end]
    return grid.take(slice(end)) if notes else grid, notes
