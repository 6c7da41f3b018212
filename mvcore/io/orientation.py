"""Are the samples in rows or in columns, and which column holds their IDs?"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.io.options import Options
from mvcore.tables import roles
from mvcore.tables.block import Block, with_ids
from mvcore.tables.numbers import NUMBER, TEXT
from mvcore.tables.roles import IdColumn
from mvcore.tables.table import Table

_SAMPLE_PREFIX = re.compile(r"(s|p|id|cell|sample|patient|subject|obs)\W?_?", re.I)
_SHARED_ENOUGH = 0.3


@dataclass(frozen=True)
class Upright:
    """A table with samples in rows. ``spare_ids`` are further columns that name the samples."""

    table: Table
    ids: list[str] | None
    id_place: int | None = None
    spare_ids: tuple[int, ...] = ()
    transposed: bool = False


def stand_upright(
    tables: list[Table], in_rows: list[bool], options: Options, features: Collection[str] = ()
) -> list[Upright]:
    """Orient the tables by the IDs that they share. ``in_rows`` marks those known to be upright."""
    candidates = [_candidates(table, options, features) for table in tables]
    candidates = _without_lone_numbers(tables, candidates)
    if _only_count_rows(tables, candidates):
        candidates = [
            [*_unused(columns), *(c for c in columns if c.rank == roles.IF_SHARED)]
            for columns in candidates
        ]
    axes = [
        _axes(table, columns, options.of("orientation", table.name) or ("rows" if known else None))
        for table, columns, known in zip(tables, candidates, in_rows, strict=True)
    ]
    sides = _sides(tables, axes)
    names = [both[side] for both, side in zip(axes, sides, strict=True)]
    return [
        _turned(table, options)
        if sides[t] == "columns"
        else _kept(table, candidates[t], names[:t] + names[t + 1 :])
        for t, table in enumerate(tables)
    ]


def _candidates(table: Table, options: Options, features: Collection[str]) -> list[IdColumn]:
    asked = options.of("id_column", table.name)
    found = roles.id_columns(table, features)
    if asked is False:
        return _unused(found)
    if asked is None:
        return found
    if (place := table.find(asked)) is None:
        raise InputError(
            f"{table.name!r} has no column {asked!r}; it has {name_some(table.column_names)}. "
            "id_column also takes one name a table: {table: column}."
        )
    spare = _unused([c for c in found if c.place != place])
    return [IdColumn(place, asked, roles.NAMED, table.column(place)), *spare]


def _unused(columns: list[IdColumn]) -> list[IdColumn]:
    """The columns with their values withheld: neither IDs to join by, nor features."""
    return [replace(c, values=[]) for c in columns if c.rank != roles.IF_SHARED]


def _without_lone_numbers(
    tables: list[Table], candidates: list[list[IdColumn]]
) -> list[list[IdColumn]]:
    """Past the first column, whole numbers are IDs only under a name that another table uses."""
    uses = Counter(column.name for columns in candidates for column in columns)
    return [
        [
            c
            for c in columns
            if c.rank != roles.IF_SHARED
            or c.place == 0
            or c.place in table.text_columns
            or uses[c.name] > 1
        ]
        for table, columns in zip(tables, candidates, strict=True)
    ]


def _only_count_rows(tables: list[Table], candidates: list[list[IdColumn]]) -> bool:
    """Row numbers are no IDs where a table lacks them, or R counts from 1 and pandas from 0."""
    sure = [[c for c in columns if c.rank != roles.IF_SHARED] for columns in candidates]
    if any(c.rank != roles.ROW_NUMBERS for columns in sure for c in columns):
        return False
    starts = {min(columns[0].keys, default="") if columns else None for columns in sure}
    return len(starts) > 1 and len({len(table.filled_rows) for table in tables}) == 1


def _axes(table: Table, columns: list[IdColumn], side: str | None) -> dict[str, set[str]]:
    """The names along each side on which the samples may lie."""
    header = (table.header or [])[1 if columns and columns[0].place == 0 else 0 :]
    if _is_numbering(header) and not roles.names_features(table.column_names[0]):
        header = []
    axes = {
        "rows": _union([column.keys for column in columns]),
        "columns": set(header) - {""},
    }
    return axes if side is None else {side: axes[side]}


def _is_numbering(names: list[str]) -> bool:
    """V1, V2, ... or 0, 1, ...: names that many tables share without sharing anything."""
    match = re.fullmatch(r"(\D*)(0*[01])", names[0]) if names else None
    return bool(
        match
        and not _SAMPLE_PREFIX.fullmatch(match[1])
        and all(
            name == f"{match[1]}{i:0{len(match[2])}}"
            for i, name in enumerate(names[:50], int(match[2]))
        )
    )


def _union(sets: list[set[str]]) -> set[str]:
    return sets[0] if len(sets) == 1 else set().union(*sets)


def _share(a: set[str], b: set[str]) -> float:
    common = len(a & b)
    return common and common / min(len(a), len(b))


def _grow(axes: list[dict[str, set[str]]], start: str) -> tuple[list[str], float]:
    """Link the tables in turn to a side of the first. Return the sides and the weakest link."""
    sides, known, weakest = {0: start}, set(axes[0][start]), 1.0
    while links := [
        (_share(names, known), side == "rows", t, side)
        for t, both in enumerate(axes)
        for side, names in both.items()
        if t not in sides
    ]:
        share, _, t, side = max(links)
        if side == "columns" and share < _SHARED_ENOUGH and "rows" in axes[t]:
            side, share = "rows", _share(axes[t]["rows"], known)
        sides[t], weakest = side, min(weakest, share)
        known |= axes[t][side]
    return [sides[t] for t in range(len(axes))], weakest


def _sides(tables: list[Table], axes: list[dict[str, set[str]]]) -> list[str]:
    plain = [next(iter(both)) for both in axes]
    if len(tables) == 1 and len(axes[0]) == 2 and roles.names_features(tables[0].column_names[0]):
        return ["columns"]
    if len(tables) < 2:
        return plain
    if not any(both.get("rows") for both in axes) and len({t.n_rows for t in tables}) == 1:
        return plain
    headers_shared = (
        not both.get("columns", set()).isdisjoint(names)
        for both in axes
        for other in axes
        for names in other.values()
        if other is not both
    )
    if all("rows" in both for both in axes) and not any(headers_shared):
        return plain
    grown = {start: _grow(axes, start) for start in axes[0]}
    if len(grown) == 1:
        return next(iter(grown.values()))[0]
    (by_rows, row_link), (by_columns, column_link) = grown["rows"], grown["columns"]
    if column_link < _SHARED_ENOUGH:
        return by_rows
    corners = [table.column_names[0] for table in tables]
    if any(map(roles.names_features, corners)):
        return by_columns
    named = any(map(roles.has_named_ids, tables))
    if row_link and (named or len(axes[0]["columns"]) < 5):
        return by_rows
    if row_link:
        raise InputError(
            f"{name_some([table.name for table in tables])} share both row names and column names. "
            'Say where the samples are with orientation="rows" or orientation="columns".'
        )
    # Two cohorts with the same measurements also share their column names and nothing else.
    cohorts = named and all(table.header == tables[0].header for table in tables)
    return by_rows if cohorts or len(axes[0]["columns"]) < 3 else by_columns


def _kept(table: Table, columns: list[IdColumn], others: list[set[str]]) -> Upright:
    """Pick the ID column: one that other tables share, else the likeliest by its own look."""
    if len(columns) == 1 and columns[0].values and columns[0].rank != roles.IF_SHARED:
        return Upright(*with_ids(table, columns[0]), columns[0].place)
    elsewhere = _union(others) if columns else set()

    def merit(column: IdColumn) -> tuple[bool, int, bool, str]:
        share = _share(column.keys, elsewhere)
        unique = len(column.keys) == sum(map(bool, column.values))
        shared = (
            share > 0
            and column.rank != roles.ROW_NUMBERS
            and (unique or column.rank == roles.NAMED)
        )
        return shared, -column.rank, unique, roles.words(column.name)  # one choice in all tables

    def plausible(column: IdColumn) -> bool:
        if column.rank != roles.IF_SHARED:
            return bool(column.values)
        enough = len(column.keys) >= max(3, table.n_rows / 4)
        is_text = column.place in table.text_columns
        return enough and _share(column.keys, elsewhere) > (0.5 if is_text or table.header else 0.8)

    best = max(filter(plausible, columns), key=merit, default=None)
    spare = tuple(c.place for c in columns if c.rank != roles.IF_SHARED and c is not best)
    place = None if best is None else best.place
    return Upright(*with_ids(table, best), place, spare)


def _turned(table: Table, options: Options) -> Upright:
    """The table with its columns as samples, and its first column of names as the header."""
    table = table.take(table.kinds.max(axis=1) >= NUMBER)
    worded = (table.kinds == TEXT).sum(axis=0) > (table.kinds == NUMBER).sum(axis=0)
    about = set(np.flatnonzero(worded if worded.mean() <= 0.5 else worded[:1]).tolist())
    about |= {c.place for c in roles.id_columns(table) if c.place == 0 and c.rank < roles.IF_SHARED}
    about |= {c for c, name in enumerate((table.header or [])[:5]) if roles.names_features(name)}
    about |= set(roles.named_id_columns(table))
    places = sorted(about)
    if extra := [table.column_names[c] for c in places[1:]]:
        table = table.noting(f"Not samples in {table.name!r}: {name_some(extra)}.")
    body = table.take(columns=np.setdiff1d(np.arange(table.n_columns), places))
    if not body.kinds.size:
        raise InputError(f"{table.name!r} has no column of values, so they cannot be samples.")
    if body.header and "" in body.header:
        raise InputError(f"A sample in the columns of {table.name!r} has no ID.")
    turned = Table(
        table.name,
        body.numbers.T,
        body.kinds.T,
        lambda rows, columns: body.spell(columns, rows),
        table.column(places[0]) if places else None,
        notes=table.notes,
    )
    by_position = options.of("id_column", table.name) is False
    return Upright(turned, None if by_position else body.header, transposed=True)


def line_up(
    blocks: list[Block], lengths: list[int], options: Options, either_way: Collection[str]
) -> list[Block]:
    """Orient matrices that have no names, by the one length that all have and labels confirm."""
    free = [b for b in blocks if b.ids is None and b.features is None and not b.transposed]
    free = [b for b in free if options.of("orientation", b.name) is None]
    if not free or any(block.ids is not None for block in blocks):
        return blocks
    loose = {block.name for block in free}
    common = set.intersection(
        *({*b.matrix.shape} if b.name in loose else {b.n_rows} for b in blocks)
    )
    confirmed = common.intersection(lengths)
    common = confirmed or common
    undecided = all(block.name in either_way for block in blocks)
    if len(common) > 1 and undecided:
        gaps = [_gaps_in_columns(block.matrix) for block in blocks]
        if (True in gaps) == (False in gaps):
            raise InputError(
                f"Every view is {blocks[0].n_rows:,} x {blocks[0].matrix.shape[1]:,}, and no "
                'labels show which side the samples are on. Use orientation="rows" or "columns".'
            )
        common = {blocks[0].matrix.shape[True in gaps]}
    if len(common) != 1:
        return blocks
    (n_samples,) = common
    turn = {b.name for b in free if b.n_rows != n_samples}
    square = [b for b in free if b.matrix.shape == (n_samples, n_samples)]
    one_width = len({block.matrix.shape[1] for block in blocks}) == 1
    if (one_width or len(turn) == len(blocks)) and not (confirmed or undecided):
        return blocks  # more likely a table that has lost rows; the join says so
    all_others = bool(turn) and len(turn) + len(square) == len(blocks)
    for block in square:
        gaps_in_columns = _gaps_in_columns(block.matrix)
        if all_others if gaps_in_columns is None else gaps_in_columns:
            turn.add(block.name)
    return [transposed(block) if block.name in turn else block for block in blocks]


def transposed(block: Block) -> Block:
    matrix = (
        block.matrix if block.blank is None or not block.blank.any() else block.matrix[~block.blank]
    )
    return replace(block, matrix=matrix.T, blank=None, sources=None, transposed=True)


def _gaps_in_columns(matrix: object) -> bool | None:
    """Whole NaN columns mark missing samples, as do whole NaN rows. None if neither tells."""
    if not isinstance(matrix, np.ndarray):
        return None
    gaps = np.isnan(matrix)
    in_columns, in_rows = gaps.all(axis=0).any(), gaps.all(axis=1).any()
    return None if in_columns == in_rows else bool(in_columns)
