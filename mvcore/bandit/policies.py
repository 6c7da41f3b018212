"""Which k to pull next. A policy is a function of the arms and a random generator."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mvcore.bandit.arms import Arms


class Choice(NamedTuple):
    k: int
    reason: str


type Policy = Callable[[Arms, np.random.Generator], Choice | int]

_UNTRIED = "not tried yet"


def contenders(arms: Arms, rng: np.random.Generator) -> Choice:
    """Try every k once, then the leader or its challenger, whichever is less certain.

    This is LUCB (Kalyanakrishnan et al., 2012). It aims to name the best arm, not to earn most.
    """
    if not arms.pulls.all():
        return Choice(int(arms.ks[arms.pulls.argmin()]), _UNTRIED)
    if arms.margins[arms.index(arms.leader)] >= arms.margins[arms.index(arms.challenger)]:
        return Choice(arms.leader, "the leader, to be surer of it")
    return Choice(arms.challenger, "the closest challenger")


def epsilon_greedy(arms: Arms, rng: np.random.Generator, epsilon: float) -> Choice:
    """The paper's policy: the highest Q, or with probability epsilon any k."""
    if rng.random() < epsilon:
        return Choice(int(rng.choice(arms.ks)), "drawn at random")
    arm = arms.values.argmax()
    return Choice(
        int(arms.ks[arm]), "the highest Q" if arms.pulls[arm] else "the highest Q, as yet untried"
    )


def upper_confidence_bound(arms: Arms, rng: np.random.Generator) -> Choice:
    """The k that may be best: the highest Q plus margin."""
    arm = arms.upper.argmax()
    return Choice(int(arms.ks[arm]), "the highest upper bound" if arms.pulls[arm] else _UNTRIED)


def evenly(arms: Arms, rng: np.random.Generator) -> Choice:
    """Every k in turn: the grid search that a bandit has to beat."""
    return Choice(int(arms.ks[arms.pulls.argmin()]), "its turn")
