"""Simple ways to cluster incomplete views, to measure CPSPAN against on the same masks.

All start from the preprocessed features that CPSPAN gets, so a difference is due to the method.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.arrays import make_rng

# Only landmarks give values, form graphs and set centres, so time is linear in the samples.
_LANDMARKS = 4_000
_NEIGHBORS = 10


@dataclass(frozen=True)
class _Problem:
    """Centred views, zero where missing, with their rows shuffled."""

    views: list[np.ndarray]
    observed: np.ndarray
    k: int
    rng: np.random.Generator


def _kmeans(points: np.ndarray, problem: _Problem) -> np.ndarray:
    from mvcore.numerics.kmeans import kmeans

    some = points[: max(_LANDMARKS, 20 * problem.k)]
    centres = kmeans(some, problem.k, problem.rng, n_init=10)[1]
    return (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)


def _single_views(problem: _Problem) -> list[np.ndarray]:
    return [_kmeans(view, problem) for view in problem.views]


def _mean_fill(problem: _Problem) -> list[np.ndarray]:
    return [_kmeans(np.hstack(problem.views), problem)]


def _knn_fill(problem: _Problem) -> list[np.ndarray]:
    from sklearn.neighbors import kneighbors_graph

    from mvcore.numerics.graph import spectral_embedding
    from mvcore.numerics.neighbors import nearest, unit_rows
    from mvcore.partition.fusion import fuse_views

    observed = problem.observed
    landmarks = landmark_rows(np.arange(len(observed)), observed, _LANDMARKS)
    points = fuse_views([view[landmarks] for view in problem.views], observed[landmarks])
    graph = kneighbors_graph(points, min(_NEIGHBORS, len(landmarks) - 1))
    vectors = spectral_embedding(sparse.csr_array(graph + graph.T), problem.k, problem.rng)[1]
    clusters = _kmeans(unit_rows(vectors), problem)
    if len(landmarks) < len(observed):
        unfilled = unit_rows(np.hstack(problem.views))
        clusters = clusters[nearest(unfilled, unfilled[landmarks], 1)[0][:, 0]]
    return [clusters]


def _on_features(
    cluster: Callable[[_Problem], list[np.ndarray]], data: MultiViewData, k: int, seed: int
) -> list[np.ndarray]:
    from mvcore.data.preprocess import Preprocessor

    data.require_linked_views()
    rng = make_rng(seed)
    rows, position = distinct_rows(data, rng)
    if k > len(rows):
        raise InputError(f"Cannot make {k:,} clusters of {len(rows):,} distinct samples.")
    shuffled = data.subset(rows)
    views = Preprocessor().fit(shuffled, rng).transform(shuffled)
    return [clusters[position] for clusters in cluster(_Problem(views, shuffled.observed, k, rng))]


def _starting_groups(data: MultiViewData, k: int, seed: int) -> list[np.ndarray]:
    from mvcore.cpspan.estimator import CPSPAN

    untrained = CPSPAN(k, pretrain_epochs=0, align_epochs=0, random_state=seed).fit(data)
    groups = untrained.groups_
    assert groups is not None
    # Large data has groups only for the samples that training would use.
    return [np.where(groups >= 0, groups, untrained.labels_)]


@dataclass(frozen=True)
class Baseline:
    title: str
    partitions: Callable[[MultiViewData, int, int], list[np.ndarray]]
    """From the data, k and a seed. Labels play no part."""
    needs_labels: bool = False
    """It gives a partition a view, and whoever scores them picks the best, as the paper does."""


BASELINES = {
    "starting_groups": Baseline("Starting groups", _starting_groups),
    "best_single_view": Baseline("Best single view", partial(_on_features, _single_views), True),
    "mean_fill_kmeans": Baseline("Mean fill + k-means", partial(_on_features, _mean_fill)),
    "knn_fill_spectral": Baseline("kNN fill + spectral", partial(_on_features, _knn_fill)),
}
