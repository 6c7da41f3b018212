"""One data set made ready for a search: its graphs, its trials and their reward."""

import math
from functools import cached_property, partial

import numpy as np
from scipy.sparse.csgraph import connected_components

from mvcore.bandit.landmarks import Landmarks
from mvcore.bandit.rewards import Reward, connectivity, contrast
from mvcore.bandit.subsample import Subsample
from mvcore.bandit.trials import IterationTrials, Scene, SubsampleTrials, Trial, Trials
from mvcore.data import MultiViewData
from mvcore.errors import check_number
from mvcore.spec.model import MAX_CLUSTERS
from mvcore.spec.search import SearchSettings


class Problem:
    def __init__(
        self,
        data: MultiViewData,
        embedding: np.ndarray | None,
        settings: SearchSettings,
        rng: np.random.Generator,
    ) -> None:
        data.require_linked_views()
        self._settings = settings
        self.landmarks = landmarks = Landmarks(data, embedding, settings, rng)
        self.scene = Scene(
            landmarks.rows, landmarks.points, landmarks.consensus(settings.min_votes)
        )
        self._seed = int(rng.integers(2**31))
        self._subsample = partial(Subsample, landmarks, settings, self._seed)

    @cached_property
    def whole(self) -> Subsample:
        return self._subsample(np.arange(len(self.landmarks)), self.landmarks.graph)

    def trials(self) -> Trials:
        """Trials from their beginning. Those of one k and number are the same every time."""
        if self._settings.trial == "iteration":
            return IterationTrials(self.scene, self.whole)
        return SubsampleTrials(self.scene, self._draw)

    def reward(self, trial: Trial) -> float:
        rewards: dict[str, Reward] = {
            "contrast": contrast,
            "connectivity": partial(connectivity, alpha=self._settings.alpha),
        }
        chosen = self._settings.reward
        earned = (chosen if callable(chosen) else rewards[chosen])(trial)
        return check_number(f"The reward of k = {trial.k}", earned, 0, 1)

    def partition(self, k: int, k_max: int) -> np.ndarray:
        """All the landmarks in k clusters, by a replica run to convergence."""
        return self.whole.replica(k, k_max).converge().labels

    def final_partition(self, won: list[Trial]) -> np.ndarray:
        """Of the winner's trials and a replica on all the landmarks, the most modular partition.

        On all the landmarks, a replica may spend a cluster on a clique that no subsample shows.
        """
        k, edges = won[0].k, self.scene.edges
        full = [trial.labels for trial in won if len(np.unique(trial.labels)) == k]
        best = max([self.partition(k, k), *full], key=edges.modularity)
        labels = np.unique(best, return_inverse=True)[1]
        is_spectral = self._settings.replica == "spectral"
        return self.landmarks.refined(labels, edges) if is_spectral else labels

    def range_of_k(self) -> tuple[int, int]:
        """The largest k to begin with, and the largest that widening may reach."""
        k_min, k_max, n_distinct = self._settings.k_min, self._settings.k_max, len(self.landmarks)
        if k_max is not None:
            k_max = max(k_min, min(k_max, n_distinct - 1))
            return k_max, k_max
        limit = max(k_min, min(MAX_CLUSTERS, n_distinct // 3))
        start = max(20, 2 * k_min, math.isqrt(n_distinct) // 2, math.ceil(1.25 * self.n_pieces))
        return min(start, limit), limit

    @cached_property
    def n_pieces(self) -> int:
        """How many parts of the fused graph no edge joins."""
        return connected_components(self.landmarks.graph, directed=False)[0]

    def _draw(self, number: int, size: int, narrow: bool) -> list[Subsample]:
        """Two subsamples with no sample in common. They split each column's say between them."""
        landmarks, rng = self.landmarks, np.random.default_rng([self._seed, number])
        order = rng.permutation(len(landmarks))
        shares = rng.random(landmarks.points.shape[1:], dtype=np.float32)
        return [
            self._subsample(rows, landmarks.graph_among(rows, say, narrow))
            for rows, say in ((order[:size], shares), (order[-size:], 1 - shares))
        ]
