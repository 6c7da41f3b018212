"""Every k tried equally often (the paper's Fig. 5), beside the classic ways to choose k."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from mvcore.bandit.problem import Problem
from mvcore.cancel import check_cancelled

N_TRIALS = 8
# The silhouette compares all pairs, so it is taken on a fair sample of this size.
_SILHOUETTE_SAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Comparison:
    ks: np.ndarray
    labels: np.ndarray
    """A converged partition of ``scene.rows`` for each of ``ks``."""
    rewards: np.ndarray
    """What each trial of each k earned, ks x trials."""
    silhouette: np.ndarray
    inertia: np.ndarray
    """The within-cluster sum of squares, as a share of the total."""
    eigengap: np.ndarray

    @property
    def reward(self) -> np.ndarray:
        return self.rewards.mean(axis=1)

    @property
    def picks(self) -> dict[str, int]:
        """The k that each criterion chooses. The elbow is the point farthest below the chord."""
        chord = np.linspace(self.inertia[0], self.inertia[-1], len(self.ks))
        scores = {
            "reward": self.reward,
            "silhouette": self.silhouette,
            "elbow": chord - self.inertia,
            "eigengap": self.eigengap,
        }
        return {name: int(self.ks[score.argmax()]) for name, score in scores.items()}


def compare(problem: Problem, ks: np.ndarray, n_trials: int) -> Comparison:
    k_max, trials = int(ks[-1]), problem.trials()
    rewards = np.empty((len(ks), n_trials))
    for number, arm in np.ndindex(n_trials, len(ks)):
        check_cancelled()
        rewards[arm, number] = problem.reward(trials.run(int(ks[arm]), number, k_max))
    partitions = np.array([problem.partition(int(k), k_max) for k in ks], dtype=np.int16)
    points = problem.scene.points
    distances = pairwise_distances(points[:_SILHOUETTE_SAMPLES])
    centred = points - points.mean(axis=0)
    return Comparison(
        ks=ks,
        labels=partitions,
        rewards=rewards,
        silhouette=np.array([_silhouette(distances, p) for p in partitions]),
        inertia=np.array([_inertia(centred, p) for p in partitions]),
        eigengap=np.diff(problem.whole.eigenvalues(k_max + 1))[ks - 1],
    )


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    labels = labels[: len(distances)]
    if not 1 < len(np.unique(labels)) < len(labels):
        return 0.0
    return float(silhouette_score(distances, labels, metric="precomputed"))


def _inertia(centred: np.ndarray, labels: np.ndarray) -> float:
    members = np.eye(labels.max() + 1, dtype=centred.dtype)[labels]
    between = np.square(members.T @ centred).sum(axis=1) / np.maximum(members.sum(axis=0), 1)
    return float(1 - between.sum() / max(np.square(centred).sum(), 1e-12))
