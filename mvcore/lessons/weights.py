"""What alpha does, and what beta does: the plain recipe, with embeddings that can be drawn."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.data import MultiViewData
from mvcore.data.hiding import hide_views
from mvcore.lessons.scenes import ring, two_sensors
from mvcore.numerics.scores import label_scores

WEIGHTS = (0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
STARTS = (5, 1)
"""Seeds whose pre-training leaves the two views turned a little, and far, from each other."""
_GROUPS = 3
_SETTINGS: dict[str, Any] = {
    "latent_dim": 2,
    "hidden_sizes": (32, 32),
    "batch_size": 60,
    "pretrain_epochs": 10,
    "align_epochs": 20,
    "warmup_epochs": 3,
    "noise": 0.0,
    "learning_rate": 0.01,
    "align_learning_rate": 0.02,
    "device": "cpu",
}


@dataclass(frozen=True, eq=False)
class Alignment:
    """Two views' embeddings after training."""

    embeddings: np.ndarray  # (2, n, 2)
    observed: np.ndarray  # (n, 2)
    labels: np.ndarray
    prototypes: np.ndarray  # (2, k, 2), matched
    gap: float
    acc: float

    @property
    def pairs(self) -> np.ndarray:
        """The embeddings of the samples that have both views."""
        return self.embeddings[:, self.observed.all(axis=1)]

    @property
    def angle(self) -> float:
        """The mean angle between the two views of a sample, in degrees."""
        first, second = self.pairs @ [1, 1j]
        return float(np.abs(np.angle(first * second.conj(), deg=True)).mean())

    @property
    def prototype_groups(self) -> np.ndarray:
        """(2, k): the true group of most of the samples that are nearest to each prototype."""
        distances = np.linalg.norm(self.embeddings[:, :, None] - self.prototypes[:, None], axis=3)
        votes = np.zeros((*self.prototypes.shape[:2], _GROUPS), dtype=int)
        views, rows = np.nonzero(self.observed.T)
        np.add.at(votes, (views, distances.argmin(axis=2)[views, rows], self.labels[rows]), 1)
        return votes.argmax(axis=2)

    @property
    def right_pairs(self) -> int:
        """How many pairs of matched prototypes stand for one true group."""
        return int(np.equal(*self.prototype_groups).sum())


@functools.cache
def alignment(alpha: float, beta: float, seed: int = 0) -> Alignment:
    from mvcore.cpspan.estimator import CPSPAN

    data, checkpoints = _scene(seed)
    model = CPSPAN.plain(_GROUPS, alpha=alpha, beta=beta, random_state=seed, **_SETTINGS)
    model.fit(data, checkpoints=checkpoints)
    labels = np.asarray(data.labels)
    acc = label_scores(labels, model.labels_)["acc"]
    return Alignment(
        model.view_embeddings_, data.observed, labels, model.prototypes_, model.prototype_gap_, acc
    )


@functools.cache
def _scene(seed: int) -> tuple[MultiViewData, dict[str, Any]]:
    """The data, and the store through which all weights share one pre-training."""
    data = two_sensors(ring(_GROUPS, 3), 60, 0.2, seed)[1]
    return hide_views(data, 0.6, random_state=seed), {}
