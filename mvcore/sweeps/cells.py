"""A cell is one run of a sweep: what it is, what identifies it, and how it is computed."""

import hashlib
import itertools
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError, check_integer
from mvcore.numerics.scores import label_scores
from mvcore.runs.fitting import find_k, fit_run, shown_data, values_in_use
from mvcore.spec import SETTINGS, RunSpec
from mvcore.sweeps.baselines import BASELINES, baseline_partitions

MODEL = "cpspan"
MAX_CELLS = 10_000

LABEL_SCORES = ("acc", "nmi", "f_measure", "ari", "purity")
_LEADING = ("missing_rate", "alpha", "beta", "seed")
COLUMNS = (
    *_LEADING,
    *LABEL_SCORES,
    *("silhouette", "davies_bouldin", "calinski_harabasz", "prototype_gap", "method"),
    *(name for name in SETTINGS if name not in (*_LEADING, "sample")),
    *("incomplete_samples", "missing_pairs", "k_stands_out", "seconds", "error"),
)


@dataclass(frozen=True)
class Cell:
    spec: RunSpec
    method: str = MODEL


@dataclass(frozen=True)
class Outcome:
    """What a cell gave: scores and other measurements, or the reason that it failed."""

    values: dict[str, float] = field(default_factory=dict)
    error: str | None = None


def without_model_settings(spec: RunSpec) -> RunSpec:
    return spec.replace(recipe="tuned", **dict.fromkeys(spec.model_settings()))


def baseline_cells(spec: RunSpec) -> list[Cell]:
    """The baselines on the mask of ``spec``."""
    return [Cell(without_model_settings(spec), name) for name in BASELINES]


def seeds_from(first: int, seeds: int | Iterable[int]) -> list[int]:
    """A count means that many seeds from ``first`` on; anything else lists them."""
    if isinstance(seeds, Iterable):
        return list(seeds)
    return list(range(first, first + check_integer("seeds", seeds, 1, MAX_CELLS)))


def grid(base: RunSpec, choices: Mapping[str, list[Any]], baselines: bool) -> list[Cell]:
    """Every combination of ``choices``, a seed at a time, so that a whole picture comes early."""
    base.replace(**{name: getattr(base, name, None) for name in choices})  # refuses unknown names
    names = sorted(choices, key=lambda name: (name != "seed", list(SETTINGS).index(name)))
    check_size(math.prod(len(choices[name]) for name in names))
    cells = []
    for values in itertools.product(*(choices[name] for name in names)):
        spec = base.replace(**dict(zip(names, values, strict=True)))
        cells += [Cell(spec), *(baseline_cells(spec) if baselines else ())]
    return list(dict.fromkeys(cells))


def check_size(n_cells: int) -> None:
    if not 1 <= n_cells <= MAX_CELLS:
        raise InputError(f"A sweep takes 1 to {MAX_CELLS:,} runs; this one has {n_cells:,}.")


def settings_of(cell: Cell) -> dict[str, Any]:
    """A cell's settings, with the recipe's own values filled in."""
    settings = {name: getattr(cell.spec, name) for name in SETTINGS if name != "sample"}
    settings |= values_in_use(cell.spec) if cell.method == MODEL else {"recipe": None}
    return {"method": cell.method, **settings}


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


def compute(
    cell: Cell, checkpoints: dict[str, Any], share: bool, data: MultiViewData
) -> tuple[Outcome, dict[str, Any]]:
    """Run a cell, wherever that is. Returns its finished stages too, if others ``share`` them."""
    start = time.perf_counter()
    try:
        if cell.method == MODEL:
            run = fit_run(cell.spec, data, checkpoints=checkpoints, warn=False)
            k, doubt, scores, observed = run.k, run.k_doubt, run.scores, run.samples.observed
        else:
            k, doubt, scores, observed = _baseline(cell, data, checkpoints)
        outcome = Outcome(
            {
                **scores,
                "k": k,
                "incomplete_samples": float((~observed.all(axis=1)).mean()),
                "missing_pairs": float((~observed).mean()),
                **({"k_stands_out": float(not doubt)} if cell.spec.k is None else {}),
                "seconds": round(time.perf_counter() - start, 3),
            }
        )
    except Exception as error:  # One cell's failure must not lose the others.
        outcome = failure(error)
    return outcome, checkpoints if share else {}


def failure(error: BaseException) -> Outcome:
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return Outcome(error=kind + " ".join(str(error).split()))


def _baseline(
    cell: Cell, data: MultiViewData, checkpoints: dict[str, Any]
) -> tuple[int, str, dict[str, float], np.ndarray]:
    assert data.labels is not None
    shown = shown_data(cell.spec, data)
    k, doubt = find_k(cell.spec, shown, checkpoints)
    partitions = baseline_partitions(cell.method, shown, k, cell.spec.seed)
    scores = [label_scores(data.labels, clusters) for clusters in partitions]
    return k, doubt, max(scores, key=lambda score: score["acc"]), shown.observed


def as_table(cells: Iterable[Cell], outcomes: Mapping[Cell, Outcome]) -> pd.DataFrame:
    """A row for each cell that has an outcome, in the order of ``cells``."""
    rows = [
        {**settings_of(cell), **outcomes[cell].values, "error": outcomes[cell].error}
        for cell in cells
        if cell in outcomes
    ]
    # An integer setting may be blank, and would then be written as 5.0.
    whole = {name: "Int64" for name, s in SETTINGS.items() if s.kind is int and s.default is None}
    return pd.DataFrame(rows, columns=COLUMNS).astype(
        {**whole, "k_stands_out": "Int64", "alpha": float, "beta": float}
    )
