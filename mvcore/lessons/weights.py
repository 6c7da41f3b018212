"""What alpha does, and what beta does: one of them is moved while the other is 0."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.cpspan.estimator import CPSPAN
from mvcore.data import MultiViewData
from mvcore.data.hiding import hide_views
from mvcore.lessons.scenes import ring, two_sensors

WEIGHTS = (0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_GROUPS = 3
_SETTINGS: dict[str, Any] = {
    "latent_dim": 2,
    "hidden_sizes": (32, 32),
    "batch_size": 60,
    "pretrain_epochs": 10,
    "align_epochs": 30,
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
    def spread(self) -> float:
        """The mean distance from an embedding to its view's nearest prototype."""
        distances = np.linalg.norm(self.embeddings[:, :, None] - self.prototypes[:, None], axis=3)
        return float(distances.min(axis=2)[self.observed.T].mean())


@functools.cache
def alignment(alpha: float, beta: float, seed: int = 3) -> Alignment:
    data, checkpoints = _scene(seed)
    model = CPSPAN(_GROUPS, alpha=alpha, beta=beta, random_state=seed, **_SETTINGS)
    model.fit(data, checkpoints=checkpoints)
    labels = np.asarray(data.labels)
    return Alignment(
        model.view_embeddings_, data.observed, labels, model.prototypes_, model.prototype_gap_
    )


@functools.cache
def _scene(seed: int) -> tuple[MultiViewData, dict[str, Any]]:
    """The data, and the store through which all weights share one pre-training."""
    data = two_sensors(ring(_GROUPS, 3), 60, 0.2, seed)[1]
    return hide_views(data, 0.6, random_state=seed), {}
