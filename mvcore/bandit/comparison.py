"""Every k run to convergence (the paper's Fig. 5), beside the classic ways to choose k."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from mvcore.bandit.frames import frozen
from mvcore.bandit.search import Search

# The silhouette compares all pairs, so it is taken on a fair sample of this size.
_SILHOUETTE_SAMPLES = 1000


@dataclass(frozen=True)
class Comparison:
    ks: np.ndarray
    labels: np.ndarray
    """A converged partition of ``scene.rows`` for each of ``ks``."""
    reward: np.ndarray
    silhouette: np.ndarray
    inertia: np.ndarray
    """The within-cluster sum of squares, as a share of the total."""
    eigengap: np.ndarray
    n_iterations: int
    """What running every replica to convergence takes."""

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


def compare(search: Search) -> Comparison:
    arena = search.arena
    ks, points = search.arms.ks, arena.landmarks.points
    partitions = np.array([search.converge(int(k)).labels for k in ks], dtype=np.int16)
    distances = pairwise_distances(points[:_SILHOUETTE_SAMPLES])
    centred = points - points.mean(axis=0)
    return Comparison(
        ks=frozen(ks),
        labels=frozen(partitions),
        reward=frozen(np.array([arena.reward(p, k) for p, k in zip(partitions, ks, strict=True)])),
        silhouette=frozen(np.array([_silhouette(distances, p) for p in partitions])),
        inertia=frozen(np.array([_inertia(centred, p) for p in partitions])),
        eigengap=frozen(np.diff(arena.spectrum.eigenvalues)[ks - 1]),
        n_iterations=search.n_iterations,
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
