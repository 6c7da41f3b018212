"""The bandit loop: choose a k, advance its replica, earn the reward, until the leader settles."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from mvcore.bandit.arena import Arena
from mvcore.bandit.policy import Arms, Policy
from mvcore.bandit.replicas import Replica

# Pulls for which a converged leader must stay the policy's favourite. They cost no iteration, and
# give epsilon its last chances when the initial values are not optimistic.
PATIENCE = 12


@dataclass(frozen=True)
class Pull:
    k: int
    explored: bool
    iterated: bool
    reward: float


class Search:
    """One replica a k, made when its arm is first pulled."""

    def __init__(self, arms: Arms, policy: Policy, arena: Arena, k_limit: int) -> None:
        self.arms = arms
        self.policy = policy
        self.arena = arena
        self.k_limit = k_limit
        self.replicas: dict[int, Replica] = {}
        self.n_iterations = 0

    def run(self) -> Iterator[Pull]:
        """Pull until the leader is settled, widening the range while larger k look promising."""
        arms = self.arms
        while True:
            self.arena.prepare(int(arms.ks[-1]))
            settled_for = 0
            while settled_for < PATIENCE:
                yield self._pull(*self.policy.choose(arms))
                settled_for = settled_for + 1 if self._is_settled() else 0
            if arms.ks[-1] >= self.k_limit or not self._wants_more_arms():
                return
            arms.widen(min(math.ceil(1.5 * arms.ks[-1]), self.k_limit))

    def converge(self, k: int) -> Replica:
        """Run one replica to its end, outside the bandit's books."""
        replica = self._replica(k)
        while not replica.converged:
            self._advance(replica)
        return replica

    def _pull(self, arm: int, explored: bool) -> Pull:
        k = int(self.arms.ks[arm])
        replica = self._replica(k)
        iterated = not replica.converged
        if iterated:
            self._advance(replica)
        reward = self.arena.reward(replica.labels, k) if iterated else float(self.arms.rewards[arm])
        self.arms.record(arm, reward, replica.converged)
        return Pull(k, explored, iterated, reward)

    def _is_settled(self) -> bool:
        """No arm promises more than one whose reward is final."""
        return bool(self.arms.converged[self.policy.favourite(self.arms)])

    def _wants_more_arms(self) -> bool:
        """Is the winner in the top tenth of the range, or the cut there as far below chance as any?

        The second test looks past a coarse winner, such as ten families of a hundred species.
        """
        arms = self.arms
        edge, winner = 0.9 * arms.ks[-1], int(arms.ks[arms.leader])
        if not self.arena.shows_structure(self.replicas[winner].labels):
            return False
        below = {k: self.arena.consensus.below_chance(r.labels) for k, r in self.replicas.items()}
        level = 0.98 * max(below.values())
        return winner >= edge or any(k >= edge and below[k] >= level for k in below)

    def _replica(self, k: int) -> Replica:
        if k not in self.replicas:
            self.replicas[k] = self.arena.replica(k)
        return self.replicas[k]

    def _advance(self, replica: Replica) -> None:
        replica.advance()
        self.n_iterations += 1
