"""What a search shows after each pull."""

from dataclasses import dataclass

import numpy as np

from mvcore.bandit.arms import Arms
from mvcore.bandit.trials import Scene, Trial


@dataclass(frozen=True, eq=False)
class Pull:
    """One frame of a search: what the policy saw, what it chose, and what came of that."""

    before: Arms
    reason: str
    trial: Trial
    reward: float
    after: Arms

    @property
    def step(self) -> int:
        """1 for the first pull."""
        return int(self.after.pulls.sum())

    @property
    def k(self) -> int:
        return self.trial.k

    @property
    def explored(self) -> bool:
        """False if the pull went to the highest Q, and rewards had earned that Q."""
        arms, arm = self.before, self.before.index(self.k)
        return bool(arms.values[arm] < arms.values.max() or not arms.pulls[arm])

    @property
    def labels(self) -> np.ndarray:
        return self.trial.labels

    @property
    def scene(self) -> Scene:
        return self.trial.scene

    @property
    def ks(self) -> np.ndarray:
        return self.after.ks

    @property
    def values(self) -> np.ndarray:
        """Q for each of ``ks``, after the pull."""
        return self.after.values

    @property
    def pulls(self) -> np.ndarray:
        return self.after.pulls

    @property
    def leader(self) -> int:
        return self.after.leader
