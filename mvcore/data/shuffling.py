"""A shuffle of the samples that does not depend on their order."""

import numpy as np
import pandas as pd
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.numerics.arrays import View, row_chunks

# Values this many times their range from zero keep only four digits of it in single precision.
_LARGE_OFFSET = 1_000


def distinct_rows(data: MultiViewData, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle the distinct samples by a seeded hash of their content.

    Returns ``rows`` and ``position`` such that sample i equals sample ``rows[position[i]]``. A fit
    that works in this order gives the same clusters however its input was sorted, so files sorted
    by class cannot leak their labels through ties. Any prefix of ``rows`` is a fair sample.
    """
    keys = np.zeros(data.n_samples, dtype=np.uint64)
    for view, seen in zip(data.views, data.observed.T, strict=True):
        weights = rng.integers(2**64, size=view.shape[1] + 1, dtype=np.uint64) | np.uint64(1)
        keys += (_weighted_bits(view, weights[1:]) + weights[0]) * seen
    _, rows, position = np.unique(pd.util.hash_array(keys), return_index=True, return_inverse=True)
    return rows, position


def landmark_rows(rows: np.ndarray, observed: np.ndarray, most: int) -> np.ndarray:
    """The first ``most`` of ``rows``, making room for views that few samples have or share."""
    if len(rows) <= most:
        return rows
    seen = observed[rows]
    pairs = np.transpose(np.triu_indices(seen.shape[1]))
    reserved = np.zeros(len(rows), dtype=bool)
    for i, j in pairs:
        reserved[np.flatnonzero(seen[:, i] & seen[:, j])[: max(1, most // (10 * len(pairs)))]] = (
            True
        )
    return rows[np.sort(np.argsort(~reserved, kind="stable")[:most])]


def _weighted_bits(view: View, weights: np.ndarray) -> np.ndarray:
    if isinstance(view, np.ndarray):
        # In single precision, timestamps that are seconds apart would all look the same.
        low, high = np.fmin.reduce(view), np.fmax.reduce(view)
        offset = np.where((abs(low) / _LARGE_OFFSET > high - low) & (high > low), low, 0)
        chunks = row_chunks(*view.shape)
        return np.concatenate([_bits(view[rows] - offset) @ weights for rows in chunks])
    return sparse.csr_array((_bits(view.data), view.indices, view.indptr), view.shape) @ weights


def _bits(values: np.ndarray) -> np.ndarray:
    """Single-precision bit patterns: blind to how a parser rounds the last digit of a double."""
    with np.errstate(over="ignore"):
        return (values.astype(np.float32) + np.float32(0)).view(np.uint32).astype(np.uint64)
