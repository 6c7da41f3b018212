"""The time to find k beside k-means + silhouette, and its growth up to EMNIST's shape.

python -m benchmarks.find_k_speed [--largest 280000]
"""

import argparse
import tracemalloc
from collections import deque
from statistics import median

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

from benchmarks.find_k import scores
from benchmarks.timing import print_table, timed
from mvcore import BanditClustering, MultiViewData, hide_views, load_sample
from mvcore.samples import make_mixture

EMNIST_WIDTHS = (944, 576, 512, 640)


def silhouette_k(data: MultiViewData) -> int:
    """The usual recipe: z-scores, mean fill, one k-means a k, and the best silhouette."""
    points = np.nan_to_num(StandardScaler().fit_transform(np.hstack(data.views)))
    return max(
        range(2, 21),
        key=lambda k: silhouette_score(points, KMeans(k, random_state=0).fit_predict(points)),
    )


def race_row(name: str, data: MultiViewData) -> list[object]:
    model = BanditClustering(k_max=20, random_state=0)
    entrants = (
        lambda: model.fit(data),
        lambda: deque(model.iter_fit(data)),
        lambda: silhouette_k(data),
    )
    # Taking turns spreads any drift in the machine's speed over all three.
    rounds = [[timed(work)[1] for work in entrants] for _ in range(5)]
    ours, recorded, peer = map(median, zip(*rounds, strict=True))
    return [name, f"{ours:.2f}", f"{recorded:.2f}", f"{peer:.2f}", f"{ours / peer:.2f}"]


def scale_row(data: MultiViewData) -> list[object]:
    model = BanditClustering(random_state=0)
    took = timed(model.fit, data)[1]
    tracemalloc.start()
    model.fit(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [
        f"{data.n_samples:,}",
        model.n_clusters_,
        f"{scores(data, model)['acc']:.3f}",
        f"{took:.1f}",
        f"{sum(view.nbytes for view in data.views) / 1e6:,.0f}",
        f"{peak / 1e6:,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=280_000)
    largest = parser.parse_args().largest
    digits = load_sample("handwritten")
    versions = {"Complete": digits, "Half incomplete": hide_views(digits, 0.5, random_state=0)}
    print_table(
        [
            "HandWritten, k in 2..20",
            "Bandit, s",
            "With frames, s",
            "k-means + silhouette, s",
            "Ratio",
        ],
        (race_row(name, data) for name, data in versions.items()),
    )
    data = make_mixture(largest, 10, EMNIST_WIDTHS, separation=8, random_state=0)
    data = hide_views(data, 0.5, random_state=0)
    sizes = sorted({largest // 100, min(10_000, largest), largest // 10, largest})
    print_table(
        ["Samples (10 clusters, rate 0.5)", "k", "ACC", "Seconds", "Input, MB", "NumPy's peak, MB"],
        (scale_row(data.subset(slice(size))) for size in sizes),
    )


if __name__ == "__main__":
    main()
