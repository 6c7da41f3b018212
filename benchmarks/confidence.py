"""Is the mean confidence the accuracy? Beside it, what real refits on random halves would say.

python -m benchmarks.confidence
"""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.timing import print_table
from mvcore import CPSPAN, MultiViewData, hide_views, load_sample
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.scores import match_clusters

# Samples, k, view widths, separation and missing rate. None was used in tuning, nor was the seed.
MIXTURES = [
    (400, 3, (12, 25), 1.8, 0.0),
    (800, 5, (15, 15, 40), 2.2, 0.4),
    (1500, 4, (8, 6), 2.0, 0.3),
    (250, 3, (200, 80), 3.5, 0.2),
    (1000, 8, (30, 20, 20, 10), 2.5, 0.6),
]
NOISE = [(300, (400, 200, 50)), (1000, (15, 25))]
SEED, N_REFITS = 2001, 4


def problems() -> Iterator[tuple[str, MultiViewData, int]]:
    for n, k, widths, separation, rate in MIXTURES:
        full = make_mixture(n, k, widths, separation=separation, random_state=SEED)
        yield f"Mixture, {n:,} x {sum(widths)}", hide_views(full, rate, random_state=SEED), k
    for n, widths in NOISE:
        noise = make_mixture(n, 4, widths, separation=0, random_state=SEED)
        yield f"Noise, {n:,} x {sum(widths)}", noise, 4
    yield "HandWritten", hide_views(load_sample("handwritten"), 0.5, random_state=SEED), 10


def rows() -> Iterator[list[object]]:
    rng = np.random.default_rng(SEED)
    for name, data, k in problems():
        model = CPSPAN(k, random_state=0).fit(data)
        right = match_clusters(np.asarray(data.labels), model.labels_) == data.labels
        halves = (data[rng.permutation(len(data))[::2]] for _ in range(N_REFITS))
        refits = [CPSPAN(k, random_state=0).fit(half).predict(data) for half in halves]
        agreement = np.mean([match_clusters(model.labels_, x) == model.labels_ for x in refits])
        confidence = model.confidence_
        figures = right.mean(), confidence.mean(), np.median(confidence), agreement
        yield [name, k, *(f"{x:.2f}" for x in (*figures, roc_auc_score(right, confidence)))]


if __name__ == "__main__":
    print_table(["Data", "k", "ACC", "Mean confidence", "Median", "Refits agree", "AUC"], rows())
