"""How often BanditClustering finds the true k, and how good its clusters are.

python -m benchmarks.find_k FOLDER [--seeds 10]
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.datasets import BenchmarkSet, read_sets
from benchmarks.timing import print_table
from mvcore import BanditClustering, MultiViewData, hide_views
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.scores import label_scores

# Dai et al. (2024), Tables 1-4.
PUBLISHED_NMI = {"handwritten": 0.944, "bbcsport_116": 0.877, "msrc_v1": 0.798, "orl": 0.904}


def is_near(k: int, true_k: int) -> bool:
    return abs(k - true_k) <= max(1, true_k / 10)


def true_k(data: MultiViewData) -> int:
    return len(np.unique(np.asarray(data.labels)))


def scores(data: MultiViewData, model: BanditClustering) -> dict[str, float]:
    return label_scores(np.asarray(data.labels), model.labels_)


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
    return hide_views(full, rng.choice([0, 0.1, 0.2, 0.3]), random_state=rng)


def class_subset(data: MultiViewData, seed: int) -> MultiViewData:
    """A random choice of a third to four fifths of the classes."""
    rng = np.random.default_rng(seed)
    labels = np.asarray(data.labels)
    classes = np.unique(labels)
    count = max(2, round(rng.uniform(1 / 3, 0.8) * len(classes)))
    return data.subset(np.isin(labels, rng.choice(classes, count, replace=False)))


def set_row(one: BenchmarkSet, n_seeds: int) -> list[object]:
    models = [
        BanditClustering(k_max=one.k_max, random_state=seed).fit(one.data)
        for seed in range(n_seeds)
    ]
    k, count = Counter(model.n_clusters_ for model in models).most_common(1)[0]
    found = [scores(one.data, model) for model in models]
    incomplete = [BanditClustering(k_max=one.k_max, random_state=0).fit(x) for x in one.incomplete]
    return [
        one.name,
        one.true_k,
        k,
        "yes" if is_near(k, one.true_k) else "no",
        f"{count} of {n_seeds}",
        f"{np.mean([score['nmi'] for score in found]):.3f}",
        PUBLISHED_NMI.get(one.name, ""),
        f"{np.mean([score['acc'] for score in found]):.3f}",
        BanditClustering(random_state=0).fit(one.data).n_clusters_,
        ", ".join(str(model.n_clusters_) for model in incomplete),
    ]


def family_row(name: str, family: Iterable[MultiViewData]) -> list[object]:
    results = [
        (BanditClustering(random_state=0).fit(data).evidence_, true_k(data)) for data in family
    ]
    has_clusters = all(k > 1 for _, k in results)
    return [
        name,
        len(results),
        sum(evidence.k == k for evidence, k in results) if has_clusters else "",
        sum(is_near(evidence.k, k) for evidence, k in results) if has_clusters else "",
        sum(not evidence.stands_out for evidence, _ in results),
    ]


def noise() -> Iterator[MultiViewData]:
    rng = np.random.default_rng(1)
    for n_samples in (60, 250, 1000):
        for width in (2, 10, 100):
            for n_views in (2, 4):
                draw = rng.normal if n_views == 2 else rng.uniform
                views = list(draw(size=(n_views, n_samples, width)))
                yield MultiViewData(views, labels=np.zeros(n_samples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    sets = read_sets(arguments.folder)
    print_table(
        [
            "Set",
            "True k",
            "Found k",
            "Within 1 or 10%",
            "Seeds that agree",
            "NMI",
            "Published NMI",
            "ACC",
            "k with no range given",
            "k with half incomplete",
        ],
        (set_row(one, arguments.seeds) for one in sets),
    )
    digits = next(one.data for one in sets if one.name == "handwritten")
    # The reward was tuned on other draws than these.
    fresh = range(1000, 1048)
    families = {
        "Synthetic mixtures": map(mixture, fresh),
        "Class subsets of the sets above": (
            class_subset(one.data, seed) for one in sets for seed in fresh[:4]
        ),
        "HandWritten, half incomplete": (hide_views(digits, 0.5, random_state=s) for s in fresh),
        "Structureless noise": noise(),
    }
    print_table(
        ["Family (no range given)", "Sets", "Exact", "Within 1 or 10%", '"No k stands out"'],
        (family_row(name, family) for name, family in families.items()),
    )


if __name__ == "__main__":
    main()
