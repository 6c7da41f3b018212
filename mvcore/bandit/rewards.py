"""What a trial earns, from 0 to 1. Both rewards are reconstructions of the paper's Eq. 1."""

from collections.abc import Callable

from mvcore.bandit.trials import Trial

type Reward = Callable[[Trial], float]


def contrast(trial: Trial) -> float:
    """Are fewer edges cut than by chance, are the clusters sharp, and do they recur?"""
    return max(trial.modularity, 0) * trial.sharpness * max(trial.agreement, 0)


def connectivity(trial: Trial, alpha: float) -> float:
    """R = 1 - c - alpha / (10 k), where c is the inter-cluster connectivity."""
    return max(0.0, 1 - trial.cut - allowance(trial, alpha))


def allowance(trial: Trial, alpha: float) -> float:
    """Offsets the cut's growth with k. A cluster that was left empty does not count."""
    return alpha / (10 * len(set(trial.labels.tolist())))
