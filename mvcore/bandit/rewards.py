"""What a partition earns. Both rewards are reconstructions of the paper's unreadable Eq. 1."""

import numpy as np

from mvcore.bandit.consensus import Edges

REWARDS = ("contrast", "connectivity")


def connectivity_reward(consensus: Edges, labels: np.ndarray, k: int, alpha: float) -> float:
    """R = 1 - c - alpha / (10 k), where c is the share of consensus edges that are cut."""
    return max(0.0, 1 - consensus.cut_share(labels) - alpha / (10 * k))


def contrast_reward(consensus: Edges, labels: np.ndarray, k: int, eigenvalues: np.ndarray) -> float:
    below_chance = max(0.0, consensus.chance_cut_share(labels) - consensus.cut_share(labels))
    gap = (eigenvalues[k] - eigenvalues[k - 1]) / (eigenvalues[k] + 0.005)
    return float(below_chance * np.sqrt(max(gap, 0)))
