"""Why a wrong k cuts edges, and how greed without exploration keeps it."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mvcore.data import MultiViewData
from mvcore.lessons.scenes import ring, two_sensors
from mvcore.numerics.scores import match_clusters

if TYPE_CHECKING:
    from mvcore.bandit import Comparison, Pull, Scene

KS = tuple(range(2, 10))
GROUPS = 5
BUDGET = 30


@dataclass(frozen=True, eq=False)
class Play:
    """One bandit's search."""

    history: list[Pull]

    @property
    def k(self) -> int:
        return self.history[-1].leader

    @property
    def pulls(self) -> np.ndarray:
        """How often it pulled each of ``KS``."""
        return np.bincount([pull.k for pull in self.history], minlength=KS[-1] + 1)[KS[0] :]


@dataclass(frozen=True, eq=False)
class Landscape:
    """The clusters at every k, and the search of a bandit that explores."""

    data: MultiViewData
    scene: Scene
    positions: np.ndarray  # of scene.rows, from -1 to 1
    comparison: Comparison
    explorer: Play

    def labels(self, k: int) -> np.ndarray:
        """The partition at k, numbered so that a whole group keeps its number from k to k."""
        groups = np.asarray(self.data.labels)[self.scene.rows]
        return match_clusters(groups, self.comparison.labels[KS.index(k)].astype(int))

    def n_cut(self, k: int) -> int:
        return int(self.scene.edges.crossing(self.labels(k)).sum())


@functools.cache
def landscape(seed: int = 0) -> Landscape:
    from mvcore.bandit import BanditClustering

    points, data = two_sensors(ring(GROUPS, 5.5), 40, 0.25, seed)
    search = BanditClustering(KS[0], KS[-1], budget=BUDGET, random_state=seed).fit(data)
    scene = search.history_[0].scene
    positions = points[scene.rows] / np.abs(points).max()
    return Landscape(data, scene, positions, search.compare(1), Play(search.history_))


@functools.cache
def greedy(first_k: int, seed: int = 0) -> Play:
    """A bandit with no random pulls and no optimism. It begins with the least k of its range."""
    from mvcore.bandit import BanditClustering

    search = BanditClustering(
        first_k, KS[-1] + 1, epsilon=0, initial_value=0, budget=BUDGET, random_state=seed
    )
    return Play(search.fit(landscape(seed).data).history_)
