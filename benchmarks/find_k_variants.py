"""The bandit's iterations against full convergence, its variants, and its sensitivity (Fig. 3).

python -m benchmarks.find_k_variants FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.datasets import BenchmarkSet, read_sets
from benchmarks.find_k import scores
from benchmarks.timing import print_table
from mvcore import BanditClustering

PAPER = {"reward": "connectivity", "replica": "fusion"}
ALPHAS = (5, 10)
NEIGHBORS = (5, 8, 10, 15, 20)
GAMMAS = (5e-4, 5e-3, 5e-2, 5e-1, 5)


def search(one: BenchmarkSet, **settings: Any) -> BanditClustering:
    return BanditClustering(k_max=one.k_max, random_state=0, **settings).fit(one.data)


def variants_row(one: BenchmarkSet) -> list[object]:
    greedy, ucb = search(one), search(one, policy="ucb")
    everything = greedy.compare()
    picks = everything.picks
    return [
        one.name,
        one.true_k,
        f"{greedy.n_clusters_} ({greedy.evidence_.n_iterations:,})",
        f"{ucb.n_clusters_} ({ucb.evidence_.n_iterations:,})",
        f"{picks['reward']} ({everything.n_iterations:,})",
        search(one, reward="connectivity").n_clusters_,
        search(one, replica="fusion").n_clusters_,
        *(picks[name] for name in ("silhouette", "elbow", "eigengap")),
    ]


def sensitivity_rows(one: BenchmarkSet) -> Iterator[list[object]]:
    for alpha in ALPHAS:
        for n_neighbors in NEIGHBORS:
            models = [
                search(one, **PAPER, alpha=alpha, n_neighbors=n_neighbors, gamma=gamma)
                for gamma in GAMMAS
            ]
            cells = [f"{m.n_clusters_} ({scores(one.data, m)['nmi']:.3f})" for m in models]
            default = search(one, n_neighbors=n_neighbors)
            yield [alpha, n_neighbors, *cells, default.n_clusters_]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = read_sets(parser.parse_args().folder)
    print("k, and in brackets the iterations spent.")
    print_table(
        [
            "Set",
            "True k",
            "Epsilon-greedy",
            "UCB",
            "Every replica converged",
            "Connectivity reward",
            "Fusion replica",
            "Silhouette",
            "Elbow",
            "Eigengap",
        ],
        map(variants_row, sets),
    )
    print("\nHandWritten with the paper's replica and the connectivity reward: k (NMI).")
    print_table(
        ["Alpha", "Neighbours", *(f"gamma {gamma:g}" for gamma in GAMMAS), "k with the defaults"],
        sensitivity_rows(next(one for one in sets if one.name == "handwritten")),
    )


if __name__ == "__main__":
    main()
