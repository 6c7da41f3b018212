"""Fill single missing cells from the rest of their row, by probabilistic PCA.

A column's mean would pull every sample that lacks it toward the middle, so that a batch which
lacks some columns would become a cluster. The model is that of Tipping and Bishop (1999).
"""

import numpy as np

from mvcore.numerics.arrays import row_chunks
from mvcore.numerics.pca import principal_axes

# Enough for the large differences between samples; the cost grows with the square of this.
_MOST_FACTORS = 12
_MOST_ROUNDS = 10
# Each round shrinks the error by the share of a column that is missing. They stop at this error.
_TOLERANCE = 0.02
# The noise keeps at least this share of the variance, so that a fill never extrapolates wildly.
_LEAST_NOISE = 0.05


def fit_loadings(z: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Loadings (width, factors) of the centred ``z``, with NaN cells, and the noise variance."""
    seen = (~np.isnan(z)).astype(np.float32)
    values = np.nan_to_num(z)
    axes = principal_axes(values, min(_MOST_FACTORS, z.shape[1] // 2, len(z) // 5), rng)
    variances = np.square(values @ axes).mean(axis=0)
    total = np.square(values).sum() / len(z)
    noise = max(total - variances.sum(), _LEAST_NOISE * total) / seen.mean(axis=0).sum() + 1e-12
    loadings, identity = axes * np.sqrt(variances), np.eye(axes.shape[1], dtype=np.float32)
    missing = 1 - seen.mean(axis=0)[seen.any(axis=0)].min(initial=1)
    for done in range(_MOST_ROUNDS):
        if missing ** (done + 1) < _TOLERANCE or not loadings.size:
            break
        scores, doubt = _posterior(values, seen, loadings, noise)
        moments = doubt + scores[:, :, None] * scores[:, None]
        by_column = np.tensordot(seen.T, moments, 1) + identity
        loadings = np.linalg.solve(by_column, (values.T @ scores)[..., None])[..., 0]
        # Taking in the scores' own covariance speeds EM up (Liu, Rubin and Wu, 1998).
        loadings = loadings @ np.linalg.cholesky(moments.mean(axis=0) + 1e-6 * identity)
    return loadings, np.asarray(noise)


def fill_cells(z: np.ndarray, loadings: np.ndarray, noise: np.ndarray) -> None:
    """Replace each NaN in ``z`` by its expected value, given the rest of its row."""
    incomplete = np.flatnonzero(np.isnan(z).any(axis=1))
    for chunk in row_chunks(len(incomplete), z.shape[1] + loadings.shape[1] ** 2):
        rows = z[incomplete[chunk]]
        gaps = np.isnan(rows)
        scores = _posterior(np.nan_to_num(rows), (~gaps).astype(np.float32), loadings, noise)[0]
        z[incomplete[chunk]] = np.where(gaps, scores @ loadings.T, rows)


def _posterior(
    values: np.ndarray, seen: np.ndarray, loadings: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of each row's factors, given the cells that it has."""
    precision = np.tensordot(seen, loadings[:, :, None] * loadings[:, None] / noise, 1)
    covariance = np.linalg.inv(precision + np.eye(loadings.shape[1], dtype=np.float32))
    return (covariance @ (values @ loadings / noise)[..., None])[..., 0], covariance
