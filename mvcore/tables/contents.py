"""What one call has found in its files so far."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mvcore.errors import InputError
from mvcore.tables.options import Limits, Options
from mvcore.tables.table import Block, Table


class Variables(NamedTuple):
    """The arrays, lists and strings of a .mat or NumPy file."""

    file: str
    values: dict[str, Any]


type Names = Collection[str]
type Part = Table | Block
type Raw = Part | Variables


@dataclass
class Outline:
    """The names that options can refer to. It is filled even if the reading is then refused."""

    views: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)  # of each table, as written
    features: dict[str, list[str]] = field(default_factory=dict)  # with samples in rows
    turned: set[str] = field(default_factory=set)  # tables with their samples in columns
    labels: list[str] = field(default_factory=list)  # variables, and columns of obs
    formats: set[str] = field(default_factory=set)
    n_folds: int | None = None  # None until the views are known


class Budget:
    """What has been spent of the limits. Readers declare each size before they allocate it."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._spent = dict.fromkeys(("file_bytes", "unpacked_bytes", "cells", "parts"), 0)

    def left(self, what: str) -> int:
        return int(getattr(self.limits, what)) - self._spent[what]

    def spend(self, what: str, amount: int, name: str) -> None:
        if amount > self.left(what):
            raise InputError(
                f"{name!r} is too large: it takes the total to {self._spent[what] + amount:,} "
                f"{what.replace('_', ' ')}, and the limit is {getattr(self.limits, what):,}."
            )
        self._spent[what] += max(amount, 0)

    def spend_array(self, shape: tuple[int, ...], name: str, stored: int | None = None) -> None:
        """Spend an array's cells: all of them, or for a sparse one the ``stored`` values."""
        self.spend("cells", math.prod(map(int, shape)) if stored is None else stored, name)
        if max(shape, default=0) > self.limits.side:
            side = f"{max(shape):,} rows or columns, and the limit is {self.limits.side:,}"
            raise InputError(f"{name!r} is too large: it has {side}.")


class Contents:
    def __init__(self, options: Options) -> None:
        self.options, self.budget, self.outline = options, Budget(options.limits), Outline()
        self.role = "views"  # what the file being read was given as
        self.parts: list[Part] = []
        self.label_files: list[str] = []  # the parts that were given as the labels
        self.notes: list[str] = []  # all that was left out or given a role unasked

    def wants(self, name: str) -> bool:
        """Record that a view of this name exists, and say if the ``views`` option leaves it in."""
        if self.role == "views":
            self.outline.views.append(name)
        return not self.chosen or name in self.chosen

    @property
    def chosen(self) -> list[str]:
        views = self.options.views
        return list(views) if self.role == "views" and isinstance(views, list | tuple) else []
