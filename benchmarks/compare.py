"""mvcore beside its peers, with the true k. FOLDER holds the public sets and their peers.json.

python -m benchmarks.compare FOLDER             ACC, and the lead over each set's best peer
python -m benchmarks.compare FOLDER --times     seconds a fit, beside NEMO and kNN + spectral
python -m benchmarks.compare --peers            every peer on HandWritten and the hard cases

The last two need the benchmarks extra.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.cases import HELD_OUT_CASES, TUNING_CASES
from benchmarks.datasets import BenchmarkSet, read_sets
from benchmarks.timing import print_table, timed
from mvcore import CPSPAN, MultiViewData, hide_views, load_sample
from mvcore.numerics.scores import label_scores

# No default was chosen by its result on these seeds and sets.
FRESH_SEEDS = (1001, 1002, 1003)
HELD_OUT_SETS = ("bbcsport_116", "breast_tcga", "protein_fold", "scene_15", "wikipedia_693")
# KNNImputer takes up to minutes a fit beyond this many features.
SLOW_ABOVE = 3_000

type Problems = dict[str, list[MultiViewData]]


def accuracy(data: MultiViewData, clusters: np.ndarray | None) -> float:
    return label_scores(np.asarray(data.labels), np.asarray(clusters))["acc"]


def both_accuracies(copies: list[MultiViewData], k: int) -> np.ndarray:
    """Mean ACC of the starting groups and of the whole fit. One copy is fitted with three seeds."""
    fits = [(x, CPSPAN(k, random_state=seed).fit(x)) for seed, x in enumerate((3 * copies)[:3])]
    return np.mean(
        [[accuracy(x, fit.groups_), accuracy(x, fit.labels_)] for x, fit in fits], axis=0
    )


def lead_rows(sets: list[BenchmarkSet]) -> Iterator[list[str]]:
    leads = {}
    for held_out in (False, True):
        names = [one.name for one in sets if (one.name in HELD_OUT_SETS) == held_out]
        for one in (one for one in sets if one.name in names):
            scores = both_accuracies(one.incomplete, one.true_k)
            peer = max(one.peers, key=one.peers.__getitem__)
            leads[one.name] = 100 * (scores - one.peers[peer])
            cells = [f"{x:.3f}" for x in (one.peers[peer], *scores)]
            yield [one.name, peer, *cells, *(f"{x:+.1f}" for x in leads[one.name])]
        yield _mean_row("held out" if held_out else "tuned on", [leads[name] for name in names])
    yield _mean_row("all", list(leads.values()))


def _mean_row(title: str, leads: list[np.ndarray]) -> list[str]:
    return [f"**Mean, {title}**", *[""] * 4, *(f"**{x:+.1f}**" for x in np.mean(leads, axis=0))]


def time_rows(sets: list[BenchmarkSet]) -> Iterator[list[str]]:
    from benchmarks.peers import cpspan, nemo, sklearn_spectral

    # A first small fit pays for each library's imports.
    for method in (cpspan, nemo, sklearn_spectral):
        method(hide_views(load_sample("plane"), 0.1, random_state=0), 4, 0)
    for one in sets:
        data, k = one.incomplete[0], one.true_k
        own = np.median([timed(cpspan, data, k, seed)[1] for seed in range(3)])
        peers = [nemo, sklearn_spectral] if one.name == "handwritten" else [nemo]
        others = [timed(peer, data, k, 0)[1] for peer in peers]
        cells = [f"{seconds:.2f} ({seconds / own:.1f} x)" for seconds in others]
        yield [one.name, f"{len(data):,}", f"{own:.2f}", *cells, *[""] * (2 - len(cells))]


def peer_rows(problems: Problems) -> Iterator[list[str]]:
    from benchmarks.peers import METHODS

    for name, copies in problems.items():
        k, means = len(set(np.asarray(copies[0].labels))), []
        too_wide = sum(view.shape[1] for view in copies[0].views) > SLOW_ABOVE
        for title, method in METHODS.items():
            if too_wide and title == "kNN + spectral":
                means.append(np.nan)
            else:
                means.append(np.mean([accuracy(x, method(x, k, i)) for i, x in enumerate(copies)]))
        cells = ["not run" if np.isnan(mean) else f"{mean:.3f}" for mean in means]
        yield [name, *cells, f"{100 * (means[0] - np.nanmax(means[1:])):+.1f}"]


def handwritten_problems() -> Problems:
    data = load_sample("handwritten")
    return {
        f"HandWritten {rate}": [hide_views(data, rate, random_state=seed) for seed in FRESH_SEEDS]
        for rate in (0.1, 0.3, 0.5, 0.7)
    }


def hard_problems() -> Problems:
    return {
        case.__name__: [hide_views(case(seed), 0.5, random_state=seed) for seed in FRESH_SEEDS]
        for case in TUNING_CASES + HELD_OUT_CASES
    }


def main() -> None:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--times", action="store_true")
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    if options.peers:
        from benchmarks.peers import METHODS

        print_table(["Data", *METHODS, "Lead"], peer_rows(handwritten_problems() | hard_problems()))
    elif options.folder is None:
        parser.error("give FOLDER, or --peers")
    elif options.times:
        header = ["Data", "Samples", "mvcore, s", "NEMO, s", "kNN + spectral, s"]
        print_table(header, time_rows(read_sets(options.folder)))
    else:
        header = ["Data", "Best peer", "Its ACC", "Groups", "Fit", "Lead, groups", "Lead, fit"]
        print_table(header, lead_rows(read_sets(options.folder)))
        rows = (
            [
                name,
                *(
                    f"{x:.3f}"
                    for x in both_accuracies(copies, len(set(np.asarray(copies[0].labels))))
                ),
            ]
            for name, copies in (handwritten_problems() | hard_problems()).items()
        )
        print_table(["Data", "Groups", "Fit"], rows)


if __name__ == "__main__":
    main()
