"""t-SNE, UMAP and PCA layouts that stay steady from frame to frame."""

import threading
from collections.abc import Iterable

import numpy as np
from scipy import linalg

from mvcore.errors import InputError, check_choice
from mvcore.numerics.pca import principal_axes

METHODS = {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA", "none": "No projection"}

MOST_POINTS = 1_500
"""How many points a picture draws. More would slow it down and show nothing new."""

# Neighbours are found by brute force.
_LIMIT = 4_095
# Fewer distinct points than this have no neighbourhoods to speak of, and get PCA.
_FEWEST = 8
_PERPLEXITY = 20
# A move of this share of the points' spread frees a layout entirely.
_BIG_MOVE = 0.1
# Two threads inside UMAP at once abort the process under numba's default threading layer.
_UMAP_LOCK = threading.Lock()


def drawn_rows(n_samples: int, most: int = MOST_POINTS, first: Iterable[int] = ()) -> np.ndarray:
    """All rows, or a fixed random choice of ``most`` of them, in rising order.

    The rows ``first`` are chosen before any other, and a smaller choice lies within a larger one.
    """
    turns = drawing_turns(n_samples)
    turns[np.fromiter(first, int)] -= n_samples
    return np.sort(turns.argsort()[:most])


def drawing_turns(n_samples: int) -> np.ndarray:
    """Each row's place in the order in which all pictures choose their samples."""
    return np.random.default_rng(0).permutation(n_samples)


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
            raw = self._by_neighbours(points, before, reach, _freedom(earlier, points))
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
        axes = _plane_axes(points)
        return axes if before is None else axes @ _best_rotation(points @ axes, before)

    def _by_neighbours(
        self, points: np.ndarray, before: np.ndarray | None, reach: float, freedom: float
    ) -> np.ndarray:
        if len(points) > _LIMIT:
            raise InputError(f"A steady layout takes up to {_LIMIT:,} points, not {len(points):,}.")
        if before is not None and freedom == 0:
            return before
        points = points / points.std()
        start = before
        if start is None:
            start = points @ _plane_axes(points)
            # The jitter parts duplicates, and spreads points that lie on a line.
            jitter = np.random.default_rng(self._seed).normal(scale=0.01, size=start.shape)
            start = start / start.std() + jitter
        if self.method == "tsne":
            raw = _tsne(points, start, reach, None if before is None else freedom)
        else:
            raw = _umap(points, start, reach, None if before is None else freedom, self._seed)
        raw = raw - raw.mean(axis=0)
        return raw @ _best_rotation(raw, start)


def _plane_axes(points: np.ndarray) -> np.ndarray:
    """The first two principal axes; zeros stand in for those without variance."""
    axes = principal_axes(points, 2)
    return np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))


def _freedom(earlier: np.ndarray, points: np.ndarray) -> float:
    """How freely a layout may change, from 0 to 1: hardly at all when the points hardly moved."""
    if earlier.shape != points.shape:
        return 1.0
    turned = (
        earlier @ _best_rotation(earlier, points) if points.shape[1] <= len(points) else earlier
    )
    moved = float(np.linalg.norm(points - turned) / np.linalg.norm(points))
    return 0.0 if moved < 1e-6 else min(1.0, moved / _BIG_MOVE)


def _best_rotation(moved: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The rotation or mirroring that brings a layout closest to an earlier one."""
    return linalg.orthogonal_procrustes(moved, reference)[0]


def _neighbours(
    queries: np.ndarray, points: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances of each query's nearest points. A point is not its own neighbour."""
    # It needs torch, which the linear layouts of the first picture do without.
    from mvcore.numerics.neighbors import nearest

    # With these two more columns, a dot product is minus half the squared distance.
    halves = [-np.square(x).sum(axis=1) / 2 for x in (queries, points)]
    indices, products = nearest(
        np.column_stack([queries, halves[0], np.ones(len(queries))]),
        np.column_stack([points, np.ones(len(points)), halves[1]]),
        count,
        exclude_self=queries is points,
    )
    return indices, np.sqrt((-2 * products).clip(0), dtype=np.float64)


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


def _tsne(points: np.ndarray, start: np.ndarray, reach: float, freedom: float | None) -> np.ndarray:
    from openTSNE import TSNEEmbedding, affinity

    perplexity = min(_PERPLEXITY, reach, (len(points) - 1) / 3)
    indices, distances = _neighbours(points, points, int(3 * perplexity))
    joint = affinity.joint_probabilities_nn(indices, distances, [perplexity])
    layout = TSNEEmbedding(start, affinity.PrecomputedAffinities(joint), theta=0.8)
    # Without exaggeration while the points move, islands that have become one would stay apart.
    for iterations, exaggeration in (
        ((60, 4), (90, 1.2)) if freedom is None else ((20, 1.3 + 1.7 * freedom), (25, 1.3))
    ):
        rate = len(points) / exaggeration * (1 if freedom is None else freedom)
        layout.optimize(iterations, exaggeration=exaggeration, learning_rate=rate, inplace=True)
    return np.array(layout)


def _umap(
    points: np.ndarray, start: np.ndarray, reach: float, freedom: float | None, seed: int
) -> np.ndarray:
    count = min(15, int(2 * reach), len(points) - 1)
    indices, distances = _neighbours(points, points, count - 1)
    rng = np.random.RandomState(seed)
    with _UMAP_LOCK:
        # UMAP's own two steps: its estimator rescales a start, and warns of given neighbours.
        from umap.layouts import optimize_layout_euclidean
        from umap.umap_ import find_ab_params, fuzzy_simplicial_set

        graph = fuzzy_simplicial_set(
            points,
            count,
            rng,
            "euclidean",
            # It expects each point to be its own first neighbour.
            knn_indices=np.column_stack([np.arange(len(points)), indices]).astype(np.int32),
            knn_dists=np.pad(distances, ((0, 0), (1, 0))).astype(np.float32),
        )[0].tocoo()
        positions = (start * (3 if freedom is None else 1)).astype(np.float32, order="C")
        a, b = find_ab_params(spread=1.0, min_dist=0.4)
        optimize_layout_euclidean(
            positions,
            positions,
            graph.row,
            graph.col,
            200 if freedom is None else 40,
            len(points),
            graph.data.max() / graph.data.astype(np.float64),
            a,
            b,
            rng.randint(2**31 - 1, size=3).astype(np.int64),
            initial_alpha=1.0 if freedom is None else 0.4 * freedom,
            move_other=True,
            optimizer="compatibility",
        )
    return positions.astype(np.float64)
