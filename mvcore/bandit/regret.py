"""How policies fare on one data set, replayed on rewards that were measured there."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mvcore.bandit import policies
from mvcore.bandit.arms import Arms
from mvcore.bandit.comparison import Comparison
from mvcore.bandit.search import choose, usual_budget
from mvcore.cancel import check_cancelled
from mvcore.spec.search import OPTIMISTIC_VALUE, USUAL_EPSILON

N_REPLAYS = 20
# Each policy with its initial Q.
_RIVALS: dict[str, tuple[policies.Policy, float]] = {
    "Contenders": (policies.contenders, OPTIMISTIC_VALUE),
    "Epsilon-greedy": (partial(policies.epsilon_greedy, epsilon=USUAL_EPSILON), OPTIMISTIC_VALUE),
    "UCB": (policies.upper_confidence_bound, OPTIMISTIC_VALUE),
    "Greedy": (partial(policies.epsilon_greedy, epsilon=0), 0),
    "Evenly": (policies.evenly, OPTIMISTIC_VALUE),
}


@dataclass(frozen=True, eq=False)
class Replay:
    """Each array has the mean over all replays, after each pull."""

    regret: np.ndarray
    """The reward lost so far, against always pulling the best k."""
    mistaken: np.ndarray
    """How often the leader is not the best k."""


def replay_policies(
    comparison: Comparison, n_pulls: int | None = None, n_replays: int = N_REPLAYS
) -> dict[str, Replay]:
    """Every built-in policy for ``n_pulls``, by default the usual budget, with no early stop."""
    n_pulls = n_pulls or usual_budget(len(comparison.ks))
    return {
        name: replay(comparison, policy, value, n_pulls, n_replays, np.random.default_rng(0))
        for name, (policy, value) in _RIVALS.items()
    }


def replay(
    comparison: Comparison,
    policy: policies.Policy,
    initial_value: float,
    n_pulls: int,
    n_replays: int,
    rng: np.random.Generator,
) -> Replay:
    """A pull draws one of its k's measured rewards, so every arm's true mean is known."""
    ks, gaps = comparison.ks, comparison.reward.max() - comparison.reward
    lost = np.empty((n_replays, n_pulls, 2))
    for losses in lost:
        check_cancelled()
        arms = Arms.untried(ks[0], ks[-1], initial_value)
        for step, number in enumerate(rng.integers(comparison.rewards.shape[1], size=n_pulls)):
            k = choose(policy, arms, rng).k
            arms = arms.after(k, comparison.rewards[arms.index(k), number])
            losses[step] = gaps[arms.index(k)], gaps[arms.index(arms.leader)] > 0
    each_pull, mistaken = lost.mean(axis=0).T
    return Replay(each_pull.cumsum(), mistaken)
