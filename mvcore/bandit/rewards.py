"""What a partition earns, from 0 to 1. Both rewards are reconstructions of the paper's Eq. 1."""

import numpy as np
from scipy import sparse

from mvcore.bandit.consensus import Edges
from mvcore.bandit.spectrum import Spectrum
from mvcore.numerics.neighbors import unit_rows

REWARDS = ("contrast", "connectivity")

# Eigenvalues below this are zero but for rounding.
_ZERO = 1e-5


def connectivity_reward(consensus: Edges, labels: np.ndarray, k: int, alpha: float) -> float:
    """R = 1 - c - alpha / (10 k), where c is the share of consensus edges that are cut."""
    return max(0.0, 1 - consensus.cut_share(labels) - alpha / (10 * k))


def contrast_reward(consensus: Edges, labels: np.ndarray, k: int, spectrum: Spectrum) -> float:
    """R = (c0 - c) g^(1/6) / (1 + 100 s)^(1/3).

    c0 - c is how far the cut lies below chance, g how much dearer the next two cuts would be than
    the last, and s the :func:`scatter` of the clusters in the graph.
    """
    last, following, after = spectrum.eigenvalues[k - 1 : k + 2]
    if following < _ZERO:
        # The graph has more than k pieces. Every such k is too small, and the largest least so.
        return k * 1e-6
    gap = np.clip(0.6 * following + 0.4 * after - last, 0, 1)
    blur = 1 + 100 * scatter(spectrum.vectors[:, :k], labels)
    return float(max(0.0, consensus.below_chance(labels)) * gap ** (1 / 6) / np.cbrt(blur))


def scatter(vectors: np.ndarray, labels: np.ndarray) -> float:
    """The mean squared distance of a unit row of the eigenvectors from its cluster's mean.

    It is 0 exactly when the clusters are the graph's separate pieces.
    """
    n_samples = len(labels)
    members = sparse.csc_array((np.ones(n_samples, np.float32), labels, np.arange(n_samples + 1)))
    sums = members @ unit_rows(vectors)
    explained = np.square(sums).sum(axis=1) @ (1 / np.maximum(np.bincount(labels), 1))
    return max(0.0, 1 - float(explained) / n_samples)
