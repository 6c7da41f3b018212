"""What a partition earns. Both rewards are reconstructions of the paper's unreadable Eq. 1."""

import numpy as np

from mvcore.bandit.consensus import Edges

REWARDS = ("contrast", "connectivity")


def connectivity_reward(consensus: Edges, labels: np.ndarray, k: int, alpha: float) -> float:
    """R = 1 - c - alpha / (10 k), where c is the share of consensus edges that are cut."""
    return max(0.0, 1 - consensus.cut_share(labels) - alpha / (10 * k))


def contrast_reward(consensus: Edges, labels: np.ndarray, k: int, eigenvalues: np.ndarray) -> float:
    """R = s^2 (lambda_{k+1} - lambda_k)^(1/3), where s is :func:`spared_share`.

    s alone favours a few coarse clusters, and the eigengap alone large k, where gaps are wider.
    """
    gap = np.clip(eigenvalues[k] - eigenvalues[k - 1], 0, 1)
    return float(spared_share(consensus, labels) ** 2 * np.cbrt(gap))


def spared_share(consensus: Edges, labels: np.ndarray) -> float:
    """1 - c / c0: of the edges that clusters of these sizes cut by chance, the share left whole."""
    chance = consensus.chance_cut_share(labels)
    return max(0.0, 1 - consensus.cut_share(labels) / chance) if chance > 0 else 0.0
