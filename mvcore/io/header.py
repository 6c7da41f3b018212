"""Find the table in a grid of cells: its header, and the titles, units and totals around it."""

import re
from dataclasses import replace

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.io import footnotes
from mvcore.io.contents import Contents
from mvcore.tables import roles
from mvcore.tables.numbers import ABSENT, BLANK, NUMBER, TEXT, has_fraction
from mvcore.tables.table import Table

_TOP_ROWS = 40
_TOTAL = re.compile(
    r"(grand |sub ?)?totals?|sum|summe|gesamt|mean|average|median|sd|std|stdev|min|max|count"
)
_MASK = re.compile(r"(.* )?masks?|observed")
_UNITS = re.compile(r"|units?")


def add_table(grid: Table, contents: Contents) -> None:
    """Add the grid's table to the contents, unless ``views`` leaves it out."""
    as_mask = _MASK.fullmatch(roles.words(grid.name)) and grid.name not in contents.chosen
    if not (contents.wants(grid.name) or as_mask or roles.names_label_table(grid.name)):
        return
    table = find_table(grid, contents.options.of("header", grid.name))
    binary = as_mask and np.isin(table.numbers[table.filled_rows, 1:], (0, 1)).all()
    if binary:
        contents.masks.append(table)
    else:
        contents.parts.append(table)


def find_table(grid: Table, header: bool | None) -> Table:
    """The data rows under their header. Empty rows stay: they may be missing views."""
    if not len(grid.filled_rows):
        raise InputError(f"{grid.name!r} is empty.")
    used = np.flatnonzero(grid.kinds.any(axis=0))
    grid = grid.take(columns=slice(used[0], used[-1] + 1))
    grid, notes = footnotes.split_grid(grid, _numeric_columns(grid))
    if notes:
        grid = grid.noting(f"Skipped below the table {grid.name!r}: {name_some(notes)}.")
    grid = _without_totals(grid)
    numeric = _numeric_columns(grid)
    rows = _below_titles(grid, numeric)
    worded = _worded_rows(grid, rows, numeric) if header is not False else []
    top = max(worded, key=lambda r: len(set(grid.row(r)) - {""}), default=rows[0])
    if titles := [_first_text(grid, r) for r in grid.filled_rows[grid.filled_rows < top]]:
        grid = grid.noting(f"Skipped above the table {grid.name!r}: {name_some(titles)}.")
    if header is None:
        header = bool(worded) or _is_header(grid.take(rows[rows >= top]), numeric)
    if not header:
        return grid.take(slice(top if titles else 0, None))
    first = top + 1
    while first in worded and _is_units(grid, first, numeric):
        grid = grid.noting(f"Skipped a row of units in {grid.name!r}.")
        first += 1
    names = grid.row(top)
    # Under a header of several rows, pandas gives the name of the IDs a row of its own.
    alone = len(worded) > 1 and first < grid.n_rows and not grid.kinds[first, 1:].any()
    if alone and roles.names_ids(name := _first_text(grid, first)):
        names[0], first = name, first + 1
    table = replace(grid.take(slice(first, None)), header=names)
    if not len(table.filled_rows):
        raise InputError(f"{grid.name!r} has a header but no data rows.")
    return table.take(columns=table.kinds.any(axis=0) | (grid.kinds[top] != BLANK))


def _first_text(grid: Table, r: int) -> str:
    return grid.spell(np.array([r]), np.argmax(grid.kinds[r : r + 1] != BLANK, axis=1))[0][:80]


def _without_totals(grid: Table) -> Table:
    while len(grid.filled_rows) > 2 and (grid.kinds[last := grid.filled_rows[-1]] == NUMBER).any():
        places = np.flatnonzero(grid.kinds[last] == TEXT)[:1]
        word = "".join(grid.spell(np.full(len(places), last), places))
        if not _TOTAL.fullmatch(roles.words(word)) or grid.column(places[0]).count(word) > 1:
            break
        grid = grid.take(slice(last)).noting(f"Skipped the row {word!r} below {grid.name!r}.")
    return grid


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


def _is_units(grid: Table, r: int, numeric: np.ndarray) -> bool:
    """A row of units has no sample ID, or the same kind of word in a column of numbers."""
    if (grid.kinds[r] == NUMBER).any():
        return False
    cells = grid.row(r)
    others = [cells[c] for c in np.flatnonzero(~numeric) if grid.kinds[r, c] > ABSENT]
    return all(_UNITS.fullmatch(roles.words(cell)) for cell in others)


def _is_header(table: Table, numeric: np.ndarray) -> bool:
    """Judge a first row that has few or no words above the columns of numbers."""
    first, kinds, body = table.row(0), table.kinds[0], table.take(slice(1, None))
    texts = [first[c] for c in np.flatnonzero(kinds == TEXT)]
    if not body.n_rows:
        return len(texts) == table.n_columns
    tests = (roles.names_ids, roles.names_labels, roles.names_features)
    if any(test(text) for text in texts for test in tests):
        return True
    if not first[0] and kinds[1:].all() and _is_index(body):
        return True
    if numeric.any() and _names_columns(table.numbers[0, numeric], body.numbers[:50, numeric]):
        return True
    if (kinds[numeric] == TEXT).any():
        if (kinds[~numeric] == TEXT).all() and _differs(first, body, numeric):
            return True
        return _unclear(table)
    if not texts:
        return False
    verdict = _differs(first, body, numeric)
    if verdict is None and not has_fraction(table.numbers[0]):
        return _unclear(table)
    return bool(verdict)


def _is_index(body: Table) -> bool:
    ids = body.column(0)
    return len(set(ids) - {""}) == len(ids) and not has_fraction(body.numbers[:, 0])


@np.errstate(invalid="ignore", over="ignore")
def _names_columns(first: np.ndarray, below: np.ndarray) -> bool:
    """Numbers that name columns, such as 0, 1, 2 or wavelengths, are unlike the rows below."""
    steps = np.diff(first)
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    fractions_below = not has_fraction(first) and (np.floor(below) < below).mean() > 0.9
    counts = first[0] in (0, 1) and (steps == 1).all()
    alike = (np.diff(below, axis=1) * steps[0] > 0).all(axis=1)
    if not counts:
        return len(first) >= 12 and not alike.any()
    enough = len(first) >= (3 if len(below) >= 10 else 5)
    return bool(
        fractions_below
        or (enough and alike.mean() < 0.5 and not (below == first).all(axis=1).any())
    )


def _differs(first: list[str], body: Table, numeric: np.ndarray) -> bool | None:
    """Is the first row unlike the rest in the columns of text? None if they cannot tell."""
    verdicts = []
    for c in np.flatnonzero(~numeric)[:50]:
        values = [value for value in body.column(c) if value]
        if not values or not first[c]:
            continue
        if 2 * len(set(values)) <= len(values):
            verdicts.append(first[c] not in values)
        elif np.mean([roles.has_digit(value) for value in values[:200]]) > 0.8:
            verdicts.append(not roles.has_digit(first[c]))
    return all(verdicts) if verdicts else None


def _unclear(table: Table) -> bool:
    raise InputError(
        f"The first row of {table.name!r} ({name_some(table.row(0), 4)}) may be column names or "
        "data. Say which with header=True or header=False."
    )
