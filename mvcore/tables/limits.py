"""Limits on what one call reads. Readers declare each size before they allocate it."""

import math
from dataclasses import dataclass

from mvcore.errors import InputError

GIB = 2**30


@dataclass(frozen=True)
class Limits:
    """Totals over all files of one call. A sparse matrix counts its stored values as cells."""

    file_bytes: int = 20 * GIB
    unpacked_bytes: int = 20 * GIB
    cells: int = 2_000_000_000
    side: int = 20_000_000  # rows, or columns, of one table
    parts: int = 10_000  # files, sheets and variables


class Budget:
    """What has been spent of the limits."""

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
            raise InputError(
                f"{name!r} is too large: it has {max(shape):,} rows or columns, and the limit is "
                f"{self.limits.side:,}."
            )
