"""The policies against pulling every arm equally, and the reward against the classic criteria.

python -m benchmarks.find_k_policies FOLDER
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.datasets import read_sets
from benchmarks.find_k import summary
from benchmarks.timing import print_table
from mvcore import BanditClustering
from mvcore.bandit.regret import replay_policies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = read_sets(parser.parse_args().folder)
    comparisons = [
        BanditClustering(k_max=one.k_max, budget=1, random_state=0).fit(one.data).compare()
        for one in sets
    ]
    replays = [replay_policies(comparison) for comparison in comparisons]
    best = [comparison.reward.max() for comparison in comparisons]

    def policy_row(name: str) -> list[str]:
        own = [one[name] for one in replays]
        right = [
            np.mean([1 - replay.mistaken[int(share * len(replay.mistaken)) - 1] for replay in own])
            for share in (0.5, 1)
        ]
        lost = np.mean([r.regret[-1] / len(r.regret) / b for r, b in zip(own, best, strict=True)])
        return [name, *(f"{share:.0%}" for share in (*right, lost))]

    print_table(
        ["Policy", "Names the best arm, at half the budget", "At the full budget", "Reward lost"],
        map(policy_row, replays[0]),
    )
    picks = [(c.picks, one.true_k) for c, one in zip(comparisons, sets, strict=True)]
    print_table(
        ["Criterion", "Within 1 or 10%", "Mean absolute log error"],
        ([name, *summary([(pick[name], k) for pick, k in picks])] for name in picks[0][0]),
    )


if __name__ == "__main__":
    main()
