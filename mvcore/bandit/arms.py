"""What the pulls have taught about each k: its Q, and how far that may be from the truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# A few rewards may agree by luck, so every arm counts one more deviation: that of all arms
# together, and at least this.
_LEAST_DEVIATION = 0.05
_FEWEST_LEADER_PULLS = 3
TOLERANCE = 0.05
"""A k whose mean reward is within this share of the best is as good an answer."""


@dataclass(frozen=True, eq=False)
class Arms:
    """One arm a k, at one moment. Every array has an entry for each of ``ks``."""

    ks: np.ndarray
    values: np.ndarray
    """Q: the mean of the arm's rewards, or ``initial_value`` before it has any."""
    pulls: np.ndarray
    rewards: np.ndarray
    """The latest reward; NaN before the first."""
    squares: np.ndarray
    """The sum of the rewards' squared deviations from Q."""
    initial_value: float

    def __post_init__(self) -> None:
        for array in (self.ks, self.values, self.pulls, self.rewards, self.squares):
            array.flags.writeable = False

    @classmethod
    def untried(cls, k_min: int, k_max: int, initial_value: float) -> Arms:
        ks = np.arange(k_min, k_max + 1)
        starts = (initial_value, 0, np.nan, 0.0)
        values, pulls, rewards, squares = (np.full(len(ks), start) for start in starts)
        return cls(ks, values.astype(float), pulls, rewards, squares, initial_value)

    def widened(self, k_max: int) -> Arms:
        more = Arms.untried(self.ks[-1] + 1, k_max, self.initial_value)
        names = ("ks", "values", "pulls", "rewards", "squares")
        ks, values, pulls, rewards, squares = (
            np.append(getattr(self, name), getattr(more, name)) for name in names
        )
        return Arms(ks, values, pulls, rewards, squares, self.initial_value)

    def after(self, k: int, reward: float) -> Arms:
        """Q <- Q + (R - Q) / pulls, the running mean."""
        pulled = self.ks == k
        pulls = self.pulls + pulled
        surprise = (reward - self.values) * pulled
        values = np.where(pulled & (pulls == 1), reward, self.values + surprise / pulls.clip(1))
        squares = self.squares + surprise * (reward - values)
        rewards = np.where(pulled, reward, self.rewards)
        return Arms(self.ks, values, pulls, rewards, squares, self.initial_value)

    def index(self, k: int) -> int:
        return k - int(self.ks[0])

    @cached_property
    def leader(self) -> int:
        """The k with the highest Q among those that were pulled. Ties go to the smaller."""
        return int(self.ks[np.where(self.pulls > 0, self.values, -np.inf).argmax()])

    @property
    def best(self) -> float:
        return float(self.values[self.index(self.leader)])

    @cached_property
    def errors(self) -> np.ndarray:
        """The standard error of each Q; infinite before its first pull."""
        pooled = self.squares.sum() / max(self.pulls.sum() - np.count_nonzero(self.pulls), 1)
        deviation = np.sqrt(self.squares + max(pooled, _LEAST_DEVIATION**2))
        return np.where(self.pulls > 0, deviation / self.pulls.clip(1), np.inf)

    @property
    def margins(self) -> np.ndarray:
        """Half the width of the 90% interval around each Q."""
        return 1.645 * self.errors

    @property
    def upper(self) -> np.ndarray:
        return self.values + self.margins

    @property
    def lower(self) -> np.ndarray:
        return self.values - self.margins

    @cached_property
    def challenger(self) -> int:
        """The k with the highest upper bound, but for the leader unless it is alone."""
        return int(self.ks[np.where(self.ks == self.leader, -np.inf, self.upper).argmax()])

    @property
    def bar_to_settle(self) -> float:
        """The leader's lower bound, plus the tolerance."""
        return float(self.lower[self.index(self.leader)] + TOLERANCE * self.best)

    @property
    def settled(self) -> bool:
        """By the intervals, no other k can be better than the leader by more than the tolerance."""
        others = self.upper[self.ks != self.leader]
        confirmed = self.pulls[self.index(self.leader)] >= _FEWEST_LEADER_PULLS
        return bool(confirmed and (others <= self.bar_to_settle).all())
