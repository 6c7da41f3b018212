"""A good partition of incomplete views into k groups, found without training and without labels.

Each metric proposes a partition by k-means, and the neighbour graph of the best metric proposes
two more. The one that the views support most is kept, and then improved by their votes.
"""

import numpy as np
from scipy import sparse

from mvcore.numerics.graph import pivoted_partition, spectral_embedding, tapered_graph
from mvcore.numerics.kmeans import kmeans_from
from mvcore.numerics.neighbors import Device, nearest, unit_rows
from mvcore.partition.metric import Metric, propose_metrics, trial_partition
from mvcore.partition.mixture import ViewMixture
from mvcore.partition.voting import refine_partition

# A sample's neighbours number about as many as a cluster holds, within these limits.
_FEWEST_NEIGHBORS, _MOST_NEIGHBORS = 6, 32
# A partition is dropped if it cuts this many times the edges that another does, and more than a
# stray share of all edges.
_MOST_CUT, _STRAY_EDGES = 4, 0.002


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
    metrics = propose_metrics(views, observed, n_clusters, device, weights, floors)
    candidates = [trial_partition(metric, n_clusters, rng) for metric in metrics]
    metric = metrics[_best(candidates, mixture, metrics)]
    graph = _graph(metric, n_clusters)
    vectors = spectral_embedding(graph, n_clusters, rng)[1]
    candidates.append(kmeans_from(unit_rows(vectors), pivoted_partition(vectors), n_clusters)[0])
    candidates = _uncut(candidates, graph)
    chosen = candidates[_best(candidates, mixture, metrics)]
    return refine_partition(mixture, chosen, device, weights)


def _graph(metric: Metric, n_clusters: int) -> sparse.csr_array:
    points = metric.points
    count = int(np.clip(1.1 * len(points) / n_clusters, _FEWEST_NEIGHBORS, _MOST_NEIGHBORS))
    return tapered_graph(nearest(points, points, count, exclude_self=True, device=metric.device)[0])


def _uncut(candidates: list[np.ndarray], graph: sparse.csr_array) -> list[np.ndarray]:
    """Drop partitions that cut far more of the graph than another does.

    The likelihood assumes Gaussian clusters, and would slice through rings and crescents.
    """
    edges = graph.tocoo()
    cuts = [edges.data[x[edges.row] != x[edges.col]].sum() for x in candidates]
    allowed = _MOST_CUT * min(cuts) + _STRAY_EDGES * edges.data.sum()
    return [x for x, cut in zip(candidates, cuts, strict=True) if cut <= allowed]


def _best(candidates: list[np.ndarray], mixture: ViewMixture, metrics: list[Metric]) -> int:
    """The likeliest partition among those that the agreeing views support."""
    gains = np.array([mixture.gains(x) + mixture.information(x) for x in candidates])
    support = gains @ metrics[0].weights
    supported = support >= support.max() - abs(support.max()) / 2
    return int(np.where(supported, gains @ metrics[-1].weights, -np.inf).argmax())


def leading_components(views: list[np.ndarray], n_clusters: int) -> list[np.ndarray]:
    """Each view's first components, less the variance of the next, which is taken for noise."""
    leading = []
    for x in views:
        count = max(n_clusters, min(24, x.shape[1] // 2))
        if count < x.shape[1]:
            energy = np.einsum("ij,ij->j", x, x) + 1e-12
            x = x[:, :count] * np.sqrt((1 - energy[count] / energy[:count]).clip(min=1e-3))
        leading.append(x)
    return leading
