"""What a search shows after each pull."""

from dataclasses import dataclass

import numpy as np

from mvcore.bandit.consensus import Edges


@dataclass(frozen=True)
class Scene:
    """What stays the same for a whole search. All its frames share one."""

    rows: np.ndarray
    """The m samples searched, in random order, so that any prefix is a fair sample."""
    points: np.ndarray
    """Those samples with their views joined, m x d."""
    edges: Edges
    """The consensus graph, by position in ``rows``."""


@dataclass(frozen=True)
class Frame:
    """One pull, and the state of every arm after it."""

    step: int
    k: int
    explored: bool
    iterated: bool
    """False when the replica had converged already, so that the pull cost nothing."""
    reward: float
    labels: np.ndarray
    """The pulled replica's partition of ``scene.rows``."""
    ks: np.ndarray
    values: np.ndarray
    """Q for each of ``ks``."""
    initial_value: float
    rewards: np.ndarray
    """The latest reward of each of ``ks``; NaN before its first pull."""
    pulls: np.ndarray
    leader: int
    """The k whose latest partition earned most."""
    scene: Scene


def frozen(array: np.ndarray) -> np.ndarray:
    """A copy that cannot be written to."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy
