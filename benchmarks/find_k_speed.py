"""The time to find k beside k-means + silhouette.

python -m benchmarks.find_k_speed
"""

from collections import deque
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


def main() -> None:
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


if __name__ == "__main__":
    main()
