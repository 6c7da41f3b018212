"""How a missing view is imputed: the top and the bottom half of a digit are two views."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.data import MultiViewData
from mvcore.data.catalogue import load_sample
from mvcore.data.hiding import hide_views
from mvcore.runs.portrait import images

RANKS = (1, 5, 10, 20, 40, 80, 160)
DIGITS = (0, 2, 4, 6, 7)
_SAMPLES_A_DIGIT = 60
_DONORS = 5
_SETTINGS: dict[str, Any] = {
    "n_donors": _DONORS,
    "n_components": 16,
    "hidden_sizes": (48,),
    "batch_size": 100,
    "pretrain_epochs": 4,
    "align_epochs": 8,
    "device": "cpu",
}


@dataclass(frozen=True, eq=False)
class Imputation:
    images: np.ndarray  # (n, height, width), hidden halves included
    labels: np.ndarray
    rows: np.ndarray  # (m,) the samples that lack their bottom half
    donors: np.ndarray  # (m, n_donors)
    similarity: float
    """The mean cosine between an imputed embedding and that of the hidden half."""

    @property
    def same_digit(self) -> float:
        """The share of donors that show the digit of the sample they give to."""
        return float((self.labels[self.donors] == self.labels[self.rows, None]).mean())

    @property
    def examples(self) -> np.ndarray:
        """The first place in ``rows`` of each digit."""
        return np.unique(self.labels[self.rows], return_index=True)[1]


@functools.cache
def imputation(rank: int, seed: int = 0) -> Imputation:
    from mvcore.cpspan.estimator import CPSPAN
    from mvcore.numerics.neighbors import unit_rows

    pictures, full, shown, checkpoints = _scene(seed)
    model = CPSPAN.plain(len(DIGITS), donor_rank=rank, random_state=seed, **_SETTINGS)
    model.fit(shown, checkpoints=checkpoints)
    rows = np.flatnonzero(~shown.observed[:, 1])
    hidden = model.view_encoder(full.subset(rows))()[1]
    cosines = (unit_rows(hidden) * unit_rows(model.view_embeddings_[1, rows])).sum(axis=1)
    labels = np.asarray(full.labels)
    return Imputation(pictures, labels, rows, model.donors_[rows, 1], float(cosines.mean()))


@functools.cache
def _scene(seed: int) -> tuple[np.ndarray, MultiViewData, MultiViewData, dict[str, Any]]:
    """The pictures, the data before and after hiding, and the training that all ranks share."""
    labels, rng = np.asarray(load_sample("handwritten").labels), np.random.default_rng(seed)
    rows = np.concatenate(
        [rng.choice(np.flatnonzero(labels == d), _SAMPLES_A_DIGIT, replace=False) for d in DIGITS]
    )
    pictures = np.asarray(images("handwritten"))[rows]
    halves = [half.reshape(len(rows), -1) for half in np.split(pictures, 2, axis=1)]
    full = MultiViewData(halves, labels=labels[rows], view_names=["Top", "Bottom"])
    return pictures, full, hide_views(full, 0.4, random_state=seed), {}
