"""t-SNE, UMAP and PCA layouts that stay steady from frame to frame."""

import threading
import warnings
from typing import Any

import numpy as np
from scipy import linalg, sparse

from mvcore.errors import InputError, check_choice
from mvcore.numerics.arrays import View, row_chunks

METHODS = {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA", "none": "No projection"}

MOST_POINTS = 1_500
"""How many points a picture draws. More would slow it down and show nothing new."""

# Neighbours are found by brute force, and UMAP compiles another code path from here on.
_LIMIT = 4_095
# Fewer distinct points than this have no neighbourhoods to speak of, and get PCA.
_FEWEST = 8
_PERPLEXITY = 20
# A move of this share of the points' spread frees a layout entirely.
_BIG_MOVE = 0.1
# Two threads inside UMAP at once abort the process under numba's default threading layer.
_UMAP_LOCK = threading.Lock()


def drawn_rows(n_samples: int, most: int = MOST_POINTS) -> np.ndarray:
    """All rows, or a fixed random choice of ``most`` of them, in rising order."""
    if n_samples <= most:
        return np.arange(n_samples)
    return np.sort(np.random.default_rng(0).choice(n_samples, most, replace=False))


def project(points: np.ndarray, method: str = "tsne", seed: int = 0) -> np.ndarray:
    """Lay points out in the square from -1 to 1.

    Of many points, a sample is laid out and the others are placed among their neighbours in it.
    """
    layout = SteadyLayout(method, seed)
    if len(points) <= _LIMIT or method in ("pca", "none"):
        return layout.update(points)
    rows = drawn_rows(len(points), _LIMIT)
    fitted = layout.update(points[rows])
    positions = layout.place(points)
    positions[rows] = fitted
    return positions


class SteadyLayout:
    """Lays out the same points again and again as they move, each time from where they were."""

    def __init__(self, method: str = "tsne", seed: int = 0) -> None:
        self.method = check_choice("The projection", method, METHODS)
        self._seed = seed
        self._points = np.empty((0, 0))
        self._raw: np.ndarray | None = None  # the last layout, in the method's own units
        self._axes: np.ndarray | None = None  # set when that layout is linear

    def update(self, points: np.ndarray, n_clusters: int = 1) -> np.ndarray:
        """Positions (n x 2, from -1 to 1) of the points as they are now.

        Neighbourhoods are kept smaller than ``n_clusters`` even clusters, which would blur.
        """
        points = np.asarray(points, dtype=np.float64)
        if points.ndim != 2 or not points.size or not np.isfinite(points).all():
            raise InputError("Only a table of finite numbers can be drawn.")
        self._mean = points.mean(axis=0)
        earlier, self._points = self._points, points - self._mean
        points = self._points
        before = self._raw if len(earlier) == len(points) else None
        if self.method in ("tsne", "umap") and len(np.unique(points, axis=0)) >= _FEWEST:
            self._axes = None
            reach = max(4, len(points) / n_clusters / 3)
            raw = self._by_neighbours(points, before, reach, _stir(earlier, points))
        else:
            self._axes = self._linear_axes(points, before)
            raw = points @ self._axes
        self._raw = raw
        if self._axes is None:
            # How far an island strays means nothing here, so it may not crowd the rest together.
            raw = np.tanh(raw / (2.5 * raw.std()))
        self._middle = (raw.max(axis=0) + raw.min(axis=0)) / 2
        self._reach = np.abs(raw - self._middle).max() or 1.0
        self._positions = self._to_square(raw)
        return self._positions.copy()

    def place(
        self, others: np.ndarray, among: np.ndarray | None = None, n_neighbors: int = 12
    ) -> np.ndarray:
        """Where other points, such as prototypes, fall in the last layout. NaN stays NaN.

        Unless the layout is linear, they join their nearest points within the mask ``among``.
        """
        if self._raw is None:
            raise RuntimeError("Call update() before place().")
        others = np.asarray(others, dtype=np.float64) - self._mean
        if self._axes is not None:
            return self._to_square(others @ self._axes)
        known = np.isfinite(others).all(axis=1)
        positions = np.full((len(others), 2), np.nan, dtype=np.float32)
        hosts = among if among is not None and among.any() else slice(None)
        indices, distances = _neighbours(others[known], self._points[hosts], n_neighbors)
        positions[known] = _middle_of(self._positions[hosts][indices], distances)
        return positions

    def _to_square(self, raw: np.ndarray) -> np.ndarray:
        return ((raw - self._middle) / self._reach).astype(np.float32)

    def _linear_axes(self, points: np.ndarray, before: np.ndarray | None) -> np.ndarray:
        if self.method == "none":
            if points.shape[1] > 2:
                raise InputError(f"{points.shape[1]} dimensions need a projection to be drawn.")
            return np.eye(points.shape[1], 2)
        axes = _principal_axes(points)
        return axes if before is None else axes @ _turn(points @ axes, before)

    def _by_neighbours(
        self, points: np.ndarray, before: np.ndarray | None, reach: float, stir: float
    ) -> np.ndarray:
        if len(points) > _LIMIT:
            raise InputError(f"A steady layout takes up to {_LIMIT:,} points, not {len(points):,}.")
        if before is not None and stir == 0:
            return before
        points = points / points.std()
        start = before
        if start is None:
            start = points @ _principal_axes(points)
            # The jitter parts duplicates, and spreads points that lie on a line.
            jitter = np.random.default_rng(self._seed).normal(scale=0.01, size=start.shape)
            start = start / start.std() + jitter
        if self.method == "tsne":
            raw = _tsne(points, start, reach, None if before is None else stir)
        else:
            raw = _umap(points, start, reach, None if before is None else stir, self._seed)
        raw = raw - raw.mean(axis=0)
        return raw @ _turn(raw, start)


def feature_plane(view: View, rows: np.ndarray) -> np.ndarray:
    """The first two principal components of some rows of a raw view, which may be very wide."""
    block = view[rows].astype(np.float64)
    if sparse.issparse(block):
        block.data = np.nan_to_num(block.data)
        block = block / max(np.abs(block.data).max(initial=0), 1e-300)
        gram = (block @ block.T).toarray()
        lengths = np.sqrt(np.maximum(gram.diagonal(), 1e-300))
        gram /= np.outer(lengths, lengths)
        gram -= gram.mean(axis=0) + gram.mean(axis=1)[:, None] - gram.mean()
    else:
        block = standardize(block)
        if block.shape[1] <= 2:
            return project(block, "none")
        if block.shape[1] <= len(block):
            return project(block, "pca")
        gram = block @ block.T
    values, vectors = _top_two(gram)
    return project(vectors * np.sqrt(values), "none")


def standardize(block: np.ndarray) -> np.ndarray:
    """Z-scores in which NaN cells and constant columns are zero."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        scores = (block - np.nanmean(block, axis=0)) / np.nanstd(block, axis=0)
    return np.nan_to_num(scores, posinf=0, neginf=0)


def _top_two(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two largest eigenvalues and their vectors, padded with zeros, with settled signs."""
    size = len(symmetric)
    values, vectors = linalg.eigh(symmetric, subset_by_index=(max(size - 2, 0), size - 1))
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    lacking = (0, 2 - len(values))
    return np.pad(values[::-1].clip(0), lacking), np.pad(vectors[:, ::-1], ((0, 0), lacking))


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    if centred.shape[1] <= len(centred):
        return _top_two(centred.T @ centred)[1]
    axes = centred.T @ _top_two(centred @ centred.T)[1]
    return axes / np.maximum(np.linalg.norm(axes, axis=0), 1e-300)


def _stir(earlier: np.ndarray, points: np.ndarray) -> float:
    """How freely a layout may change, from 0 to 1: hardly at all when the points hardly moved."""
    if earlier.shape != points.shape:
        return 1.0
    turned = earlier @ _turn(earlier, points) if points.shape[1] <= len(points) else earlier
    moved = float(np.linalg.norm(points - turned) / np.linalg.norm(points))
    return 0.0 if moved < 1e-6 else min(1.0, moved / _BIG_MOVE)


def _turn(moved: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The rotation or mirroring that brings a layout closest to an earlier one."""
    return linalg.orthogonal_procrustes(moved, reference)[0]


def _neighbours(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[Any, Any]:
    """Indices and distances of each query's nearest points, nearest first."""
    count, lengths = min(count, len(points)), np.square(points).sum(axis=1)
    indices, squares = np.empty((len(queries), count), int), np.empty((len(queries), count))
    for rows in row_chunks(len(queries), len(points)):
        block = lengths - 2 * queries[rows] @ points.T
        if queries is points:
            # Both libraries expect a point to be its own first neighbour, among duplicates too.
            np.fill_diagonal(block[:, rows], -np.inf)
        nearest = block.argpartition(count - 1, axis=1)[:, :count]
        order = np.take_along_axis(block, nearest, axis=1).argsort(axis=1)
        indices[rows] = np.take_along_axis(nearest, order, axis=1)
        squares[rows] = np.take_along_axis(block, indices[rows], axis=1)
    return indices, np.sqrt((squares + np.square(queries).sum(axis=1)[:, None]).clip(0))


def _middle_of(spots: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """A position for each point, from the spots (n x count x 2) of its nearest neighbours."""
    # The weights fade to nothing at the farthest neighbour, so a small move shows as a small move.
    weights = distances[:, -1:] - distances + 1e-12
    guess = np.median(spots, axis=1)
    for _ in range(3):
        # Neighbours on another island would drag a plain mean into the sea between the two.
        apart = np.square(spots - guess[:, None]).sum(axis=2) / 0.1**2
        pull = (weights / (1 + apart))[..., None]
        guess = (pull * spots).sum(axis=1) / pull.sum(axis=1)
    return guess


def _tsne(points: np.ndarray, start: np.ndarray, reach: float, stir: float | None) -> np.ndarray:
    from openTSNE import TSNEEmbedding, affinity

    perplexity = min(_PERPLEXITY, reach, (len(points) - 1) / 3)
    indices, distances = _neighbours(points, points, int(3 * perplexity) + 1)
    joint = affinity.joint_probabilities_nn(indices[:, 1:], distances[:, 1:], [perplexity])
    layout = TSNEEmbedding(start, affinity.PrecomputedAffinities(joint), theta=0.8)
    # Without exaggeration while the points move, islands that have become one would stay apart.
    for iterations, exaggeration in (
        ((60, 4), (90, 1.2)) if stir is None else ((20, 1.3 + 1.7 * stir), (25, 1.3))
    ):
        rate = len(points) / exaggeration * (1 if stir is None else stir)
        layout.optimize(iterations, exaggeration=exaggeration, learning_rate=rate, inplace=True)
    return np.array(layout)


def _umap(
    points: np.ndarray, start: np.ndarray, reach: float, stir: float | None, seed: int
) -> np.ndarray:
    count = min(15, int(2 * reach), len(points) - 1)
    indices, distances = _neighbours(points, points, count)
    with _UMAP_LOCK:
        from umap import UMAP

        model = UMAP(
            n_neighbors=count,
            min_dist=0.4,
            init=start.astype(np.float32),
            n_epochs=200 if stir is None else 40,
            learning_rate=1.0 if stir is None else 0.4 * stir,
            precomputed_knn=(indices.astype(np.int32), distances.astype(np.float32)),
            random_state=seed,
            n_jobs=1,
            compatibility_layout=True,
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            # It warns that it cannot transform new points without a search index of its own.
            return model.fit_transform(points.astype(np.float32)).astype(np.float64)
