"""What a finished search knows, and how sure its answer is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mvcore.assessment import Structure
from mvcore.bandit.arms import Arms

# A k that earns within this share of the winner is a fair alternative.
_CLOSE = 0.1
# Clusters that recur less than this are vague.
_RECURRING = 0.7
_DRAWS = 2_000


@dataclass(frozen=True, eq=False)
class Evidence:
    arms: Arms
    structure: Structure
    """Whether the data has clusters at all, by the test that ``mvcore.assess`` uses."""
    agreement: float
    """How alike the two partitions of the winner's trials were: their mean ARI."""
    families: int | None
    """A smaller k, if the winner's clusters fall into that many families."""
    subgroups: int | None
    """A larger k, if the winner's clusters divide into that many subgroups."""
    converged: np.ndarray
    at_edge: bool
    """The winner is the largest k allowed, or the graph has more pieces than that."""
    n_iterations: int

    @property
    def k(self) -> int:
        return self.arms.leader

    @property
    def clustered(self) -> bool:
        return self.structure.clustered

    @property
    def stands_out(self) -> bool:
        """The data has clusters, every k was tried, and the winner earned something."""
        return self.clustered and bool(self.arms.pulls.all()) and self.arms.best > 0

    @property
    def runner_up(self) -> int | None:
        """The k with the next highest Q; None when only one was tried."""
        arms = self.arms
        others = (arms.pulls > 0) & (arms.ks != self.k)
        return int(arms.ks[others][arms.values[others].argmax()]) if others.any() else None

    @property
    def margin(self) -> float:
        """The winner's Q less the runner-up's."""
        return 0.0 if self.runner_up is None else self.arms.best - self._value(self.runner_up)

    @property
    def plausible(self) -> tuple[int, ...]:
        """The winner, and every k that earned nearly as much or may yet prove better.

        The less the winner's clusters recur, the less its lead means.
        """
        arms, allowed = self.arms, max(_CLOSE, (1 - self.agreement) / 2)
        close = (arms.values >= (1 - allowed) * arms.best) | (arms.upper > arms.best)
        return tuple(arms.ks[close & (arms.pulls > 0)].tolist())

    @cached_property
    def chances(self) -> np.ndarray:
        """For each k tried, the chance that its mean reward is the highest, by the intervals."""
        arms, tried = self.arms, self.arms.pulls > 0
        noise = np.random.default_rng(0).standard_normal((_DRAWS, len(arms.ks)))
        means = np.where(tried, arms.values + np.where(tried, arms.errors, 0) * noise, -np.inf)
        return np.bincount(means.argmax(axis=1), minlength=len(arms.ks)) / _DRAWS

    @property
    def statement(self) -> str:
        """The verdict in plain words."""
        if not self.stands_out:
            return self._doubt()
        sentences = [self._verdict()]
        if self.agreement < _RECURRING:
            sentences.append(
                f"Its clusters recur only in part (agreement {self.agreement:.2f}), so k is rough."
            )
        if self.families:
            sentences.append(f"The {self.k} clusters form {self.families} families.")
        if self.subgroups:
            sentences.append(f"The {self.k} clusters hold {self.subgroups} subgroups.")
        if self.at_edge:
            sentences.append("There may be more clusters than were allowed, so try a wider range.")
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        """A row a k: Q and its margin, the latest reward, pulls, and the chance of being best."""
        arms = self.arms
        columns = {"k": arms.ks, "q": arms.values, "margin": arms.margins, "reward": arms.rewards}
        more = {"pulls": arms.pulls, "converged": self.converged, "chance": self.chances}
        return pd.DataFrame(columns | more)

    def _doubt(self) -> str:
        n_arms, n_tried = len(self.arms.ks), np.count_nonzero(self.arms.pulls)
        if not self.clustered:
            cause = f": the data shows no clusters. {self.structure.statement}"
        elif n_tried < n_arms:
            cause = f": {n_arms - n_tried} of {n_arms} arms were never pulled."
        else:
            cause = ": none earned any reward."
        return f"No k stands out{cause} k = {self.k} is merely the best of those tried."

    def _verdict(self) -> str:
        if self.runner_up is None:
            return f"k = {self.k} was the only k tried."
        if len(self.plausible) == 1:
            verb = "stands out" if self.agreement >= _RECURRING else "leads"
            values = f"Q {self.arms.best:.3f} against {self._value(self.runner_up):.3f}"
            return f"k = {self.k} {verb}, ahead of k = {self.runner_up} ({values})."
        chance = min(self.chances[self.arms.index(self.k)], 0.99)
        return (
            f"k = {self.k} leads, and earns most in the long run with chance {chance:.0%}; "
            f"{_ranges(self.plausible)} are plausible."
        )

    def _value(self, k: int) -> float:
        return float(self.arms.values[self.arms.index(k)])


def _ranges(ks: tuple[int, ...]) -> str:
    """Such as "2, 3 and 5 to 9"."""
    words: list[str] = []
    for run in np.split(ks, np.flatnonzero(np.diff(ks) > 1) + 1):
        words += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run)
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
