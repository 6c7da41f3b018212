"""Keys: the columns, or the header, in which a table may name its samples."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.contents import Names, Part
from mvcore.tables.numbers import NUMBER, TEXT, has_fraction, parse_numbers
from mvcore.tables.options import Options
from mvcore.tables.table import EXACT_INTEGERS, Block, Table, Text, strings, text_array

# How surely a key names samples by its own look. From POSSIBLE on, only other tables can tell.
NAMED, ID_LIKE, FIRST_TEXT, POSSIBLE, ROW_NUMBERS = range(5)
HEADER = -1
WITH_DIGIT = r".*\d.*"
_PROBED = 1_000  # values by which a key is judged
_MOST_KEYS = 12  # of one table; counts have many columns of distinct whole numbers
_SAMPLE_CODE = r"(cell|sample|patient|subject|obs|gsm|[sed]rr)[\W_]?\d+|tcga\W.+"
_ANY_CODE = rf"{_SAMPLE_CODE}|(s|p|pt|id)[\W_]?\d+"  # sensors and proteins have these too


@dataclass(frozen=True, eq=False)
class Key:
    table: str
    name: str
    values: Text  # one a row, or for the header one a column; empty where there is none
    rank: int
    place: int = 0  # the column, or HEADER
    outranked: bool = False  # its table has a key that is sure

    @property
    def sure(self) -> bool:
        return self.rank < POSSIBLE

    @cached_property
    def filled(self) -> Text:
        empty = pc.equal(pc.binary_length(self.values), 0)
        return self.values.filter(pc.invert(empty)) if empty.true_count else self.values

    @cached_property
    def probe(self) -> Text:
        return self.filled[:: 1 + len(self.filled) // _PROBED]

    @cached_property
    def distinct(self) -> bool:
        return len(self.probe.unique()) == len(self.probe)

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The first values, if they are whole numbers. 0042 is text."""
        whole = self.share(r"-?(0|[1-9]\d*)(\.0)?") == 1
        return parse_numbers(self.filled[:_PROBED])[0] if whole else None

    @cached_property
    def start(self) -> int | None:
        """0 or 1, if the values count up from there."""
        if self.numbers is None or self.numbers[0] not in (0, 1):
            return None
        span = parse_numbers(self.filled[-1:])[0][0] - self.numbers[0]
        counts = (np.diff(self.numbers) == 1).all() and span == len(self.filled) - 1
        return int(self.numbers[0]) if counts else None

    @cached_property
    def numbering(self) -> bool:
        """Is it V1, V2, ... or 0, 1, ..., which tables share without sharing anything?"""
        names = [name for name in strings(self.filled[:_PROBED]) if name[-1].isdigit()]
        if len(prefix := {name.rstrip("0123456789") for name in names}) != 1:
            return False
        numbers = {name.removeprefix(*prefix).lstrip("0") for name in names} - {""}
        counts = numbers == set(map(str, range(1, len(numbers) + 1)))
        return counts and self.share(WITH_DIGIT) > 0.5 and not self.mostly(_ANY_CODE)

    def share(self, pattern: str) -> float:
        matches = pc.match_substring_regex(self.probe, f"(?i)^({pattern})$")
        return matches.true_count / max(1, len(matches))

    def mostly(self, pattern: str) -> bool:
        return self.share(pattern) > 0.8  # a header may hold some annotation too


@dataclass(frozen=True, eq=False)
class Offer:
    """The keys by which one part may be joined, likeliest first."""

    part: Part
    columns: list[Key]  # all that look like IDs, even if an option rules them out
    keys: list[Key]
    leaning: str | None = None  # the side of its samples, by the table's own look

    @property
    def fallback(self) -> Key | None:
        """The key to use where no other table shares one."""
        if self.leaning == "columns":
            return next((key for key in self.keys if key.place == HEADER), None)
        left_by_filter = (k for k in self.keys if k.rank == ROW_NUMBERS and k.start is None)
        return next((key for key in self.keys if key.sure), None) or next(left_by_filter, None)


def offer(part: Part, options: Options, known: Names = ()) -> Offer:
    """``known`` are names that are features for certain."""
    asked, side = options.of("id_column", part.name), options.of("orientation", part.name)
    if isinstance(part, Block):
        keys = [Key(part.name, part.id_column or "", part.ids, NAMED)] if part.ids else []
        if keys and part.id_column == "" and keys[0].numbers is not None:
            keys = [replace(keys[0], rank=ROW_NUMBERS)]
        return Offer(part, [], [] if asked is False else keys, "rows")
    if part.role != "views":  # one choice for all tables need not fit a table of labels
        side = None if side == options.orientation else side
        asked = None if asked and asked == options.id_column and part.find(asked) is None else asked
    columns, side = _column_keys(part, known), side or _known_side(part, known)
    if known and part.header and not any(key.sure for key in columns):  # no feature, so an ID
        unknown = [k for k in columns if k.rank == POSSIBLE and k.name not in options.drop]
        columns = [replace(k, rank=FIRST_TEXT) if k in unknown else k for k in columns]
    if asked is not None:
        return Offer(part, columns, [_asked_key(part, asked, side)] if asked else [], side)
    corner = {key.place for key in columns if key.numbers is None or key.rank == ROW_NUMBERS}
    names = ["" if c in corner else name for c, name in enumerate(part.header or [])]
    rank = NAMED if side == "columns" else POSSIBLE
    header = [Key(part.name, "the header", text_array(names), rank, HEADER)] if any(names) else []
    rows = [key for i, key in enumerate(columns) if i < _MOST_KEYS or key.rank == ROW_NUMBERS]
    keys = {"rows": rows, "columns": header}.get(side or "", rows + header)
    leaning = side or (_leaning(part, columns, *header) if header else None)
    return Offer(part, columns, keys, leaning)


