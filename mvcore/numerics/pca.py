"""Principal components of a dense or sparse matrix, tall or wide."""

import numpy as np

from mvcore.numerics.algebra import NUMPY, Algebra
from mvcore.numerics.arrays import View

# Up to this many rows or columns, an exact decomposition is the quicker one.
_EXACT_LIMIT = 500
# The randomised range finder of Halko, Martinsson and Tropp (2011).
_SPARE_COLUMNS = 16
_POWER_STEPS = 4
# A direction with less than this share of the first one's variance holds only rounding error.
_ROUNDING = 1e-6


def principal_axes(
    x: View, n_components: int, rng: np.random.Generator | None = None, algebra: Algebra = NUMPY
) -> np.ndarray:
    """The leading principal axes of the float matrix ``x``, as columns, in its precision.

    Axes without variance are left out, so there may be fewer than asked for, or none. Each axis
    has its largest entry positive. Without ``rng`` the result is the same at every call.
    """
    (n_rows, width), product = x.shape, algebra.product
    mean = np.asarray(x.mean(axis=0), dtype=x.dtype)
    if isinstance(x, np.ndarray):
        x, mean = x - mean, np.zeros_like(mean)
    # A sparse matrix is centred only in its products, and so stays sparse.
    if width <= min(n_rows, _EXACT_LIMIT):
        axes = _leading(product(x.T, x) - n_rows * np.outer(mean, mean), n_components, algebra)[1]
    else:
        basis = _score_basis(x, n_components, rng or np.random.default_rng(0), algebra)
        loadings = product(x.T, _centred(basis))
        energy, rotation = _leading(product(loadings.T, loadings), n_components, algebra)
        axes = product(loadings, rotation / np.sqrt(energy))
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


def _score_basis(x: View, count: int, rng: np.random.Generator, algebra: Algebra) -> np.ndarray:
    """Orthonormal columns that span the scores of the first ``count`` components."""
    product = algebra.product
    if x.shape[0] <= _EXACT_LIMIT:
        return _leading(_centred(_centred(product(x, x.T)).T), count, algebra)[1]
    shape = (x.shape[0], min(count + _SPARE_COLUMNS, x.shape[1]))
    basis = rng.standard_normal(shape).astype(x.dtype)
    for _ in range(_POWER_STEPS):
        basis = algebra.linalg("qr", _centred(product(x, product(x.T, _centred(basis)))))[0]
    return basis


def _leading(symmetric: np.ndarray, count: int, algebra: Algebra) -> tuple[np.ndarray, np.ndarray]:
    factors = algebra.linalg("eigh", symmetric.astype(np.float64))
    values, vectors = (part[..., ::-1][..., :count].astype(symmetric.dtype) for part in factors)
    real = values > _ROUNDING * values.max(initial=0)
    return values[real], vectors[:, real]


def _centred(block: np.ndarray) -> np.ndarray:
    return block - block.mean(axis=0)
