"""Are a table's samples in its rows or its columns? The names that tables share tell."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.io.id_choice import choose_ids, id_candidates, share, union
from mvcore.io.options import Options
from mvcore.tables import roles
from mvcore.tables.block import with_ids
from mvcore.tables.numbers import NUMBER, TEXT
from mvcore.tables.roles import IdColumn
from mvcore.tables.table import Table

Axes = dict[str, set[str]]  # the names along "rows" and "columns", if the samples may lie there

_SAMPLE_CODE = re.compile(r"(s|p|id|cell|sample|patient|subject|obs)[\W_]?\d+", re.I)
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
    candidates = id_candidates(tables, options, features)
    axes = [
        _axes(table, columns, _known_side(table, known, options))
        for table, columns, known in zip(tables, candidates, in_rows, strict=True)
    ]
    _discount_numbering(tables, axes)
    sides = _sides(tables, axes)
    names = [both[side] for both, side in zip(axes, sides, strict=True)]
    return [
        _turned(table, options)
        if sides[t] == "columns"
        else _kept(table, candidates[t], names[:t] + names[t + 1 :])
        for t, table in enumerate(tables)
    ]


def _known_side(table: Table, in_rows: bool, options: Options) -> str | None:
    has_id_column = bool(options.of("id_column", table.name))
    return options.of("orientation", table.name) or ("rows" if in_rows or has_id_column else None)


def _axes(table: Table, columns: list[IdColumn], side: str | None) -> Axes:
    header = (table.header or [])[1 if columns and columns[0].place == 0 else 0 :]
    axes = {"rows": union([column.keys for column in columns]), "columns": set(header) - {""}}
    return axes if side is None else {side: axes[side]}


def _discount_numbering(tables: list[Table], axes: list[Axes]) -> None:
    """Many tables share V1, V2, ... or 0, 1, ... without sharing anything."""
    numbered = [
        len(both) == 2
        and not roles.names_features(table.column_names[0])
        and _is_numbering(both["columns"])
        for table, both in zip(tables, axes, strict=True)
    ]
    real = [
        names
        for both, is_numbered in zip(axes, numbered, strict=True)
        for side, names in both.items()
        if not (is_numbered and side == "columns")
    ]
    for both in (both for both, is_numbered in zip(axes, numbered, strict=True) if is_numbered):
        own = both["columns"]
        others = (names for names in real if names is not both["rows"])
        if not any(len(own & names) > max(len(own), len(names)) / 2 for names in others):
            both["columns"] = set()


def _is_numbering(names: set[str]) -> bool:
    """Is it one prefix with the numbers from 0 or 1 on, and not a prefix of samples?"""
    prefixes = {name.rstrip("0123456789") for name in names}
    if len(prefixes) != 1 or _are_sample_codes(names):
        return False
    (prefix,) = prefixes
    numbers = {name[len(prefix) :].lstrip("0") for name in names} - {""}
    return numbers == set(map(str, range(1, len(numbers) + 1)))


def _are_sample_codes(names: Iterable[str]) -> bool:
    return bool(names) and all(map(_SAMPLE_CODE.fullmatch, names))


def _grow(axes: list[Axes], start: str) -> tuple[list[str], float]:
    """Link the tables in turn to a side of the first. Return the sides and the weakest link."""
    sides, known, weakest = {0: start}, set(axes[0][start]), 1.0
    while links := [
        (share(names, known), side == "rows", t, side)
        for t, both in enumerate(axes)
        for side, names in both.items()
        if t not in sides
    ]:
        link, _, t, side = max(links)
        if side == "columns" and link < _SHARED_ENOUGH and "rows" in axes[t]:
            side, link = "rows", share(axes[t]["rows"], known)
        sides[t], weakest = side, min(weakest, link)
        known |= axes[t][side]
    return [sides[t] for t in range(len(axes))], weakest


def _sides(tables: list[Table], axes: list[Axes]) -> list[str]:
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
    return by_columns if _columns_win(tables, axes[0], rows_shared=row_link > 0) else by_rows


def _columns_win(tables: list[Table], first: Axes, rows_shared: bool) -> bool:
    """Decide for tables that share their column names, which may be IDs or common features."""
    if any(roles.names_features(table.column_names[0]) for table in tables):
        return True
    in_rows = _are_sample_codes(set(tables[0].column(0)) - {""})
    in_columns = _are_sample_codes(first["columns"])
    named = any(map(roles.has_named_ids, tables))
    if in_rows and not in_columns:
        return False
    many_codes = in_columns and not in_rows and len(first["columns"]) >= 10
    if many_codes and (not rows_shared or (_is_numbering(first["rows"]) and not named)):
        return True
    if not rows_shared:
        # Two cohorts with the same measurements also share their column names and nothing else.
        worded = not any(map(roles.has_digit, first["columns"])) and all(
            map(roles.has_digit, first["rows"])
        )
        cohorts = (named or worded) and all(table.header == tables[0].header for table in tables)
        return not cohorts and len(first["columns"]) >= 3
    if named or len(first["columns"]) < 5:
        return False
    raise InputError(
        f"{name_some([table.name for table in tables])} share both row names and column names. "
        'Say where the samples are with orientation="rows" or orientation="columns".'
    )


def _kept(table: Table, columns: list[IdColumn], others: list[set[str]]) -> Upright:
    best = choose_ids(table, columns, others)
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
