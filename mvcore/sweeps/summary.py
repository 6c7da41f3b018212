"""The mean and spread over seeds, and which differences that spread leaves standing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.spec import SETTINGS, spell
from mvcore.sweeps.cells import Cell, Outcome
from mvcore.sweeps.experiments import Experiment, Point

LOWER_IS_BETTER = ("davies_bouldin", "prototype_gap")


@dataclass(frozen=True)
class Estimate:
    """One score at one place of an experiment, over the seeds that have finished."""

    series: str
    x: Any
    mean: float
    spread: float
    """The standard deviation over seeds; NaN with one seed."""
    n_seeds: int

    def ties(self, other: Estimate) -> bool:
        """Is the difference within the spread of either?"""
        return bool(abs(self.mean - other.mean) <= np.fmax(self.spread, other.spread))


def estimates(
    points: Iterable[Point], outcomes: Mapping[Cell, Outcome], score: str
) -> list[Estimate]:
    places: dict[tuple[str, Any], list[float]] = {}
    for point in points:
        value = outcomes.get(point.cell, Outcome()).values.get(score, np.nan)
        if np.isfinite(value):
            places.setdefault((point.series, point.x), []).append(value)
    return [
        Estimate(*place, float(np.mean(v)), float(np.std(v, ddof=1)) if v[1:] else np.nan, len(v))
        for place, v in places.items()
    ]


def ranked(found: Iterable[Estimate], score: str) -> list[Estimate]:
    """Best first."""
    return sorted(found, key=lambda e: e.mean, reverse=score not in LOWER_IS_BETTER)


def verdict(experiment: Experiment, found: list[Estimate], score: str) -> str:
    """A sentence or two on what leads, and whether by more than the spread over seeds."""
    if len(found) < 2:
        return ""
    if experiment.y is None and len({e.series for e in found}) > 1:
        return _compare_series(experiment, found, score)
    best, *others = ranked(found, score)
    place = f"{experiment.x} = {spell(best.x)}"
    place += f", {experiment.y} = {best.series}" if experiment.y else ""
    opening = f"Best: {best.mean:.3f} at {place}; worst: {others[-1].mean:.3f}."
    if any(e.n_seeds < 2 for e in found):
        return f"{opening} {_ONE_SEED}"
    tied = sum(best.ties(other) for other in others)
    if tied == len(others):
        return f"{opening} Every difference from the best is within the spread over seeds."
    if tied:
        return f"{opening} For {tied} of the others, the gap is within the spread over seeds."
    return f"{opening} Its lead exceeds the spread over seeds."


_ONE_SEED = "One seed cannot tell a difference from chance."


def _compare_series(experiment: Experiment, found: list[Estimate], score: str) -> str:
    findings: dict[str, list[str]] = {}
    for x in experiment.values:
        here = ranked((e for e in found if e.x == x), score)
        if len(here) < 2:
            continue
        first, second = here[:2]
        if min(first.n_seeds, second.n_seeds) < 2:
            finding = f"“{first.series}” is ahead"
        elif first.ties(second):
            pair = "” and “".join(sorted((first.series, second.series)))
            finding = f"The gap between “{pair}” is within the spread over seeds"
        else:
            finding = f"“{first.series}” leads by more than the spread over seeds"
        findings.setdefault(finding, []).append(spell(x))
    label = SETTINGS[experiment.x].label.lower()
    sentences = [f"{finding} at {label} {', '.join(xs)}." for finding, xs in findings.items()]
    if all(e.n_seeds < 2 for e in found):
        sentences.append(_ONE_SEED)
    return " ".join(sentences)
