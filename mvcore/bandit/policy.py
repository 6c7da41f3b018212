"""How the next arm is chosen: epsilon-greedy with optimistic initial values, or UCB."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

POLICIES = ("epsilon_greedy", "ucb")

# A replica's reward drifts while it converges, so recent pulls count for more than old ones.
STEP_SIZE = 0.7
UCB_WIDTH = 0.04


class Arms:
    """What the pulls have taught about each k."""

    def __init__(self, ks: range, initial_value: float) -> None:
        self.initial_value = initial_value
        self.ks = np.array(ks)
        self.values = np.full(len(ks), initial_value)
        self.rewards = np.full(len(ks), np.nan)
        self.pulls = np.zeros(len(ks), dtype=int)
        self.converged = np.zeros(len(ks), dtype=bool)

    def widen(self, k_max: int) -> None:
        extra = (0, k_max - self.ks[-1])
        self.ks = np.arange(self.ks[0], k_max + 1)
        self.values = np.pad(self.values, extra, constant_values=self.initial_value)
        self.rewards = np.pad(self.rewards, extra, constant_values=np.nan)
        self.pulls = np.pad(self.pulls, extra)
        self.converged = np.pad(self.converged, extra)

    def record(self, arm: int, reward: float, converged: bool) -> None:
        """Q <- Q + step (R - Q). A converged replica's reward is final, so Q takes it whole."""
        value = self.values[arm]
        self.values[arm] = reward if converged else value + STEP_SIZE * (reward - value)
        self.rewards[arm] = reward
        self.pulls[arm] += 1
        self.converged[arm] = converged

    @property
    def leader(self) -> int:
        """The arm whose latest partition earned most. Ties go to the smaller k."""
        return int(np.nanargmax(self.rewards))


class Policy(Protocol):
    def favourite(self, arms: Arms) -> int:
        """The arm that the policy would pull if it left nothing to chance."""

    def choose(self, arms: Arms) -> tuple[int, bool]:
        """The arm to pull, and whether that pull explores."""


@dataclass(frozen=True)
class EpsilonGreedy:
    """Pull the arm with the highest Q, or with probability epsilon any arm."""

    epsilon: float
    rng: np.random.Generator

    def favourite(self, arms: Arms) -> int:
        return int(arms.values.argmax())

    def choose(self, arms: Arms) -> tuple[int, bool]:
        if self.rng.random() < self.epsilon:
            return int(self.rng.integers(len(arms.ks))), True
        return self.favourite(arms), False


class UpperConfidenceBound:
    """Pull every arm once, then the arm with the highest R + c sqrt(ln t / pulls).

    R is the arm's latest reward. A converged replica holds no surprise and gets no bonus.
    """

    def favourite(self, arms: Arms) -> int:
        if not arms.pulls.all():
            return int(arms.pulls.argmin())
        bonus = UCB_WIDTH * np.sqrt(np.log(arms.pulls.sum()) / arms.pulls)
        return int((arms.rewards + bonus * ~arms.converged).argmax())

    def choose(self, arms: Arms) -> tuple[int, bool]:
        arm = self.favourite(arms)
        return arm, not arms.pulls[arm] or arm != arms.leader
