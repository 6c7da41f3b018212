"""How often BanditClustering finds the true k, and how good its clusters are.

python -m benchmarks.find_k FOLDER [--seeds 3]
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.cases import HELD_OUT_CASES
from benchmarks.datasets import BenchmarkSet, read_sets
from benchmarks.timing import print_table
from mvcore import BanditClustering, MultiViewData, hide_views
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.arrays import label_codes
from mvcore.numerics.scores import label_scores

# Dai et al. (2024), Tables 1-4.
PUBLISHED_NMI = {"handwritten": 0.944, "bbcsport_116": 0.877, "msrc_v1": 0.798, "orl": 0.904}
# The reward was not tuned on these sets, nor on seeds from 1000.
HELD_OUT = ("bbcsport_116", "breast_tcga", "mnist_4", "orl")
FRESH_SEEDS = range(1000, 1024)


def is_near(k: int, true_k: int) -> bool:
    return abs(k - true_k) <= max(1, true_k / 10)


def summary(pairs: list[tuple[int, int]]) -> list[str]:
    """Of (found, true) pairs: how many are near, and the mean absolute log of their ratio."""
    error = np.mean([abs(np.log(found / true)) for found, true in pairs])
    return [f"{sum(is_near(*pair) for pair in pairs)} of {len(pairs)}", f"{error:.2f}"]


def nmi(data: MultiViewData, model: BanditClustering) -> float:
    return label_scores(np.asarray(data.labels), model.labels_)["nmi"]


def mixture(seed: int) -> MultiViewData:
    """k from 2 to 25, 2 to 4 views, sizes up to 5:1 apart, up to 30% incomplete."""
    rng = np.random.default_rng(seed)
    k = 2 + seed % 24
    full = make_mixture(
        200 + int(rng.integers(40, 80)) * k,
        k,
        rng.integers(5, 60, size=rng.integers(2, 5)).tolist(),
        separation=rng.uniform(5, 8),
        imbalance=rng.uniform(2, 5),
        random_state=rng,
    )
    return hide_views(full, float(rng.choice([0, 0.1, 0.2, 0.3])), random_state=rng)


def class_subset(data: MultiViewData, seed: int) -> MultiViewData:
    """A random choice of a third to four fifths of the classes."""
    rng = np.random.default_rng(seed)
    codes, classes = label_codes(np.asarray(data.labels))
    count = max(2, round(rng.uniform(1 / 3, 0.8) * len(classes)))
    return data.subset(np.isin(codes, rng.choice(len(classes), count, replace=False)))


def noise() -> Iterator[MultiViewData]:
    rng = np.random.default_rng(1)
    for n_samples in (60, 250, 1000):
        for width in (2, 10, 100):
            yield MultiViewData(list(rng.normal(size=(2, n_samples, width))))


def set_row(one: BenchmarkSet, n_seeds: int, found: dict[str, list[int]]) -> list[object]:
    models = [
        BanditClustering(k_max=one.k_max, random_state=seed).fit(one.data)
        for seed in range(n_seeds)
    ]
    found[one.name] = [model.n_clusters_ for model in models]
    return [
        f"{one.name}{' (held out)' * (one.name in HELD_OUT)}",
        one.true_k,
        ", ".join(map(str, found[one.name])),
        sum(one.true_k in model.evidence_.plausible for model in models),
        f"{np.mean([model.evidence_.agreement for model in models]):.2f}",
        f"{np.mean([nmi(one.data, model) for model in models]):.3f}",
        PUBLISHED_NMI.get(one.name, ""),
        BanditClustering(random_state=0).fit(one.incomplete[0]).n_clusters_,
    ]


def family_row(name: str, family: Iterable[MultiViewData]) -> list[object]:
    pairs = [
        (
            BanditClustering(random_state=0).fit(data).n_clusters_,
            len(label_codes(np.asarray(data.labels))[1]),
        )
        for data in family
    ]
    return [name, sum(found == true for found, true in pairs), *summary(pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    sets = read_sets(arguments.folder)
    found: dict[str, list[int]] = {}
    header = ["Set", "True k", "Found k", "True k plausible", "Agreement", "NMI", "Published NMI"]
    print_table(
        [*header, "Incomplete, no range"], (set_row(one, arguments.seeds, found) for one in sets)
    )
    held_out = [one for one in sets if one.name in HELD_OUT]
    measures = ["Within 1 or 10%", "Mean absolute log error"]
    print_table(
        ["Sets", "Seed", *measures],
        (
            [name, seed, *summary([(found[one.name][seed], one.true_k) for one in some])]
            for name, some in (("All", sets), ("Held out", held_out))
            for seed in range(arguments.seeds)
        ),
    )
    digits = next(one.data for one in sets if one.name == "handwritten")
    families: dict[str, Iterable[MultiViewData]] = {
        "HandWritten, half incomplete": (
            hide_views(digits, 0.5, random_state=seed) for seed in FRESH_SEEDS
        ),
        "Synthetic mixtures": map(mixture, FRESH_SEEDS),
        "Class subsets of the held-out sets": (
            class_subset(one.data, seed) for one in held_out for seed in FRESH_SEEDS[:3]
        ),
        "Held-out hard cases": (case(seed) for case in HELD_OUT_CASES for seed in FRESH_SEEDS[:2]),
    }
    print_table(
        ["Family (no range given)", "Exact", *measures],
        (family_row(name, family) for name, family in families.items()),
    )
    verdicts = [BanditClustering(budget=19, random_state=0).fit(x).evidence_ for x in noise()]
    print(
        f"\nNoise: no clusters in {sum(not one.clustered for one in verdicts)} of {len(verdicts)}."
    )


if __name__ == "__main__":
    main()
