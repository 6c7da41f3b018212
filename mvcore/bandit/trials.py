"""What a pull does: cluster two random subsamples, or advance one replica by an iteration."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from mvcore.bandit.consensus import Edges
from mvcore.bandit.replicas import Replica
from mvcore.bandit.subsample import Subsample
from mvcore.numerics.scores import adjusted_rand

_PLENTY, _PLENTY_A_CLUSTER = 500, 12
# Bounds the memory of graphs and eigenvectors. A draw that was dropped is made again.
_KEPT_DRAWS = 32
# The reward's one fitted constant. A cut through a cloud leaves a scatter of about 0.1.
_BLUR = 30


@dataclass(frozen=True, eq=False)
class Scene:
    """What stays the same for a whole search."""

    rows: np.ndarray
    """The m samples searched, in random order, so that any prefix is a fair sample."""
    points: np.ndarray
    """Those samples with their views joined, m x d."""
    edges: Edges
    """The consensus graph, by position in ``rows``."""

    def __post_init__(self) -> None:
        edges = self.edges
        for array in (self.rows, self.points, edges.heads, edges.tails, edges.weights):
            array.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Trial:
    """The outcome of trying one k once. A reward is a function of it."""

    k: int
    labels: np.ndarray
    """A cluster for each of ``scene.rows``, as the first subsample has it."""
    other_labels: np.ndarray
    """The same by the second subsample, or by the replica's iteration before."""
    scatter: float
    """How far the clusters are from being separate pieces of their graph, from 0 to 1."""
    scene: Scene

    def __post_init__(self) -> None:
        for array in (self.labels, self.other_labels):
            array.flags.writeable = False

    @cached_property
    def cut(self) -> float:
        """Inter-cluster connectivity: the share of the consensus graph's weight that is cut."""
        return self.scene.edges.cut_share(self.labels)

    @cached_property
    def modularity(self) -> float:
        """How far that lies below the cut of a random partition with clusters as large."""
        return self.scene.edges.modularity(self.labels)

    @property
    def sharpness(self) -> float:
        """1 for separate pieces, and about a half for cuts through one continuous cloud."""
        return (1 + _BLUR * self.scatter) ** -0.5

    @cached_property
    def agreement(self) -> float:
        """The adjusted Rand index between the two partitions."""
        return adjusted_rand(self.labels, self.other_labels)


class Trials(Protocol):
    n_iterations: int
    """Spent on all replicas so far."""

    def run(self, k: int, number: int, k_max: int) -> Trial:
        """Arm k's trial of that number, from 0. ``k_max`` is the largest k now in play."""

    def converged(self, k: int) -> bool:
        """Did the latest trial of this k end on a converged replica?"""


class SubsampleTrials:
    """Each trial clusters two random subsamples apart, and extends both to all the samples.

    Trials of one number share their subsamples, whatever their k: arms then differ by their k
    rather than by their luck, and one eigendecomposition serves them all.
    """

    def __init__(self, scene: Scene, draw: Callable[[int, int, bool], list[Subsample]]) -> None:
        self._scene, self._draw = scene, lru_cache(_KEPT_DRAWS)(draw)
        self._tried: set[int] = set()
        self.n_iterations = 0

    def run(self, k: int, number: int, k_max: int) -> Trial:
        self._tried.add(k)
        partitions, scatters = [], []
        size = subsample_size(len(self._scene.rows), k)
        # Clusters of a few samples would be lost among the usual number of neighbours.
        narrow = size < _PLENTY_A_CLUSTER * k
        for subsample in self._draw(number, size, narrow):
            replica = subsample.replica(k, k_max).converge()
            self.n_iterations += replica.n_iterations
            partitions.append(subsample.extended(replica.labels))
            scatters.append(subsample.scatter(replica.labels, k, k_max))
        return Trial(k, partitions[0], partitions[1], float(np.mean(scatters)), self._scene)

    def converged(self, k: int) -> bool:
        return k in self._tried


def subsample_size(n_samples: int, k: int) -> int:
    """Half of the samples; for speed fewer, down to a quarter, where that is plenty."""
    quick = max(_PLENTY, n_samples // 4)
    return min(n_samples // 2, quick if quick >= _PLENTY_A_CLUSTER * k else n_samples)


class IterationTrials:
    """The paper's pull: each k has one replica on all the samples, which moves on by a step."""

    def __init__(self, scene: Scene, whole: Subsample) -> None:
        self._scene, self._whole = scene, whole
        self._replicas: dict[int, Replica] = {}
        self.n_iterations = 0

    def run(self, k: int, number: int, k_max: int) -> Trial:
        if number == 0:
            self._replicas[k] = self._whole.replica(k, k_max)
        replica = self._replicas[k]
        previous = replica.labels
        if not replica.converged:
            replica.advance()
            self.n_iterations += 1
        labels = replica.labels.astype(np.int16)
        earlier = previous.astype(np.int16) if number else labels
        return Trial(k, labels, earlier, self._whole.scatter(labels, k, k_max), self._scene)

    def converged(self, k: int) -> bool:
        return k in self._replicas and self._replicas[k].converged
