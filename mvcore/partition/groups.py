"""A good partition of incomplete views into k groups, found without training and without labels.

k-means on the leading components is the steadiest guess. The cut of a neighbour graph
challenges it, and wins if the views support it more. The views' votes then improve the winner.
"""

from functools import partial

import numpy as np
from scipy import sparse

from mvcore.numerics.graph import pivoted_partition, spectral_embedding, tapered_graph
from mvcore.numerics.kmeans import kmeans_from
from mvcore.numerics.neighbors import Device, nearest, unit_rows
from mvcore.partition.comparing import Candidate, slices
from mvcore.partition.metric import Metric, propose_metrics, restarted_kmeans, trial_partition
from mvcore.partition.mixture import ViewMixture
from mvcore.partition.voting import refine_partition

# A sample's neighbours number about as many as a cluster holds, within these limits.
_FEWEST_NEIGHBORS, _MOST_NEIGHBORS = 6, 32
# Among more clusters than this, one sliced cluster no longer shows in the count of cut edges.
_MOST_WITH_RARE = 8
# With this many samples the graph and k-means meet on equal terms. With a quarter as many the graph
# must lead by three standard errors, since it follows chance; with far more, it wins a near tie.
_SMALL_STUDY = 400
# The standard errors by which another metric must lead.
_CLEAR_LEAD = 2


def best_partition(
    views: list[np.ndarray],
    observed: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
    device: Device = "cpu",
    *,
    weights: np.ndarray | None = None,
    floors: list[np.ndarray] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """A group for each sample, and a weight for each view.

    ``views`` and ``floors`` are what a fitted ``Preprocessor`` gives: principal components, and its
    ``noise_floors``. ``weights`` multiply the say of each view.
    """
    if len(observed) == n_clusters:
        return np.arange(n_clusters), np.ones(len(views), dtype=np.float32)
    mixture = ViewMixture(views, observed, n_clusters, floors)
    leading, flattened, unmuted = propose_metrics(
        views, observed, n_clusters, device, weights, floors
    )
    metric = leading.evened()
    best = in_metric = Candidate.of(restarted_kmeans(metric.points, n_clusters, rng), mixture)
    # A graph is costly, so it is built only in the metric where k-means does best.
    for other in (leading, flattened) if _has_one_direction(leading) else (flattened,):
        trial = Candidate.of(trial_partition(other, n_clusters, rng), mixture)
        if trial.beats(in_metric, leading.weights, _CLEAR_LEAD):
            metric, in_metric = other, trial

    graph = _neighbor_graph(metric, n_clusters)
    slices_more = partial(slices, graph=graph, mixture=mixture, weights=metric.weights)
    cut = Candidate.of(_spectral_partition(graph, n_clusters, rng), mixture)
    if slices_more(best.labels, cut.labels) or (
        cut.beats(best, metric.weights, _SMALL_STUDY / len(observed) - 1)
        and not slices_more(cut.labels, best.labels)
    ):
        best = cut

    if n_clusters <= _MOST_WITH_RARE:
        distant = _by_distance(leading, n_clusters, rng)
        best = Candidate.of(distant, mixture) if slices_more(best.labels, distant) else best

    if unmuted is not None:
        # A view that agrees with no other may still be the only one to part two clusters.
        wider = Candidate.of(trial_partition(unmuted, n_clusters, rng), mixture)
        kept, before = (one.support.mean(axis=1) @ leading.weights for one in (wider, best))
        if kept > before / 2 and wider.beats(best, unmuted.weights, _CLEAR_LEAD):
            best, metric = wider, unmuted
    return refine_partition(mixture, best.labels, device, metric.weights)


def _has_one_direction(metric: Metric) -> bool:
    """Whitening drowns clusters that lie along a line, where one component holds most variance."""
    energies = [np.einsum("ij,ij->j", x, x) + 1e-12 for x in metric.views]
    return bool(np.average([x.max() / x.sum() for x in energies], weights=metric.weights) > 0.5)


def _neighbor_graph(metric: Metric, n_clusters: int) -> sparse.csr_array:
    points = metric.points
    count = int(np.clip(1.1 * len(points) / n_clusters, _FEWEST_NEIGHBORS, _MOST_NEIGHBORS))
    return tapered_graph(nearest(points, points, count, exclude_self=True, device=metric.device)[0])


def _spectral_partition(
    graph: sparse.csr_array, n_clusters: int, rng: np.random.Generator
) -> np.ndarray:
    vectors = spectral_embedding(graph, n_clusters, rng)[1]
    return kmeans_from(unit_rows(vectors), pivoted_partition(vectors), n_clusters)[0]


def _by_distance(metric: Metric, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """k-means on distances. Angles spread a large cluster over the sphere, and hide a rare one."""
    views = [
        x * (weight / max(np.square(x).sum(), 1e-12)) ** 0.5
        for x, weight in zip(metric.views, metric.weights, strict=True)
    ]
    return restarted_kmeans(np.hstack(views) * len(metric.observed) ** 0.5, n_clusters, rng)
