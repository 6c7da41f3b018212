"""Assign the columns of one wide table to views."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.tables.roles import matching
from mvcore.tables.table import Block

_PREFIX = re.compile(r"([^\W\d_][^_:./]*)[_:./].")
_MOST_GUESSED_VIEWS = 12


def split_as_asked(blocks: list[Block], views: Mapping[str, Sequence[str]]) -> list[Block]:
    """Each view takes its columns from the one table that has them."""
    columns = [(block, c, name) for block in blocks for c, name in enumerate(_columns(block))]
    names, parts, used = [name for *_, name in columns], [], set[int]()
    for view, patterns in views.items():
        found = matching(names, [patterns] if isinstance(patterns, str) else map(str, patterns))
        if absent := [pattern for pattern, places in found.items() if not places]:
            raise InputError(f"No feature column matches {name_some(absent)} of the view {view!r}.")
        places = sorted(set().union(*found.values()))
        if len(tables := {columns[i][0] for i in places}) != 1:
            raise InputError(f"The view {view!r} must take its columns from exactly one table.")
        if twice := [names[i] for i in places if i in used]:
            raise InputError(f"The column {name_some(twice)} is in {view!r} and in another view.")
        used.update(places)
        parts.append(_part(tables.pop(), str(view), [columns[i][1] for i in places]))
    dropped = {name: why for block in blocks for name, why in block.dropped.items()}
    dropped |= {name: "in no view" for i, name in enumerate(names) if i not in used}
    return [replace(parts[0], dropped=dropped), *parts[1:]]


def split_by_prefix(block: Block) -> list[Block]:
    """Views from names such as ``rna_TP53`` and ``protein_AKT``, if every column has one."""
    groups: dict[str, list[int]] = {}
    for c, column in enumerate(_columns(block)):
        groups.setdefault(match[1] if (match := _PREFIX.match(column)) else "", []).append(c)
    if "" in groups or len(groups) > _MOST_GUESSED_VIEWS or min(map(len, groups.values())) < 2:
        return [block]
    first, *others = (_part(block, name, places) for name, places in groups.items())
    return [replace(first, dropped=block.dropped), *others] if others else [block]


def _columns(block: Block) -> list[str]:
    """The column behind each feature."""
    names = block.features or [f"column {c + 1}" for c in range(block.matrix.shape[1])]
    return [next((c for c in block.categorical if n.startswith(f"{c}=")), n) for n in names]


def _part(block: Block, name: str, places: list[int]) -> Block:
    part = block.with_features(np.array(places))
    categorical = [column for column in block.categorical if column in _columns(part)]
    return replace(part, name=name, dropped={}, categorical=categorical)
