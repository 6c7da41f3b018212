"""What training shows of itself: one frozen frame at a time."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

Stage = Literal["pretrain", "align", "done"]


@dataclass(frozen=True)
class Losses:
    """The terms of Eq. 13, before alpha and beta."""

    reconstruction: float
    sample: float
    prototype: float
    """Eq. 12."""
    pull: float = 0.0
    """0 without starting groups. NaN in a version 1 saved run, whose ``prototype`` includes it."""


@dataclass(frozen=True)
class Frame:
    """The state after ``epoch`` of at most ``n_epochs``, for V views, m samples and k clusters.

    Row j of ``prototypes`` is the same matched cluster in every view, and keeps its number from
    frame to frame. ``assignments`` and ``labels`` use that numbering.
    """

    stage: Stage
    epoch: int
    n_epochs: int
    losses: Losses
    rows: np.ndarray  # (m,) the samples shown, shuffled, the same throughout a fit
    embeddings: np.ndarray  # (V, m, d), NaN where a view is missing until "done" imputes it
    prototypes: np.ndarray  # (V, k, d)
    assignments: np.ndarray  # (V, m) each view's own k-means cluster, -1 where it is missing
    order: np.ndarray  # (V, k) the number that each prototype had in its view's own k-means
    labels: np.ndarray  # (m,)
    gap: float  # distance between matched prototypes over their spread within a view
    angle: float = math.nan  # mean degrees between two observed views of one sample
    groups: np.ndarray | None = None  # (m,) the starting groups, if the recipe has them

    def cost(self, i: int, j: int) -> np.ndarray:
        """D of Eq. 7: squared distances between two views' prototypes, in their own numbering."""
        first, second = (self.prototypes[v][np.argsort(self.order[v])] for v in (i, j))
        return np.square(first[:, None] - second[None]).sum(axis=2)

    def matching(self, i: int, j: int) -> np.ndarray:
        """P of Eq. 7 between two views, numbered as :meth:`cost` is."""
        permutation = np.zeros((self.order.shape[1],) * 2)
        permutation[self.order[i], self.order[j]] = 1
        return permutation
