"""Improve a partition by letting each sample's views vote on its group."""

import numpy as np
from scipy import sparse

from mvcore.numerics.neighbors import Device, nearest
from mvcore.partition.fusion import directions
from mvcore.partition.mixture import ViewMixture

# Few enough voters that they can all lie in the sample's own cluster.
_SHARE_OF_CLUSTER, _FEWEST_NEIGHBORS, _MOST_NEIGHBORS = 0.6, 4, 15
# Neighbours are sought after only partly rounding the clusters, since noise would be blown up.
_RIDGE = 0.5
# Gaussian log-likelihoods are overconfident; this brings the neighbours' vote to their size.
_NEIGHBOR_VOTE_WEIGHT = 4
# About half a neighbour: a group that none of them is in is unlikely, not impossible.
_LEAST_SHARE = 0.03
# Two error rates near zero, or one lucky one, must not settle how far neighbours are trusted.
_LEAST_ERROR, _MOST_TRUST = 0.02, 1.5
# Later rounds only trade a few samples back and forth.
_MOST_ROUNDS = 3
_LEAST_WEIGHT = 0.01


def refine_partition(
    mixture: ViewMixture,
    labels: np.ndarray,
    device: Device = "cpu",
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Move each sample to the group that its views vote for. Returns labels and view weights.

    A view votes twice: by its Gaussian likelihood, and by the groups of the sample's nearest
    neighbours in that view. Neither vote counts the sample itself. A view's weight is near 0 if
    its votes hit the final groups no more often than chance.
    """
    k, present = mixture.n_clusters, mixture.present.numpy()
    whitened = mixture.whitened(labels, _RIDGE)
    voters = [_voters(x, seen, k, device) for x, seen in zip(whitened, present, strict=True)]

    def error_rates(votes: np.ndarray) -> np.ndarray:
        return ((votes.argmax(axis=2) != labels) & present).sum(axis=1) / present.sum(axis=1)

    trust = None
    weights = np.ones(len(present), dtype=np.float32) if weights is None else weights
    for _ in range(_MOST_ROUNDS):
        members = np.eye(k, dtype=np.float32)[labels]
        gaussian = mixture.evidence(labels)
        by_neighbors = np.log(np.stack([one @ members for one in voters]) + _LEAST_SHARE)
        if trust is None:
            # Neighbours are poor guides where one faint direction parts the clusters.
            ratio = (error_rates(gaussian) + _LEAST_ERROR) / (
                error_rates(by_neighbors) + _LEAST_ERROR
            )
            trust = (ratio.clip(max=_MOST_TRUST) ** 2).astype(np.float32)[:, None, None]
        votes = gaussian + _NEIGHBOR_VOTE_WEIGHT * trust * by_neighbors
        moved = np.einsum("v,vnk->nk", weights, votes).argmax(axis=1)
        if np.array_equal(moved, labels) or len(np.unique(moved)) < len(np.unique(labels)):
            break
        labels = moved
    skill = 1 - error_rates(votes) - np.bincount(labels).max() / len(labels)
    # A view with half the skill of the best counts fully.
    earned = weights * np.clip(2 * skill / max(skill.max(), 1e-9), _LEAST_WEIGHT, 1)
    return labels, (earned / earned.max()).astype(np.float32)


def _voters(x: np.ndarray, seen: np.ndarray, n_clusters: int, device: Device) -> sparse.csr_array:
    """Each sample's neighbours in one view, as rows of weights that fall with rank."""
    rows, units = np.flatnonzero(seen), directions(x, seen)[seen]
    count = int(
        np.clip(_SHARE_OF_CLUSTER * len(rows) / n_clusters, _FEWEST_NEIGHBORS, _MOST_NEIGHBORS)
    )
    neighbors = rows[nearest(units, units, count, exclude_self=True, device=device)[0]]
    by_rank = 1 / np.arange(3, 3 + neighbors.shape[1], dtype=np.float32)
    starts = np.append(0, np.cumsum(seen * len(by_rank)))
    weights = np.tile(by_rank / by_rank.sum(), len(rows))
    return sparse.csr_array((weights, neighbors.ravel(), starts), shape=(len(seen), len(seen)))
