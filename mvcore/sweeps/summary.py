"""The mean and spread over seeds, and which differences that spread leaves standing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.spec import SETTINGS, spell
from mvcore.sweeps.cells import Cell, CellResult
from mvcore.sweeps.experiments import Experiment, Point
from mvcore.sweeps.table import LOWER_IS_BETTER

type Results = Mapping[Cell, CellResult]

_ONE_SEED = "One seed cannot tell a difference from chance."


@dataclass(frozen=True)
class Estimate:
    """One score at one place of an experiment, over the seeds that have finished."""

    series: str
    x: Any
    mean: float
    spread: float
    """The standard deviation over seeds; NaN with one seed."""
    n_seeds: int

    @staticmethod
    def of(series: str, x: Any, values: Sequence[float]) -> Estimate:
        spread = float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
        return Estimate(series, x, float(np.mean(values)), spread, len(values))

    def ties(self, other: Estimate) -> bool:
        """Is the difference within the spread of either?"""
        gap = abs(self.mean - other.mean)
        return bool(gap == 0 or gap <= np.fmax(self.spread, other.spread))

    def written(self, n_planned: int = 0) -> str:
        """As in "0.950 ± 0.010", with the number of seeds if it is short of ``n_planned``."""
        spread = f" ± {self.spread:.3f}" if self.n_seeds > 1 else ""
        return f"{self.mean:.3f}{spread}{shortfall(self.n_seeds, n_planned)}"


def shortfall(n_runs: int, n_planned: int) -> str:
    return f" ({n_runs} of {n_planned})" if n_runs < n_planned else ""


def estimates(points: Iterable[Point], results: Results, score: str) -> list[Estimate]:
    places: dict[tuple[str, Any], list[float]] = {}
    for point in points:
        if np.isfinite(value := _value(point, results, score)):
            places.setdefault((point.series, point.x), []).append(value)
    return [Estimate.of(*place, values) for place, values in places.items()]


def ranked(found: Iterable[Estimate], score: str) -> list[Estimate]:
    """Best first."""
    return sorted(found, key=lambda e: e.mean, reverse=score not in LOWER_IS_BETTER)


def stop_notice(cells: Iterable[Cell], results: Results) -> str:
    ended = [cell in results for cell in set(cells)]
    return "" if all(ended) else f"Stopped, {sum(ended)} of {len(ended)} runs."


def verdict(experiment: Experiment, points: Sequence[Point], results: Results, score: str) -> str:
    """What leads, and whether by more than the spread over seeds.

    A comparison uses only the seeds on which all its rivals have run.
    """
    if experiment.y is None and len({point.series for point in points}) > 1:
        finding = _compare_series(experiment, points, results, score)
    else:
        finding = _compare_places(experiment, _comparable(points, results, score))
    if stopped := stop_notice((point.cell for point in points), results):
        caveat = "On the seeds that all rivals finished:" if finding else "Too few to compare."
        return f"{stopped} {caveat} {finding}".strip()
    failed = any(results[point.cell].error for point in points)
    return f"Leaving out what failed: {finding}" if failed and finding else finding


def _value(point: Point, results: Results, score: str) -> float:
    return results.get(point.cell, CellResult()).values.get(score, np.nan)


def _comparable(points: Sequence[Point], results: Results, score: str) -> list[Estimate]:
    """The ranking on the masks that are finished, of the places that have a score on them all."""

    def mask(point: Point) -> tuple[int, int | None]:
        return point.cell.spec.seed, point.cell.fold

    unfinished = {mask(point) for point in points if point.cell not in results}
    usable = [point for point in points if mask(point) not in unfinished]
    n_masks = len(set(map(mask, usable)))
    return ranked((e for e in estimates(usable, results, score) if e.n_seeds >= n_masks), score)


def _compare_places(experiment: Experiment, ranking: list[Estimate]) -> str:
    if len(ranking) < 2:
        return ""
    best, *others = ranking
    if best.mean == others[-1].mean:
        return f"All score {best.mean:.3f}."
    place = f"{experiment.x} = {spell(best.x)}"
    place += f", {experiment.y} = {best.series}" if experiment.y else ""
    opening = f"Best: {best.mean:.3f} at {place}; worst: {others[-1].mean:.3f}."
    if best.n_seeds < 2:
        return f"{opening} {_ONE_SEED}"
    tied = sum(best.ties(other) for other in others)
    if tied == len(others):
        return f"{opening} Every difference from the best is within the spread over seeds."
    if tied:
        return f"{opening} For {tied} of the others, the gap is within the spread over seeds."
    return f"{opening} Its lead exceeds the spread over seeds."


def _compare_series(
    experiment: Experiment, points: Sequence[Point], results: Results, score: str
) -> str:
    findings: dict[str, list[str]] = {}
    on_one_seed = False
    for x in dict.fromkeys(point.x for point in points):
        here = _comparable([point for point in points if point.x == x], results, score)
        if len(here) < 2:
            continue
        first, second = here[:2]
        pair = "” and “".join(sorted((first.series, second.series)))
        if first.mean == second.mean:
            finding = f"“{pair}” are level"
        elif first.n_seeds < 2:
            finding, on_one_seed = f"“{first.series}” is ahead", True
        elif first.ties(second):
            finding = f"The gap between “{pair}” is within the spread over seeds"
        else:
            finding = f"“{first.series}” leads by more than the spread over seeds"
        findings.setdefault(finding, []).append(spell(x))
    label = SETTINGS[experiment.x].label.lower()
    sentences = [f"{finding} at {label} {', '.join(xs)}." for finding, xs in findings.items()]
    return " ".join(sentences + [_ONE_SEED] * on_one_seed)