def _known_side(table: Table, known: Names) -> str | None:
    if table.role == "mask" or (table.role == "labels" and table.n_rows > 2):
        return "rows"
    in_header = sum(name in known for name in table.header or [])
    in_column = sum(name in known for name in strings(table.take(slice(_PROBED)).column(0)))
    return "columns" if in_header < in_column else "rows" if in_header else None


def _asked_key(table: Table, name: str, side: str | None) -> Key:
    """A column by its name, or the samples' columns by a pattern such as ``Intensity *``."""
    if (place := table.find(name)) is not None and side != "columns":
        return Key(table.name, table.column_names[place], table.column(place), NAMED, place)
    pattern = re.escape(name if place is None else "*").replace(r"\*", "(.+)", 1)
    ids = [match[1] if (match := re.fullmatch(pattern, n)) else "" for n in table.header or []]
    if not any(ids):
        columns = name_some(table.column_names)
        raise InputError(f"id_column= names {name!r}, but {table.name!r} has {columns}.")
    return Key(table.name, name, text_array(ids), NAMED, HEADER)


def _leaning(table: Table, columns: list[Key], header: Key) -> str | None:
    """The side of the samples, where the format or the names along both sides suggest one."""
    rows = [key for key in columns if key.rank != ROW_NUMBERS][:1]
    corner = table.column_names[rows[0].place if rows else 0]
    if table.samples_in == "columns" or roles.names_features(corner):
        return "columns"
    named = roles.names_samples(corner)
    # UCSC Xena writes "sample" in the corner, above the names of genes.
    if (named and corner != "sample") or any(key.mostly(_ANY_CODE) for key in rows):
        return "rows"
    many = len(header.filled) >= 10 and header.mostly(WITH_DIGIT) and not header.numbering
    numbered_rows = not named and any(key.numbering for key in rows)
    if header.mostly(_SAMPLE_CODE) or (many and numbered_rows and header.mostly(_ANY_CODE)):
        return "columns"
    return "rows" if named and not many else table.samples_in


@np.errstate(invalid="ignore")
def _column_keys(table: Table, known: Names) -> list[Key]:
    top = table.take(table.filled_rows[:200])
    whole = np.flatnonzero((np.floor(top.numbers[:3]) == top.numbers[:3]).all(axis=0))
    steps = np.diff(np.sort(top.numbers[:, whole], axis=0), axis=0)
    inexact = top.numbers[0, whole] >= EXACT_INTEGERS
    numeric = whole[inexact | ((steps != 0).sum(axis=0) + 1 > 0.8 * top.n_rows)].tolist()
    numeric = numeric[:3] + numeric[-1:] if len(numeric) > _MOST_KEYS else numeric
    keys: list[Key] = []
    for c in sorted({0, *numeric, *table.named(roles.names_ids), *table.text_columns}):
        name = table.header[c] if table.header else None
        taken = c >= table.indexed and (name in known or roles.names_labels(name or ""))
        leading = c == sum(key.rank == ROW_NUMBERS for key in keys)
        if not taken and (rank := _rank(top, c, name, leading)) is not None:
            keys.append(Key(table.name, name or "", table.column(c), rank, c))
    sure = any(key.sure for key in keys)
    return [replace(k, outranked=sure and not k.sure) for k in sorted(keys, key=lambda k: k.rank)]


def _rank(top: Table, c: int, name: str | None, leading: bool) -> int | None:
    """Judge a column by its first rows. ``leading``: at most row numbers stand before it."""
    kinds, key = top.kinds[:, c], Key(top.name, "", top.column(c), POSSIBLE)
    if kinds.max() < NUMBER:
        return None
    whole, counts = not has_fraction(top.numbers[:, c]), key.start is not None
    n_distinct, is_text = len(key.filled.unique()), 2 * (kinds == TEXT).sum() > top.n_rows
    distinct, is_index = whole and n_distinct > 0.8 * top.n_rows, c < top.indexed
    if name and roles.names_samples(name) and (TEXT in kinds or whole or c == 0):
        return ROW_NUMBERS if counts and roles.words(name) == "id" else NAMED
    unnamed = name is not None and roles.is_unnamed(name)
    if unnamed and (leading or not name) and (distinct or (leading and not name)):
        return ROW_NUMBERS if key.numbers is not None else NAMED if is_index else ID_LIKE
    if is_index or (distinct and name and roles.names_ids(name)):
        return NAMED if is_index else ID_LIKE
    if distinct and c == 0 and (is_text or key.share(r"0\d+")):
        return FIRST_TEXT
    if c == 0 and counts and top.n_rows >= 10:
        return ROW_NUMBERS
    # IDs that repeat must be refused, not taken for categories.
    repeating = is_text and leading and n_distinct >= max(3, top.n_rows / 4)
    return POSSIBLE if repeating or (distinct and (is_text or name or c == 0)) else None
