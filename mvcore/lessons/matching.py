"""How a wrong matching arises, and how the projections of Eq. 9-11 find the right one."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.lessons.scenes import two_sensors

STEPS = tuple(range(1, 15))
_GROUPS = 4
_SPACING = 2.3


@dataclass(frozen=True, eq=False)
class MatchingStep:
    name: str
    """One of "number", "nearest", "feedback", "end" and the names from ``projection_steps``."""
    cycle: int
    matrix: np.ndarray


@dataclass(frozen=True, eq=False)
class Matching:
    """Two views in one space. Each has lost a different side of every group."""

    points: list[np.ndarray]
    labels: np.ndarray
    seen: np.ndarray  # (n, 2)
    prototypes: np.ndarray  # (2, k, 2), numbered as each view's own k-means left them
    groups: np.ndarray  # (2, k) the true group of each prototype
    cost: np.ndarray
    steps: list[MatchingStep]

    def right(self, matrix: np.ndarray) -> int:
        """How many rows give their own group's prototype more weight than any other."""
        same = self.groups[0][:, None] == self.groups[1]
        own, others = (np.where(m, matrix, -np.inf).max(axis=1) for m in (same, ~same))
        return int((own > others + 1e-6).sum())

    def total_cost(self, matrix: np.ndarray) -> float:
        return float((matrix * self.cost).sum())


@functools.cache
def matching(seed: int = 0) -> Matching:
    from mvcore.numerics.kmeans import kmeans

    centres = np.column_stack([_SPACING * np.arange(_GROUPS), np.zeros(_GROUPS)])
    truth, data = two_sensors(centres, 160, 0.05, seed)
    labels = np.asarray(data.labels)
    side = truth[:, 0] - centres[labels, 0]
    seen = np.column_stack([side < 0.05, side > -0.05])
    points = [np.asarray(view) * [1, 0.3] for view in data.views]
    rng = np.random.default_rng(seed)
    prototypes, groups = [], []
    for view, rows in zip(points, seen.T, strict=True):
        members, found = kmeans(view[rows], _GROUPS, rng)
        prototypes.append(found)
        groups.append([np.bincount(labels[rows][members == j]).argmax() for j in range(_GROUPS)])
    cost = np.square(prototypes[0][:, None] - prototypes[1]).sum(axis=2).astype(float)
    return Matching(
        points, labels, seen, np.array(prototypes), np.array(groups), cost, _steps(cost)
    )


def _steps(cost: np.ndarray) -> list[MatchingStep]:
    """Two naive matchings, the first projections that change anything, and the last."""
    from mvcore.cpspan.matching import projection_steps

    identity = np.eye(len(cost))
    steps = [
        MatchingStep("number", 0, identity),
        MatchingStep("nearest", 0, identity[cost.argmin(axis=1)]),
    ]
    cycle = 0
    for name, matrix in _apart(projection_steps(cost)):
        cycle += name == "descent"
        if len(steps) < len(STEPS) - 1 and not np.allclose(matrix, steps[-1].matrix, atol=1e-6):
            steps.append(MatchingStep(name, cycle, matrix))
    return [*steps, MatchingStep("end", cycle, matrix)]


def _apart(steps: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, np.ndarray]]:
    """Show the two halves of a "descent" apart: down the cost, then the feedback of clipping."""
    before, downhill = np.empty(0), None
    for name, tensor in steps:
        matrix = tensor.numpy()
        if name == "descent":
            # Nothing has been clipped before the first, so that one is the step down the cost.
            downhill = matrix - before if downhill is None else downhill
            yield name, before + downhill
        yield "feedback" if name == "descent" else name, matrix
        before = matrix
