"""A cell is one run of a sweep: what it is, and what identifies its result."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from mvcore.errors import InputError, check_integer
from mvcore.runs.fitting import values_in_use
from mvcore.spec import SETTINGS, RunSpec
from mvcore.sweeps.methods import Method

MODEL = "cpspan"
MAX_CELLS = 10_000

type Rival = str | Method
"""What runs beside CPSPAN: a baseline, by its name, or a user's method."""


@dataclass(frozen=True)
class Cell:
    spec: RunSpec
    rival: Rival | None = None
    data: str = ""
    fold: int | None = None

    @property
    def method(self) -> str:
        return self.rival.name if isinstance(self.rival, Method) else self.rival or MODEL


@dataclass(frozen=True)
class CellResult:
    """Scores and other measurements, or the reason that the run failed."""

    values: dict[str, float] = field(default_factory=dict)
    error: str | None = None


def without_model_settings(spec: RunSpec) -> RunSpec:
    return spec.replace(recipe="tuned", **dict.fromkeys(spec.model_settings()))


def rival_cells(spec: RunSpec, rivals: Iterable[Rival]) -> list[Cell]:
    """The other methods on the mask of ``spec``."""
    return [Cell(without_model_settings(spec), rival) for rival in rivals]


def seeds_from(first: int, seeds: int | Iterable[int]) -> list[int]:
    """A count means that many seeds from ``first`` on; anything else lists them."""
    if isinstance(seeds, Iterable):
        return list(seeds)
    return list(range(first, first + check_integer("seeds", seeds, 1, MAX_CELLS)))


def grid(base: RunSpec, choices: Mapping[str, list[Any]], rivals: list[Rival]) -> Iterator[Cell]:
    """Every combination of ``choices``, a seed at a time, so that a whole picture comes early."""
    names = sorted(choices, key=lambda name: (name != "seed", list(SETTINGS).index(name)))
    check_size(math.prod(len(choices[name]) for name in names))
    for values in itertools.product(*(choices[name] for name in names)):
        spec = base.replace(**dict(zip(names, values, strict=True)))
        yield from (Cell(spec), *rival_cells(spec, rivals))


def check_size(n_cells: int) -> None:
    if not 1 <= n_cells <= MAX_CELLS:
        raise InputError(f"A sweep takes 1 to {MAX_CELLS:,} runs; this one has {n_cells:,}.")


def settings_of(cell: Cell) -> dict[str, Any]:
    """A cell's settings, with the recipe's own values filled in."""
    settings = {name: getattr(cell.spec, name) for name in SETTINGS if name != "sample"}
    settings |= {"recipe": None} if cell.rival else values_in_use(cell.spec)
    version = cell.rival.version if isinstance(cell.rival, Method) else None
    return {"method": cell.method, "method_version": version, **settings}


def cell_key(cell: Cell, data_key: str) -> str:
    """Equal for cells that must give equal results: the same data, settings and code."""
    return hashlib.sha256(repr((code_key(), data_key, settings_of(cell))).encode()).hexdigest()[:24]


@cache
def code_key() -> str:
    """A digest of mvcore's source, so that results of two releases are never mixed in a table."""
    home = Path(__file__).parent.parent
    sources = sorted(p.relative_to(home).as_posix() for p in home.rglob("*.py"))
    texts = [(home / name).read_text("utf-8") for name in sources if not name.startswith("_app/")]
    return hashlib.sha256("".join(texts).encode()).hexdigest()
