"""Find the table in a grid of cells: its header, and the titles, units and totals around it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.numbers import ABSENT, BLANK, NUMBER, TEXT, has_fraction
from mvcore.tables.table import Table, strings

FOOTNOTE = re.compile(r"[^:]+:( .*)?|\(\d+ rows?\)|[*†].+|(\S+ +){3}[a-z].*")
_TOP_ROWS, _MOST_FOOTNOTES = 40, 12
_is_total = roles.named(r"(grand |sub ?)?totals?|summe|gesamt")
_SUMMARIES = {name: name for name in ("sum", "mean", "median", "std", "min", "max", "count")}
_SUMMARIES |= {"average": "mean", "sd": "std", "stdev": "std"}


def find_table(grid: Table, header: bool | None, notes: list[str]) -> Table:
    """The data rows under their header. Empty rows stay: they may be missing views."""
    if not len(grid.filled_rows):
        raise InputError(f"{grid.name!r} is empty.")
    used = np.flatnonzero(grid.kinds.max(axis=0))
    grid = grid.take(columns=slice(used[0], used[-1] + 1))
    grid = _without_footnotes(grid, _numeric_columns(grid), notes)
    numeric = _numeric_columns(grid)
    rows = _below_titles(grid, numeric)
    worded = _worded_rows(grid, rows, numeric) if header is not False else []
    top = max(worded, key=lambda r: len(set(grid.row(r)) - {""}), default=rows[0])
    if titles := [_first_text(grid, r) for r in grid.filled_rows[grid.filled_rows < top]]:
        notes.append(f"Skipped above the table {grid.name!r}: {name_some(titles)}.")
    if header is None:
        header = bool(worded) or _is_header(grid.take(rows[rows >= top][:200]), numeric)
    if not header:
        return _without_summaries(grid.take(slice(top if titles else 0, None)), notes)
    first, names = top + 1, grid.row(top)
    while first < grid.n_rows and _is_units(grid, first, numeric, first in worded):
        notes.append(f"Skipped a row of units in {grid.name!r}.")
        first += 1
    # Under a header of several rows, pandas gives the name of the IDs a row of its own.
    alone = len(worded) > 1 and first < grid.n_rows and not grid.kinds[first, 1:].any()
    if alone and roles.names_ids(name := _first_text(grid, first)):
        names[0], first = name, first + 1
    # 0, 1, 2, ..., 0 is what pandas writes for an array with the classes set beside it.
    appended = len(names) > 3 and names == [*map(str, range(len(names) - 1)), "0"]
    if appended and not has_fraction(grid.numbers[:, -1]):
        names[-1] = "label"
    table = replace(grid.take(slice(first, None)), header=names)
    if not len(table.filled_rows):
        raise InputError(f"{grid.name!r} has a header but no data rows.")
    filled = (table.kinds.max(axis=0) | grid.kinds[top]) != BLANK
    return _without_summaries(table.take(columns=filled), notes)


def _first_text(grid: Table, r: int) -> str:
    return grid.cell(r, int(np.argmax(grid.kinds[r] != BLANK)))[:80]


def _without_footnotes(grid: Table, numeric: np.ndarray, notes: list[str]) -> Table:
    rows = grid.filled_rows[2:][-_MOST_FOOTNOTES:].tolist() if grid.n_columns > 1 else []
    end = grid.n_rows
    for r in reversed(rows):
        kinds = grid.kinds[r, 1:]
        # A comma spills prose into the next columns, where a sample would have numbers.
        if grid.kinds[r, 0] != TEXT or ((kinds != BLANK) & ~((kinds == TEXT) & numeric[1:])).any():
            break
        if FOOTNOTE.fullmatch(grid.cell(r, 0)):
            end = r
    if lines := [grid.cell(r, 0) for r in rows if r >= end]:
        notes.append(f"Skipped below the table {grid.name!r}: {name_some(lines)}.")
    return grid.take(slice(end)) if lines else grid


def _without_summaries(table: Table, notes: list[str]) -> Table:
    """Leave out last rows such as ``Total``. ``Max`` is a sample unless it holds the maxima."""
    last = {}
    for r in table.filled_rows[:1:-1][: len(_SUMMARIES)].tolist():
        word = table.cell(r, c := int(np.argmax(table.kinds[r] == TEXT)))
        named = _is_total(word) or roles.words(word) in _SUMMARIES
        if not (named and NUMBER in table.kinds[r]) or strings(table.column(c)).count(word) > 1:
            break
        last[r] = word
    for r, word in last.items():
        if not _is_total(word):
            given = table.kinds[r] == NUMBER
            above = pd.DataFrame(table.numbers[: min(last), given])
            computed = above.agg(_SUMMARIES[roles.words(word)])
            # The slack covers rounding, and an SD with n in place of n - 1.
            if np.mean(abs(computed - table.numbers[r, given]) <= above.std() / 10) < 0.75:
                break
        notes.append(f"Skipped the row {word!r} below {table.name!r}: it sums up the others.")
        table = table.take(slice(r))
    return table


def _numeric_columns(grid: Table) -> np.ndarray:
    """Which columns hold mostly numbers, judged on the lower half, away from any titles."""
    lower = grid.kinds[grid.filled_rows[len(grid.filled_rows) // 2 :][:500]]
    n_numbers = (lower == NUMBER).sum(axis=0)
    return (n_numbers > 0) & (n_numbers >= (lower == TEXT).sum(axis=0))


def _below_titles(grid: Table, numeric: np.ndarray) -> np.ndarray:
    """The filled rows from the first one that can be a header or data."""
    rows = grid.filled_rows
    top = grid.kinds[rows[:_TOP_ROWS]]
    filled = (top != BLANK).sum(axis=1)
    # A row of words after an empty row, with only "key, value" lines above it.
    for i in np.flatnonzero(np.diff(rows[: len(top) - 1]) > 1) + 1:
        words_only = not (top[i] == NUMBER).any() and filled[i] >= filled.max() - 1
        named = (top[i, numeric] == TEXT).any() or any(map(roles.names_samples, grid.row(rows[i])))
        if filled[:i].max() <= 2 and words_only and named:
            return rows[i:]
    opens_with_text = top[np.arange(len(top)), np.argmax(top != BLANK, axis=1)] == TEXT
    title = opens_with_text & (filled <= 2) & (2 * filled <= filled.max())
    title &= (top[:, 0] != BLANK) | (filled.max() > 2)  # but ",age" is a header
    first = int(np.argmin(title))
    if (top[first] == NUMBER).any():  # with no header, "P7,0.5,,," is a sample with gaps
        first = int(np.argmin(title & ~(top == NUMBER).any(axis=1)))
    return rows[first:]


def _worded_rows(grid: Table, rows: np.ndarray, numeric: np.ndarray) -> list[int]:
    """The leading rows that have words where the rest have numbers."""
    worded = []
    for r in rows[:_TOP_ROWS].tolist():
        kinds = grid.kinds[r, numeric]
        if (kinds == TEXT).sum() > (kinds == NUMBER).sum():
            worded.append(r)
        elif (kinds == NUMBER).any():
            break
    return worded


def _is_units(grid: Table, r: int, numeric: np.ndarray, worded: bool) -> bool:
    """A row of units has no sample ID, or the same kind of word in a column of numbers."""
    if (grid.kinds[r] == NUMBER).any():
        return False
    cells = grid.row(r)
    others = [cells[c] for c in np.flatnonzero(~numeric) if grid.kinds[r, c] > ABSENT]
    unnamed = all(roles.words(cell) in ("", "unit", "units") for cell in others)
    return (worded and unnamed) or set(cells) == {"", "-"}


def _is_header(table: Table, numeric: np.ndarray) -> bool:
    """Judge a first row that has few or no words above the columns of numbers."""
    first, kinds, body = table.row(0), table.kinds[0], table.take(slice(1, None))
    texts = [first[c] for c in np.flatnonzero(kinds == TEXT)]
    if any(roles.names_annotation(text) or roles.names_labels(text) for text in texts):
        return True
    if not body.n_rows:
        return len(texts) == table.n_columns
    ids = body.column(0)
    is_index = body.kinds[:, 0].all() and len(ids.unique()) == len(ids)
    if not first[0] and kinds[1:].all() and is_index and not has_fraction(body.numbers[:, 0]):
        return True
    if numeric.any() and _names_columns(table.numbers[0, numeric], body.numbers[:50, numeric]):
        return True
    verdict = _differs(first, body, numeric) if texts else False
    if TEXT in kinds[numeric]:
        verdict = (verdict and (kinds[~numeric] == TEXT).all()) or None
    if verdict is None and (TEXT in kinds[numeric] or not has_fraction(table.numbers[0])):
        raise InputError(
            f"The first row of {table.name!r} ({name_some(first, 4)}) may be column names or "
            "data. Say which with header=True or header=False."
        )
    return bool(verdict)


@np.errstate(invalid="ignore", over="ignore")
def _names_columns(first: np.ndarray, below: np.ndarray) -> bool:
    """Numbers that name columns, such as 0, 1, 2 or wavelengths, are unlike the rows below."""
    if len(first) > 3 and first[-1] == first[0] == 0:  # a column set beside an array
        first, below = first[:-1], below[:, :-1]
    steps = np.diff(first)
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    fractions_below = not has_fraction(first) and (np.floor(below) < below).mean() > 0.9
    counts = first[0] in (0, 1) and (steps == 1).all()
    alike = (np.diff(below, axis=1) * steps[0] > 0).all(axis=1)
    if not counts:
        return len(first) >= 12 and not alike.any()
    enough = len(first) >= (3 if len(below) >= 10 else 5)
    unlike = alike.mean() < 0.5 and not (below == first).all(axis=1).any()
    return bool(fractions_below or (enough and unlike))


def _differs(first: list[str], body: Table, numeric: np.ndarray) -> bool | None:
    """Is the first row unlike the rest in the columns of text? None if they cannot tell."""
    verdicts = []
    for c in np.flatnonzero(~numeric)[:50]:
        values = [value for value in strings(body.column(c)) if value]
        if not values or not first[c]:
            continue
        if 2 * len(set(values)) <= len(values):
            verdicts.append(first[c] not in values)
        elif np.mean([bool(re.search(r"\d", value)) for value in values]) > 0.8:
            verdicts.append(not re.search(r"\d", first[c]))
    return all(verdicts) if verdicts else None
