"""The bandit's loop (the paper's Section 3.2 and Fig. 2): choose a k, try it, update its Q."""

import math
from collections.abc import Iterator

import numpy as np

from mvcore.bandit.arms import Arms
from mvcore.bandit.policies import Choice, Policy
from mvcore.bandit.pulls import Pull
from mvcore.bandit.rewards import Reward
from mvcore.bandit.trials import Trials
from mvcore.errors import check_integer


def search(
    arms: Arms,
    policy: Policy,
    trials: Trials,
    reward: Reward,
    rng: np.random.Generator,
    *,
    budget: int | None,
    k_limit: int,
) -> Iterator[Pull]:
    """Pull until the leader is settled or the budget is spent. The range may grow to k_limit."""
    modularities: dict[int, float] = {}
    while not arms.settled and arms.pulls.sum() < (budget or usual_budget(len(arms.ks))):
        k, reason = choose(policy, arms, rng)
        trial = trials.run(k, number=int(arms.pulls[arms.index(k)]), k_max=int(arms.ks[-1]))
        earned = reward(trial)
        before, arms = arms, arms.after(k, earned)

        modularities.setdefault(k, trial.modularity)
        if arms.ks[-1] < k_limit and _range_is_too_short(arms, modularities):
            arms = arms.widened(min(math.ceil(1.5 * arms.ks[-1]), k_limit))
        yield Pull(before, reason, trial, earned, arms)


def usual_budget(n_arms: int) -> int:
    """Two pulls an arm, and a reserve to tell the closest few apart."""
    return 2 * n_arms + 100


def choose(policy: Policy, arms: Arms, rng: np.random.Generator) -> Choice:
    """Ask a policy, which may be the user's own and give no reason."""
    answer = policy(arms, rng)
    k, reason = answer if isinstance(answer, tuple) else (answer, "chosen by your policy")
    return Choice(check_integer("The policy's k", k, int(arms.ks[0]), int(arms.ks[-1])), reason)


def _range_is_too_short(arms: Arms, modularities: dict[int, float]) -> bool:
    """Every k was tried, and the top tenth of them holds the leader or the highest modularity.

    The second test looks past a coarse leader, such as ten families of a hundred species.
    """
    peak = max(modularities, key=modularities.__getitem__)
    return bool(arms.pulls.all() and max(arms.leader, peak) >= 0.9 * arms.ks[-1])
