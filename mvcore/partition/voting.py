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
# Neighbours hardly ever overturn a lead of this many nats a view.
_SURE = 3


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
    say = np.ones(len(present)) if weights is None else weights / np.max(weights)
    gaussian = mixture.evidence(labels)
    # Finding neighbours is the costly part, so only the samples in doubt are voted on.
    rows = _in_doubt(gaussian, labels, present.sum(axis=0))
    whitened = mixture.whitened(labels, _RIDGE)
    voters = [_voters(x, seen, rows, k, device) for x, seen in zip(whitened, present, strict=True)]

    def errors(votes: np.ndarray, among: np.ndarray | slice) -> np.ndarray:
        return ((votes.argmax(axis=2) != labels[among]) & present[:, among]).sum(axis=1)

    trust = None
    for done in range(_MOST_ROUNDS):
        gaussian = mixture.evidence(labels) if done else gaussian
        members = np.eye(k, dtype=np.float32)[labels]
        by_neighbors = np.log(np.stack([one @ members for one in voters]) + _LEAST_SHARE)
        if trust is None:
            # Neighbours are poor guides where one faint direction parts the clusters.
            few = _LEAST_ERROR * present.sum(axis=1) + 1e-9
            ratio = (errors(gaussian[:, rows], rows) + few) / (errors(by_neighbors, rows) + few)
            trust = (ratio.clip(max=_MOST_TRUST) ** 2).astype(np.float32)[:, None, None]
        votes = gaussian
        votes[:, rows] += _NEIGHBOR_VOTE_WEIGHT * trust * by_neighbors
        moved = labels.copy()
        moved[rows] = np.einsum("v,vnk->nk", say, votes[:, rows]).argmax(axis=1)
        if np.array_equal(moved, labels) or len(np.unique(moved)) < len(np.unique(labels)):
            break
        labels = moved
    hits = 1 - errors(votes, slice(None)) / present.sum(axis=1).clip(min=1)
    skill = hits - np.bincount(labels).max() / len(labels)
    # A view with half the skill of the best counts fully.
    earned = say * np.clip(2 * skill / max(skill.max(), 1e-9), _LEAST_WEIGHT, 1)
    return labels, (earned / earned.max()).astype(np.float32)


def _in_doubt(evidence: np.ndarray, labels: np.ndarray, n_views: np.ndarray) -> np.ndarray:
    totals, own = evidence.sum(axis=0), (np.arange(len(labels)), labels)
    totals[own] -= _SURE * n_views
    return np.flatnonzero(totals.argmax(axis=1) != labels)


def _voters(
    x: np.ndarray, seen: np.ndarray, rows: np.ndarray, n_clusters: int, device: Device
) -> sparse.csr_array:
    """The neighbours of ``rows`` in one view, as rows of weights that fall with rank."""
    holders, asking, units = np.flatnonzero(seen), rows[seen[rows]], directions(x, seen)
    count = np.clip(
        _SHARE_OF_CLUSTER * len(holders) / n_clusters, _FEWEST_NEIGHBORS, _MOST_NEIGHBORS
    )
    own = np.searchsorted(holders, asking)
    found = nearest(units[asking], units[holders], int(count), exclude=own, device=device)[0]
    by_rank = 1 / np.arange(3, 3 + found.shape[1], dtype=np.float32)
    starts = np.append(0, np.cumsum(seen[rows] * len(by_rank)))
    weights = np.tile(by_rank / by_rank.sum(), len(asking))
    return sparse.csr_array((weights, holders[found].ravel(), starts), shape=(len(rows), len(seen)))
