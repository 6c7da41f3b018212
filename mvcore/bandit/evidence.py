"""What a finished search knows, and how sure its answer is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvcore.bandit.frames import frozen
from mvcore.bandit.policy import Arms

# A runner-up within this share of the winner's reward is a fair alternative.
CLOSE_MARGIN = 0.05


@dataclass(frozen=True)
class Evidence:
    k: int
    runner_up: int | None
    """None when only one k was tried."""
    margin: float
    """The winner's reward less the runner-up's."""
    stands_out: bool
    """False when the data shows no more structure at any k than noise does."""
    at_edge: bool
    """The winner is the largest k allowed, though the data could hold more clusters."""
    ks: np.ndarray
    values: np.ndarray
    rewards: np.ndarray
    """Each arm's latest reward; NaN for an arm never pulled."""
    pulls: np.ndarray
    converged: np.ndarray
    n_iterations: int

    @classmethod
    def of(cls, arms: Arms, n_iterations: int, *, stands_out: bool, at_edge: bool) -> Evidence:
        winner, *others = np.argsort(-arms.rewards, kind="stable")[: np.count_nonzero(arms.pulls)]
        return cls(
            k=int(arms.ks[winner]),
            runner_up=int(arms.ks[others[0]]) if others else None,
            margin=float(arms.rewards[winner] - arms.rewards[others[0]]) if others else 0.0,
            stands_out=stands_out,
            at_edge=at_edge,
            ks=frozen(arms.ks),
            values=frozen(arms.values),
            rewards=frozen(arms.rewards),
            pulls=frozen(arms.pulls),
            converged=frozen(arms.converged),
            n_iterations=n_iterations,
        )

    @property
    def statement(self) -> str:
        """The verdict in plain words."""
        sentences = [self._verdict()]
        if untried := np.count_nonzero(self.pulls == 0):
            sentences.append(f"{untried} of {len(self.ks)} arms were never pulled.")
        if self.at_edge:
            sentences.append("It is the largest k allowed, so try a wider range.")
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        """A row a k."""
        columns = {"q": self.values, "reward": self.rewards, "pulls": self.pulls}
        return pd.DataFrame({"k": self.ks, **columns, "converged": self.converged})

    def _verdict(self) -> str:
        if self.runner_up is None:
            return f"k = {self.k} was the only k tried."
        if not self.stands_out:
            return (
                "No k stands out: no partition is much better than those of structureless data. "
                f"k = {self.k} is merely the best of them."
            )
        best = float(np.nanmax(self.rewards))
        scores = f"reward {best:.3f} against {best - self.margin:.3f}"
        if self.margin < CLOSE_MARGIN * best:
            return f"k = {self.k} leads, with k = {self.runner_up} close behind ({scores})."
        return f"k = {self.k} stands out, ahead of k = {self.runner_up} ({scores})."
