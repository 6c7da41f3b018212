"""Do the same clusters come back when some of the samples are left out?

The consensus matrix follows Monti et al. (2003), and the Jaccard scores Hennig (2007).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mvcore.assessment.refits import Refitter, Work
from mvcore.data import MultiViewData
from mvcore.data.shuffling import landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.scores import match_clusters

STABLE = 0.75
_FOLDS = 5
_MOST_SAMPLES = 2_000
# Up to this size refits are cheap, and chance moves their results most.
_SMALL = 500
# Beyond both of these, three fifths of the samples show as much as four, and sooner.
_LARGE, _LARGE_CLUSTER = 1_250, 50


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    clusters: pd.DataFrame
    """A row a cluster: its ``samples``, and its mean ``jaccard`` with its best match in a refit."""
    samples: pd.DataFrame
    """A row a sample: ``agreement`` is the share of refits that keep it in its cluster."""
    rows: np.ndarray
    """The samples that took part: all distinct ones, or a fair 2,000."""
    refits: np.ndarray
    """Refits x ``rows``: the cluster of each sample, or -1 where it was left out."""
    method: str

    def consensus(self, places: Any = slice(None)) -> np.ndarray:
        """For each two of ``rows[places]``, the share of their refits that put them together."""
        refits = self.refits[:, places]
        taken = (refits >= 0).astype(np.float32)
        together = np.zeros((refits.shape[1],) * 2, dtype=np.float32)
        for labels in refits:
            together += (labels[:, None] == labels) & (labels >= 0)
        both = taken.T @ taken
        return together / np.where(both > 0, both, np.nan)

    @property
    def statement(self) -> str:
        jaccard = self.clusters["jaccard"]
        return (
            f"{(jaccard >= STABLE).sum()} of {len(jaccard)} clusters are stable (Jaccard of "
            f"{STABLE} or more; mean {jaccard.mean():.2f}) in {len(self.refits)} subsamples, each "
            f"{(self.refits >= 0).mean():.0%} of {len(self.rows):,} samples and {self.method}."
        )

    def __repr__(self) -> str:
        return f"Stability({self.statement!r})"


def measure_stability(model: Any, data: MultiViewData, rng: np.random.Generator) -> Work[Stability]:
    refit = Refitter(model, data, rng)
    rows = refit.pool(_MOST_SAMPLES)
    numbers, own, sizes = np.unique(refit.labels, return_inverse=True, return_counts=True)
    fold = max(1, len(rows) // _FOLDS)
    kept = len(rows) - fold * (2 if len(rows) > max(_LARGE, _LARGE_CLUSTER * len(numbers)) else 1)
    if kept <= len(numbers):
        raise InputError(
            f"{len(rows)} distinct samples are too few to subsample for {len(numbers)} clusters."
        )
    refits = np.full((_FOLDS * (4 if len(rows) <= _SMALL else 2), len(rows)), -1)
    # Samples sit out in turn, except for the few that may be all that links two views.
    orders = [rng.permutation(len(rows)) for _ in refits[::_FOLDS]]
    for r, labels in enumerate(refits):
        order = np.roll(orders[r // _FOLDS], r * fold)
        taken = landmark_rows(order, data.observed[rows], kept)
        found = np.unique(refit(data.subset(rows[taken])), return_inverse=True)[1]
        labels[taken] = match_clusters(own[rows[taken]], found)
        yield (r + 1) / len(refits)

    agreement = np.full(data.n_samples, np.nan)
    agreement[rows] = (refits == own[rows]).sum(axis=0) / (refits >= 0).sum(axis=0)
    jaccard = pd.DataFrame([_jaccard(own[rows], labels, len(numbers)) for labels in refits]).mean()
    samples = {"sample_id": data.sample_ids, "cluster": refit.labels}
    return Stability(
        pd.DataFrame({"cluster": numbers, "samples": sizes, "jaccard": jaccard}),
        pd.DataFrame(samples | {"agreement": agreement[refit.twins]}),
        rows,
        refits,
        refit.method,
    )


def _jaccard(own: np.ndarray, refit: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each cluster's overlap with the most similar one of a refit; NaN if it was not drawn."""
    overlap = np.zeros((n_clusters, refit.max() + 1))
    np.add.at(overlap, (own[refit >= 0], refit[refit >= 0]), 1)
    sizes = overlap.sum(axis=1)
    union = np.add.outer(sizes, overlap.sum(axis=0)) - overlap
    return np.where(sizes > 0, (overlap / union.clip(min=1)).max(axis=1), np.nan)
