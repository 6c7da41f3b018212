"""Log TF-IDF, for views that are mostly zeros."""

import numpy as np
from scipy import sparse

from mvcore.numerics.arrays import View

# A view with at least this share of zeros holds words, rare events or shallow counts.
_MOSTLY_ZERO = 0.8
# Beyond this many columns it is taken for words even if all its values are 0 or 1.
_VOCABULARY = 1_000


def as_sparse(x: View) -> sparse.csr_array:
    """Several times as fast as SciPy's own conversion."""
    if not isinstance(x, np.ndarray):
        return x
    cells = np.flatnonzero(x != 0)
    starts = np.searchsorted(cells, np.arange(len(x) + 1) * x.shape[1])
    return sparse.csr_array((x.ravel()[cells], cells % x.shape[1], starts), shape=x.shape)


def is_mostly_zero(x: View) -> bool:
    """Mostly zeros, and not merely because of yes/no columns, whose rare answers are noise."""
    n_rows, width = x.shape
    most = (1 - _MOSTLY_ZERO) * n_rows
    if isinstance(x, np.ndarray) and np.count_nonzero((x > 0) | (x < 0)) > most * width:
        return False
    x = as_sparse(x)
    filled = _count_columns(x, abs(x.data) > 0)
    if filled.mean() > most or filled.max() < 2:
        return False
    measured = _count_columns(x, x.data == 1) < filled
    return width > _VOCABULARY or bool(measured.any() and filled[measured].mean() <= most)


def _count_columns(x: sparse.csr_array, chosen: np.ndarray) -> np.ndarray:
    return np.bincount(x.indices[chosen], minlength=x.shape[1])


def inverse_frequencies(x: sparse.csr_array) -> np.ndarray:
    filled = _count_columns(x, abs(x.data) > 0)
    # A word that one document alone uses says nothing about which documents belong together.
    return (np.log((x.shape[0] + 1) / np.maximum(filled, 1)) * (filled > 1)).astype(np.float32)


def tf_idf(x: View, idf: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Unit rows of weighted log counts, and their lengths before that."""
    counts = as_sparse(x)
    logs = np.copysign(np.log1p(abs(counts.data)), counts.data)
    weights = (logs * idf[counts.indices]).astype(np.float32)
    row = np.repeat(np.arange(x.shape[0]), np.diff(counts.indptr))
    lengths = np.sqrt(np.bincount(row, np.nan_to_num(weights) ** 2, x.shape[0]))
    weights /= lengths.clip(min=1e-12)[row]
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=x.shape), lengths
