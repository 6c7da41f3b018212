"""The time to find k beside k-means + silhouette.

python -m benchmarks.find_k_speed
"""

from statistics import median

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import print_table, timed
from mvcore import BanditClustering, MultiViewData, hide_views, load_sample


def silhouette_k(data: MultiViewData) -> int:
    """The usual recipe: z-scores, mean fill, one k-means a k, and the best silhouette."""
    points = np.nan_to_num(StandardScaler().fit_transform(np.hstack(data.views)))
    return max(
        range(2, 21),
        key=lambda k: silhouette_score(points, KMeans(k, random_state=0).fit_predict(points)),
    )


def search_seconds(data: MultiViewData, seed: int) -> float:
    """A whole fit. A new seed shares nothing with earlier fits, the test for clusters included."""
    return timed(BanditClustering(k_max=20, random_state=seed).fit, data)[1]


def race_row(name: str, data: MultiViewData) -> list[object]:
    # Taking turns spreads any drift in the machine's speed over both.
    rounds = [(search_seconds(data, seed), timed(silhouette_k, data)[1]) for seed in range(5)]
    ours, peer = map(median, zip(*rounds, strict=True))
    return [name, f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}"]


def main() -> None:
    digits = load_sample("handwritten")
    versions = {"Complete": digits, "Half incomplete": hide_views(digits, 0.5, random_state=0)}
    print_table(
        [
            "HandWritten, k in 2..20",
            "Bandit, s",
            "k-means + silhouette, s",
            "Times as fast",
        ],
        (race_row(name, data) for name, data in versions.items()),
    )


if __name__ == "__main__":
    main()
