"""A good partition of incomplete views into k groups, found without training and without labels.

No one metric suits all data: a view's leading components suit noisy data, and flattening them
suits data with strong nuisance directions. Each metric proposes partitions, a likelihood picks
one, and each sample then moves to the group that its views vote for.
"""

import numpy as np
from scipy import sparse

from mvcore.numerics.graph import directions, fuse_views, spectral_embedding, tapered_graph
from mvcore.numerics.kmeans import kmeans
from mvcore.numerics.neighbors import Device, nearest, unit_rows
from mvcore.partition.agreement import view_agreement
from mvcore.partition.mixture import ViewMixture

_GRAPH_NEIGHBORS = 32
_VOTING_NEIGHBORS = 15
_NEIGHBOR_VOTE_WEIGHT = 4
_VOTING_ROUNDS = 5


def best_partition(
    views: list[np.ndarray],
    observed: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
    device: Device = "cpu",
) -> tuple[np.ndarray, np.ndarray]:
    """A group for each sample, and a weight for each view. ``views`` are principal components."""
    if len(observed) == n_clusters:
        return np.arange(n_clusters), np.ones(len(views), dtype=np.float32)
    agreement = view_agreement(views, observed)
    leading = leading_components(views, n_clusters)
    metrics = [(leading, agreement), (flatten_leading(views), agreement)]
    if agreement.min() < 0.5:
        # A view that agrees with no other may still be the only one to part two clusters.
        metrics.append((leading, np.ones_like(agreement)))
    candidates, graphs = [], []
    count = int(np.clip(1.1 * len(observed) / n_clusters, 6, _GRAPH_NEIGHBORS))
    for metric, weights in metrics:
        points = fuse_views(metric, observed, weights, device)
        neighbors = nearest(points, points, count, exclude_self=True, device=device)[0]
        graphs.append(tapered_graph(neighbors))
        vectors = spectral_embedding(graphs[-1], n_clusters, rng)[1]
        candidates += [kmeans(x, n_clusters, rng)[0] for x in (unit_rows(vectors), points)]
    mixture = ViewMixture(views, observed, n_clusters)
    chosen = _likeliest(_uncut(candidates, graphs), mixture, agreement)
    return refine_partition(mixture, chosen, device)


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


def flatten_leading(views: list[np.ndarray]) -> list[np.ndarray]:
    """Shrink each view's strongest few components to the strength of the next."""
    spreads = [np.sqrt(np.einsum("ij,ij->j", x, x)) + 1e-12 for x in views]
    return [
        x * np.minimum(1, spread[min(5, len(spread) // 4)] / spread)
        for x, spread in zip(views, spreads, strict=True)
    ]


def refine_partition(
    mixture: ViewMixture, labels: np.ndarray, device: Device = "cpu"
) -> tuple[np.ndarray, np.ndarray]:
    """Move each sample to the group that its views vote for. Returns labels and view weights.

    A view votes twice: by its Gaussian likelihood, and by the groups of the sample's nearest
    neighbours in that view. Neither vote counts the sample itself. A view's weight is near 0 if
    its votes hit the final groups no more often than chance.
    """
    k, present = mixture.n_clusters, mixture.present.numpy()
    whitened = mixture.whitened(labels, ridge=0.5)
    voters = [_voters(x, seen, k, device) for x, seen in zip(whitened, present, strict=True)]

    def error_rates(votes: np.ndarray) -> np.ndarray:
        return ((votes.argmax(axis=2) != labels) & present).sum(axis=1) / present.sum(axis=1)

    trust = None
    for _ in range(_VOTING_ROUNDS):
        members = np.eye(k, dtype=np.float32)[labels]
        gaussian = mixture.evidence(labels)
        by_neighbors = np.log(np.stack([one @ members for one in voters]) + 0.03)
        if trust is None:
            # Neighbours are poor guides where one faint direction parts the clusters.
            ratio = (error_rates(gaussian) + 0.02) / (error_rates(by_neighbors) + 0.02)
            trust = (ratio.clip(max=1.5) ** 2).astype(np.float32)[:, None, None]
        votes = gaussian + _NEIGHBOR_VOTE_WEIGHT * trust * by_neighbors
        moved = votes.sum(axis=0).argmax(axis=1)
        if np.array_equal(moved, labels) or len(np.unique(moved)) < len(np.unique(labels)):
            break
        labels = moved
    skill = 1 - error_rates(votes) - np.bincount(labels).max() / len(labels)
    weights = np.clip(2 * skill / max(skill.max(), 1e-9), 0.01, 1)
    return labels, (weights / weights.max()).astype(np.float32)


def _voters(x: np.ndarray, seen: np.ndarray, n_clusters: int, device: Device) -> sparse.csr_array:
    """Each sample's neighbours in one view, as rows of weights that fall with rank."""
    rows, units = np.flatnonzero(seen), directions(x, seen)[seen]
    # Few enough that they can all lie in the sample's own cluster.
    count = int(np.clip(0.6 * len(rows) / n_clusters, 4, _VOTING_NEIGHBORS))
    neighbors = rows[nearest(units, units, count, exclude_self=True, device=device)[0]]
    by_rank = 1 / np.arange(3, 3 + neighbors.shape[1], dtype=np.float32)
    starts = np.append(0, np.cumsum(seen * len(by_rank)))
    weights = np.tile(by_rank / by_rank.sum(), len(rows))
    return sparse.csr_array((weights, neighbors.ravel(), starts), shape=(len(seen), len(seen)))


def _uncut(candidates: list[np.ndarray], graphs: list[sparse.csr_array]) -> list[np.ndarray]:
    """Drop partitions that cut far more of the graphs than another does.

    The likelihood assumes Gaussian clusters, and would slice through rings and crescents.
    """
    edges = sum(graphs[1:], start=graphs[0]).tocoo()
    cuts = [edges.data[x[edges.row] != x[edges.col]].sum() for x in candidates]
    allowed = 4 * min(cuts) + 0.002 * edges.data.sum()
    return [x for x, cut in zip(candidates, cuts, strict=True) if cut <= allowed]


def _likeliest(
    candidates: list[np.ndarray], mixture: ViewMixture, agreement: np.ndarray
) -> np.ndarray:
    """The likeliest partition among those that the agreeing views support."""
    gains = np.array([mixture.gains(labels) for labels in candidates])
    support = gains @ agreement
    supported = support >= support.max() - abs(support.max()) / 2
    return candidates[np.where(supported, gains.sum(axis=1), -np.inf).argmax()]
