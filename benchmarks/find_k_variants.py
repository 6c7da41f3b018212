"""The paper's pull, policy, reward and replica together, and their sensitivity (its Fig. 3).

python -m benchmarks.find_k_variants FOLDER
"""

import argparse
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.datasets import BenchmarkSet, read_sets
from benchmarks.find_k import PUBLISHED_NMI, nmi
from benchmarks.timing import print_table
from mvcore import BanditClustering

PAPER: dict[str, Any] = {
    "trial": "iteration",
    "policy": "epsilon_greedy",
    "reward": "connectivity",
    "replica": "fusion",
}
GRID = {"alpha": (5, 10), "n_neighbors": (5, 10, 20), "gamma": (0.0005, 0.05, 5)}


def search(one: BenchmarkSet, **settings: Any) -> BanditClustering:
    return BanditClustering(k_max=one.k_max, random_state=0, **PAPER, **settings).fit(one.data)


def paper_row(one: BenchmarkSet) -> list[object]:
    model = search(one)
    return [one.name, one.true_k, model.n_clusters_, f"{nmi(one.data, model):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = {one.name: one for one in read_sets(parser.parse_args().folder)}
    print_table(["Set", "True k", "Found k", "NMI"], (paper_row(sets[n]) for n in PUBLISHED_NMI))
    found = [
        search(sets["handwritten"], **dict(zip(GRID, values, strict=True))).n_clusters_
        for values in product(*GRID.values())
    ]
    print(f"\nHandWritten over {GRID}: k = 10 in {found.count(10)} of {len(found)}: {found}")


if __name__ == "__main__":
    main()
