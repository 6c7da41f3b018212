"""Scaling and reduction of each view, fitted on observed rows only."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.numerics.arrays import View, dense, row_chunks
from mvcore.numerics.pca import principal_axes

_MOSTLY_ZERO = 0.8
_MAX_Z = 8
MAX_UNREDUCED_CELLS = 1_000_000_000


@dataclass
class ViewMap:
    """The steps that turn one raw view into features. A step that is None is skipped."""

    idf: np.ndarray | None = None  # counts: a weight a column
    root: np.ndarray | None = None  # skewed values: the columns whose square root is taken
    offset: np.ndarray | None = None
    gain: np.ndarray | None = None
    fill: np.ndarray | None = None  # the scaled value that stands in for a NaN cell, if not 0
    axes: np.ndarray | None = None  # principal axes, as columns
    centre: np.ndarray | None = None  # the mean, along those axes

    def scale(self, x: View) -> View:
        if self.idf is not None:
            return _log_tf_idf(x, self.idf)
        z = dense(x)
        if self.root is not None:
            z = np.sqrt(z.clip(min=0), out=z.copy(), where=self.root)
        z = ((z - self.offset) * self.gain).clip(-_MAX_Z, _MAX_Z).astype(np.float32, copy=False)
        return np.where(np.isnan(z), np.float32(0) if self.fill is None else self.fill, z)

    def __call__(self, x: View) -> np.ndarray:
        z = self.scale(x)
        return dense(z) if self.axes is None else z @ self.axes - self.centre


class Preprocessor:
    """Scale each view and reduce it to its leading principal components.

    With ``scaling="auto"``, a view of counts (mostly zeros) gets log TF-IDF and unit rows and
    stays sparse; any other view gets z-scores, after square roots if these make it less skewed.
    ``"minmax"`` maps each column to [0, 1]. A NaN cell takes its column's mean, and a constant or
    empty column counts for nothing. ``n_components=None`` keeps every column.
    """

    def __init__(self, scaling: str = "auto", n_components: int | None = 64) -> None:
        self.scaling = scaling
        self.n_components = n_components
        self.maps: list[ViewMap] = []

    def fit(self, data: MultiViewData, rng: np.random.Generator) -> Preprocessor:
        self.maps = []
        for view, seen, name in zip(data.views, data.observed.T, data.view_names, strict=True):
            if self.n_components is None and np.prod(view.shape) > MAX_UNREDUCED_CELLS:
                raise InputError(
                    f"View {name!r} has over {MAX_UNREDUCED_CELLS:,} cells, too many to train on "
                    "unreduced. Set n_components."
                )
            x = view[seen]
            view_map = _fit_minmax(x) if self.scaling == "minmax" else _fit_auto(x)
            if self.n_components is not None:
                view_map.axes, view_map.centre = _fit_pca(view_map.scale(x), self.n_components, rng)
            self.maps.append(view_map)
        return self

    def transform(self, data: MultiViewData, rows: np.ndarray | None = None) -> list[np.ndarray]:
        """A float32 matrix a view for ``rows`` (default: all), zero where the view is missing."""
        rows = np.arange(data.n_samples) if rows is None else rows
        features = []
        for view, seen, view_map in zip(data.views, data.observed[rows].T, self.maps, strict=True):
            width = view.shape[1] if view_map.axes is None else view_map.axes.shape[1]
            result = np.zeros((len(rows), width), dtype=np.float32)
            places = np.flatnonzero(seen)
            stays_sparse = view_map.idf is not None and sparse.issparse(view)
            for chunk in row_chunks(len(places), width if stays_sparse else view.shape[1]):
                result[places[chunk]] = view_map(view[rows[places[chunk]]])
            features.append(result)
        return features

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            f"view_{v}_{step}": array
            for v, view_map in enumerate(self.maps)
            for step, array in vars(view_map).items()
            if array is not None
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], n_views: int) -> Preprocessor:
        restored = cls()
        restored.maps = [
            ViewMap(*(arrays.get(f"view_{v}_{step.name}") for step in fields(ViewMap)))
            for v in range(n_views)
        ]
        return restored


def _fit_auto(x: View) -> ViewMap:
    filled = np.asarray((x != 0).sum(axis=0)) - _count_nan(x)
    if _holds_counts(x, filled):
        # A word that one document alone uses says nothing about which documents belong together.
        idf = np.log((x.shape[0] + 1) / np.maximum(filled, 1)) * (filled > 1)
        return ViewMap(idf=idf.astype(np.float32))
    x = dense(x)
    low, high = np.fmin.reduce(x), np.fmax.reduce(x)
    two_valued = ((x == low) | (x == high) | np.isnan(x)).all(axis=0)
    mean, deviation, skew = _moments(x)
    root = None
    if (eligible := (low >= 0) & ~two_valued).any():
        rooted = _moments(np.sqrt(x[:, eligible]))
        if np.abs(rooted[2]).sum() < np.abs(skew[eligible]).sum():
            root = eligible
            mean[root], deviation[root] = rooted[:2]
    # A z-score would make a rare category outweigh every measurement.
    spread = np.where(two_valued, (high - low) / 2, deviation)
    return ViewMap(root=root, offset=mean, gain=_inverse(spread))


def _fit_minmax(x: View) -> ViewMap:
    x = dense(x)
    low = np.nan_to_num(np.fmin.reduce(x))
    gain = _inverse(np.fmax.reduce(x) - low)
    return ViewMap(offset=low, gain=gain, fill=((_moments(x)[0] - low) * gain).astype(np.float32))


def _holds_counts(x: View, filled: np.ndarray) -> bool:
    """Mostly zeros, and not merely because a few measurements stand beside one-hot columns."""
    n_rows, width = x.shape
    if filled.mean() > (1 - _MOSTLY_ZERO) * n_rows or filled.max() < 2:
        return False
    if width > 1_000:
        return True
    measured = np.asarray((x == 1).sum(axis=0)) < filled
    return not measured.any() or bool(filled[measured].mean() <= (1 - _MOSTLY_ZERO) * n_rows)


def _log_tf_idf(x: View, idf: np.ndarray) -> sparse.csr_array:
    counts = sparse.csr_array(x)
    values = np.nan_to_num(counts.data)
    weights = (np.sign(values) * np.log1p(np.abs(values)) * idf[counts.indices]).astype(np.float32)
    row = np.repeat(np.arange(x.shape[0]), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(row, weights**2, x.shape[0])).clip(min=1e-12)[row]
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=x.shape)


def _moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, standard deviation and skewness, leaving NaN cells out."""
    gaps = np.isnan(x)
    counts = np.maximum(len(x) - gaps.sum(axis=0), 1)
    # Dividing by the largest size first keeps the powers of huge or tiny units finite.
    size = np.nan_to_num(np.fmax.reduce(np.abs(x))).clip(min=np.finfo(x.dtype).tiny)
    z = x / size
    z[gaps] = 0
    mean = (z.sum(axis=0, dtype=np.float64) / counts).astype(x.dtype)
    z -= mean
    z[gaps] = 0
    squares = z * z
    deviation = np.sqrt(squares.sum(axis=0) / counts).astype(x.dtype)
    skew = np.einsum("ij,ij->j", squares, z) / counts / deviation.clip(min=1e-10) ** 3
    return mean * size, deviation * size, skew


def _fit_pca(z: View, n_components: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Principal axes and the mean along them. Centring is implicit, so sparse stays sparse."""
    axes = principal_axes(z, n_components, rng)
    axes = axes if axes.size else np.zeros((z.shape[1], 1), dtype=np.float32)
    return axes, np.asarray(z.mean(axis=0), dtype=np.float32) @ axes


def _count_nan(x: View) -> np.ndarray:
    if isinstance(x, np.ndarray):
        return np.isnan(x).sum(axis=0)
    return np.bincount(x.indices[np.isnan(x.data)], minlength=x.shape[1])


def _inverse(spread: np.ndarray) -> np.ndarray:
    return np.divide(
        1, spread, out=np.zeros_like(spread), where=spread > np.finfo(spread.dtype).tiny
    )
