"""Assign the columns of one wide table to views."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.tables.block import Block

_PREFIX = re.compile(r"([^\W\d_][^_:./]*)[_:./].")
_MOST_GUESSED_VIEWS = 12


def split_as_asked(blocks: list[Block], views: Mapping[str, Sequence[str]]) -> list[Block]:
    """Each view takes its columns from the one table that has them."""
    parts, used = [], [np.zeros(block.matrix.shape[1], dtype=bool) for block in blocks]
    for name, patterns in views.items():
        patterns = [patterns] if isinstance(patterns, str) else [str(p) for p in patterns]
        matches = [_matching(_columns(block), patterns) for block in blocks]
        if absent := [p for p in patterns if not any(len(found[p]) for found in matches)]:
            raise InputError(f"No feature column matches {name_some(absent)} of the view {name!r}.")
        homes = [b for b, found in enumerate(matches) if any(map(len, found.values()))]
        if len(homes) > 1:
            tables = name_some([blocks[b].name for b in homes])
            raise InputError(
                f"The columns of the view {name!r} must be in one table, not {tables}."
            )
        if not homes:
            raise InputError(f"The view {name!r} has no columns.")
        places = np.unique(np.concatenate(list(matches[homes[0]].values())).astype(int))
        if len(twice := places[used[homes[0]][places]]):
            columns = name_some([_columns(blocks[homes[0]])[c] for c in twice[:6]])
            raise InputError(f"The column {columns} is in {name!r} and in another view.")
        used[homes[0]][places] = True
        parts.append(_part(blocks[homes[0]], str(name), places))
    dropped: dict[str, str] = {}
    for block, taken in zip(blocks, used, strict=True):
        names = _columns(block)
        dropped |= block.dropped | {names[c]: "in no view" for c in np.flatnonzero(~taken)}
    return [replace(parts[0], dropped=dropped), *parts[1:]]


def split_by_prefix(block: Block) -> list[Block]:
    """Views from names such as ``rna_TP53`` and ``protein_AKT``, if every column has one."""
    groups: dict[str, list[int]] = {}
    for c, column in enumerate(_columns(block)):
        if not (match := _PREFIX.match(column)):
            return [block]
        groups.setdefault(match[1], []).append(c)
    if not 2 <= len(groups) <= _MOST_GUESSED_VIEWS or min(map(len, groups.values())) < 2:
        return [block]
    parts = [_part(block, name, np.array(places)) for name, places in groups.items()]
    return [replace(parts[0], dropped=block.dropped), *parts[1:]]


def _columns(block: Block) -> list[str]:
    numbered = (f"column {c + 1}" for c in range(block.matrix.shape[1]))
    return block.sources or block.features or list(numbered)


def _part(block: Block, name: str, places: np.ndarray) -> Block:
    part = block.with_features(places)
    own = set(part.sources or [])
    return replace(
        part, name=name, dropped={}, categorical=[c for c in block.categorical if c in own]
    )


def _matching(columns: list[str], patterns: list[str]) -> dict[str, list[int]]:
    """The places of each pattern: a name, a range ``first..last``, or a name with ``*``."""
    places: dict[str, list[int]] = {}
    for c, column in enumerate(columns):
        places.setdefault(column, []).append(c)

    def find(pattern: str) -> list[int]:
        first, _, last = pattern.partition("..")
        if pattern in places:
            return places[pattern]
        if first in places and last in places:
            return list(range(places[first][0], places[last][-1] + 1))
        return [c for c, column in enumerate(columns) if fnmatchcase(column, pattern)]

    return {pattern: find(pattern) for pattern in patterns}
