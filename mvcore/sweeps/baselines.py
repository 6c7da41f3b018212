"""Simple ways to cluster incomplete views, to measure CPSPAN against on the same masks.

All start from the preprocessed features that CPSPAN gets, so a difference is due to the method.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.arrays import make_rng, row_chunks

# Only landmarks give values, form graphs and set centres, so time is linear in the samples.
_LANDMARKS = 4_000
_DONORS = 5
_NEIGHBORS = 10


@dataclass(frozen=True)
class _Problem:
    """Centred views, zero where missing, with their rows shuffled."""

    views: list[np.ndarray]
    observed: np.ndarray
    k: int
    rng: np.random.Generator


def _kmeans(points: np.ndarray, problem: _Problem) -> np.ndarray:
    from sklearn.metrics import pairwise_distances_argmin

    from mvcore.numerics.kmeans import kmeans

    some = points[: max(_LANDMARKS, 20 * problem.k)]
    return pairwise_distances_argmin(points, kmeans(some, problem.k, problem.rng, n_init=10)[1])


def _single_views(problem: _Problem) -> list[np.ndarray]:
    return [_kmeans(view, problem) for view in problem.views]


def _mean_fill(problem: _Problem) -> list[np.ndarray]:
    return [_kmeans(np.hstack(problem.views), problem)]


def _filled_from_neighbors(problem: _Problem, landmarks: np.ndarray) -> np.ndarray:
    """As scikit-learn's KNNImputer does, but a view at a time: distances use the shared views."""
    observed, points = problem.observed, np.hstack(problem.views)
    filled = [view.copy() for view in problem.views]
    squares = np.column_stack([np.einsum("ij,ij->i", view, view) for view in problem.views])
    present = observed.astype(np.float32)
    widths = np.array([view.shape[1] for view in filled], dtype=np.float32)
    incomplete = np.flatnonzero(~observed.all(axis=1))
    for chunk in row_chunks(len(incomplete), len(landmarks)):
        rows = incomplete[chunk]
        distances = squares[rows] @ present[landmarks].T + present[rows] @ squares[landmarks].T
        distances -= 2 * points[rows] @ points[landmarks].T
        shared = (present[rows] * widths) @ present[landmarks].T
        distances = np.where(shared > 0, distances / shared.clip(1), np.inf)
        for view, seen in zip(filled, observed.T, strict=True):
            takers, givers = ~seen[rows], seen[landmarks]
            n_donors = min(_DONORS, givers.sum())
            nearest = distances[takers][:, givers].argpartition(n_donors - 1)[:, :n_donors]
            view[rows[takers]] = view[landmarks[givers][nearest]].mean(axis=1)
    return np.hstack(filled)


def _knn_fill(problem: _Problem) -> list[np.ndarray]:
    from sklearn.neighbors import kneighbors_graph

    from mvcore.numerics.graph import spectral_embedding
    from mvcore.numerics.neighbors import nearest, unit_rows

    landmarks = landmark_rows(np.arange(len(problem.observed)), problem.observed, _LANDMARKS)
    points = unit_rows(_filled_from_neighbors(problem, landmarks))
    graph = kneighbors_graph(points[landmarks], min(_NEIGHBORS, len(landmarks) - 1))
    vectors = spectral_embedding(sparse.csr_array(graph + graph.T), problem.k, problem.rng)[1]
    clusters = _kmeans(unit_rows(vectors), problem)
    if len(landmarks) < len(points):
        clusters = clusters[nearest(points, points[landmarks], 1)[0][:, 0]]
    return [clusters]


@dataclass(frozen=True)
class Baseline:
    title: str
    partitions: Callable[[_Problem], list[np.ndarray]]


BASELINES = {
    "best_single_view": Baseline("Best single view", _single_views),
    "mean_fill_kmeans": Baseline("Mean fill + k-means", _mean_fill),
    "knn_fill_spectral": Baseline("kNN fill + spectral", _knn_fill),
}


def baseline_partitions(name: str, data: MultiViewData, k: int, seed: int) -> list[np.ndarray]:
    """The clusters that a baseline finds: one array, or one a view for the best single view.

    Labels play no part. Whoever scores the partitions picks the best, as the paper does.
    """
    from mvcore.data.preprocess import Preprocessor

    data.require_linked_views()
    rng = make_rng(seed)
    rows, position = distinct_rows(data, rng)
    if k > len(rows):
        raise InputError(f"Cannot make {k:,} clusters of {len(rows):,} distinct samples.")
    shuffled = data.subset(rows)
    views = Preprocessor().fit(shuffled, rng).transform(shuffled)
    problem = _Problem(views, shuffled.observed, k, rng)
    return [clusters[position] for clusters in BASELINES[name].partitions(problem)]
