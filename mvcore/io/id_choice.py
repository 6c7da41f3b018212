"""Which column of each table holds the sample IDs, in the light of the other tables."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from mvcore.errors import InputError, name_some
from mvcore.io.options import Options
from mvcore.tables import roles
from mvcore.tables.roles import IdColumn
from mvcore.tables.table import Table


def id_candidates(
    tables: list[Table], options: Options, features: Collection[str]
) -> list[list[IdColumn]]:
    """Each table's possible ID columns. One with no values is neither an ID nor a feature."""
    candidates = _without_lone_numbers(tables, [_candidates(t, options, features) for t in tables])
    if not _only_count_rows(tables, candidates):
        return candidates
    return [
        [*_unused(found), *(c for c in found if c.rank == roles.IF_SHARED)] for found in candidates
    ]


def choose_ids(table: Table, columns: list[IdColumn], others: list[set[str]]) -> IdColumn | None:
    """A column that the other tables' IDs share, else the likeliest by its own look."""
    if len(columns) == 1 and columns[0].values and columns[0].rank != roles.IF_SHARED:
        return columns[0]
    elsewhere = union(others) if columns else set()

    def merit(column: IdColumn) -> tuple[bool, int, bool, str]:
        common = share(column.keys, elsewhere)
        unique = len(column.keys) == sum(map(bool, column.values))
        shared = (
            common > 0
            and column.rank != roles.ROW_NUMBERS
            and (unique or column.rank == roles.NAMED)
        )
        return shared, -column.rank, unique, roles.words(column.name)  # one choice in all tables

    def plausible(column: IdColumn) -> bool:
        if column.rank != roles.IF_SHARED:
            return bool(column.values)
        enough = len(column.keys) >= max(3, table.n_rows / 4)
        is_text = column.place in table.text_columns
        return enough and share(column.keys, elsewhere) > (0.5 if is_text or table.header else 0.8)

    return max(filter(plausible, columns), key=merit, default=None)


def union(sets: list[set[str]]) -> set[str]:
    return sets[0] if len(sets) == 1 else set().union(*sets)


def share(a: set[str], b: set[str]) -> float:
    """The part of the smaller set that is in both."""
    common = len(a & b)
    return common and common / min(len(a), len(b))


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
    """Are 1, 2, 3, ... mere row numbers, which must not be used to join?"""
    every = [column for columns in candidates for column in columns]
    sure = [column for column in every if column.rank != roles.IF_SHARED]
    if not sure or any(column.rank != roles.ROW_NUMBERS for column in sure):
        return False
    numbers = union([column.keys for column in sure])
    if any(
        c.rank == roles.IF_SHARED and c.place == 0 and share(c.keys, numbers) > 0.8 for c in every
    ):
        return False  # another table has them in another order
    if len({len(table.filled_rows) for table in tables}) > 1:
        # R and pandas number the rows afresh when they write a table that lacks some samples.
        return all(t.header and roles.is_unnamed(t.header[0]) for t in tables)
    # A table lacks them, or R counts from 1 and pandas from 0.
    return len(sure) < len(tables) or len({"0" in column.keys for column in sure}) > 1
