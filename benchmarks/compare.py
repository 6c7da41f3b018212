"""mvcore beside its peers, on the same masks in one run: mean ACC, and median seconds a fit.

python -m benchmarks.compare [FOLDER] [--only NAME ...]
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.cases import HELD_OUT_CASES, TUNING_CASES
from benchmarks.datasets import read_sets
from benchmarks.peers import METHODS
from benchmarks.timing import print_table, timed
from mvcore import MultiViewData, hide_views, load_sample
from mvcore.numerics.scores import label_scores

# None of these seeds was used in tuning.
FRESH_SEEDS = (1001, 1002, 1003)
# KNNImputer takes up to minutes a fit beyond this many samples or features, and so does EEIMVC
# beyond this many samples.
SLOW_ABOVE = 3_000

Problems = dict[str, list[MultiViewData]]


def fresh_masks(data: MultiViewData, rate: float) -> list[MultiViewData]:
    return [hide_views(data, rate, random_state=seed) for seed in FRESH_SEEDS]


def measure(method: str, copies: list[MultiViewData]) -> tuple[float, float]:
    """Mean ACC and median seconds; NaN for a peer that is left out."""
    n_samples, width = copies[0].n_samples, sum(view.shape[1] for view in copies[0].views)
    if {"kNN + spectral": max(n_samples, width), "EEIMVC": n_samples}.get(method, 0) > SLOW_ABOVE:
        return np.nan, np.nan
    accuracies, times = [], []
    for seed, data in enumerate(copies):
        classes = np.asarray(data.labels)
        labels, seconds = timed(METHODS[method], data, len(set(classes)), seed)
        accuracies.append(label_scores(classes, labels)["acc"])
        times.append(seconds)
    return float(np.mean(accuracies)), float(np.median(times))


def rows(problems: Problems) -> Iterator[list[str]]:
    leads = []
    for name, copies in problems.items():
        results = np.array([measure(method, copies) for method in METHODS])
        leads.append(100 * (results[0, 0] - np.nanmax(results[1:, 0])))
        cells = ["not run" if np.isnan(acc) else f"{acc:.3f}, {s:.2f} s" for acc, s in results]
        yield [name, *cells, f"{leads[-1]:+.1f}"]
    yield ["mean", *[""] * len(METHODS), f"{np.mean(leads):+.1f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="benchmark sets and their peers.json")
    parser.add_argument("--only", nargs="+", help="names of the rows to run")
    options = parser.parse_args()
    handwritten = load_sample("handwritten")
    tables: list[Problems] = [
        {f"HandWritten {rate}": fresh_masks(handwritten, rate) for rate in (0.1, 0.3, 0.5, 0.7)},
        {one.name: one.incomplete for one in read_sets(options.folder)} if options.folder else {},
        {
            case.__name__: [hide_views(case(seed), 0.5, random_state=seed) for seed in FRESH_SEEDS]
            for case in TUNING_CASES + HELD_OUT_CASES
        },
    ]
    # A first small fit pays for each library's imports.
    for method in METHODS:
        measure(method, [hide_views(load_sample("plane"), 0.1, random_state=0)])
    for problems in tables:
        chosen = {name: x for name, x in problems.items() if name in (options.only or problems)}
        if chosen:
            print_table(["Data", *METHODS, "Points above the best peer"], rows(chosen))


if __name__ == "__main__":
    main()
