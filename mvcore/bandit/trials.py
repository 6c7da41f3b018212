"""What a pull does: cluster two random halves, or advance one replica by an iteration."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from mvcore.bandit.consensus import Edges
from mvcore.bandit.replicas import Replica
from mvcore.bandit.subsample import Subsample
from mvcore.numerics.scores import adjusted_rand

# Splits whose graphs are kept. Only a greedy policy gets past them, and it never returns.
_KEPT_SPLITS = 16
# Eigenvalues below this are zero but for rounding.
_ZERO = 1e-5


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
        for array in (self.rows, self.points, *vars(self.edges).values()):
            array.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Trial:
    """The outcome of trying one k once. A reward is a function of it."""

    k: int
    labels: np.ndarray
    """A cluster for each of ``scene.rows``, as the first half has it."""
    other_labels: np.ndarray
    """The same by the second half, or by the replica's iteration before."""
    eigenvalues: np.ndarray
    """The k + 1 smallest of the normalised Laplacian of the graph that gave ``labels``."""
    scene: Scene

    def __post_init__(self) -> None:
        for array in (self.labels, self.other_labels, self.eigenvalues):
            array.flags.writeable = False

    @cached_property
    def cut(self) -> float:
        """Inter-cluster connectivity: the share of the consensus graph's weight that is cut."""
        return self.scene.edges.cut_share(self.labels)

    @cached_property
    def modularity(self) -> float:
        """How far that lies below the cut of a random partition with clusters as large."""
        return self.scene.edges.modularity(self.labels)

    @cached_property
    def firmness(self) -> float:
        """1 if the k - 1 cuts made cost nothing beside the next, 0 if they cost as much.

        By Cheeger's inequality, the root of an eigenvalue bounds the cost of its cut.
        """
        made, following = self.eigenvalues[1:-1].mean(), self.eigenvalues[-1]
        return float(1 - np.sqrt(min(1, (made + _ZERO) / (following + _ZERO))))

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


class HalfTrials:
    """Each trial splits the samples at random, and clusters the two halves apart.

    Trials of one number share their split, whatever their k: arms then differ by their k rather
    than by their luck, and one eigendecomposition serves them all.
    """

    def __init__(
        self, scene: Scene, subsample: Callable[[np.ndarray], Subsample], seed: int
    ) -> None:
        self._scene, self._subsample, self._seed = scene, subsample, seed
        self._splits: dict[int, list[Subsample]] = {}
        self._tried: set[int] = set()
        self.n_iterations = 0

    def run(self, k: int, number: int, k_max: int) -> Trial:
        self._tried.add(k)
        first, second = self._halves(number)
        labels, other_labels = (self._cluster(half, k, k_max) for half in (first, second))
        return Trial(k, labels, other_labels, first.eigenvalues(k + 1), self._scene)

    def converged(self, k: int) -> bool:
        return k in self._tried

    def _halves(self, number: int) -> list[Subsample]:
        if number in self._splits:
            return self._splits[number]
        order = np.random.default_rng([self._seed, number]).permutation(len(self._scene.rows))
        halves = [self._subsample(np.sort(rows)) for rows in np.array_split(order, 2)]
        if number < _KEPT_SPLITS:
            self._splits[number] = halves
        return halves

    def _cluster(self, half: Subsample, k: int, k_max: int) -> np.ndarray:
        replica = half.replica(k, k_max).converge()
        self.n_iterations += replica.n_iterations
        return half.extended(replica.labels)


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
        return Trial(k, labels, earlier, self._whole.eigenvalues(k + 1), self._scene)

    def converged(self, k: int) -> bool:
        return k in self._replicas and self._replicas[k].converged
