"""What each part of the tuned recipe is worth, and what recording frames costs.

python -m benchmarks.recipe      (HandWritten at rate 0.5, three masks)
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.timing import print_table, timed
from mvcore import CPSPAN, MultiViewData, hide_views, load_sample
from mvcore.numerics.scores import label_scores

CHANGES: list[dict[str, Any]] = [
    {},
    {"alpha": 0, "beta": 0},
    {"beta": 0},
    {"alpha": 0},
    {"anchors": "first_view"},
    {"anchors": "first_view", "alpha": 0, "beta": 0},
    {"normalize": False},
    {"normalize": False, "beta": 0},
    {"scaling": "minmax", "n_components": None},
    {"n_donors": 1},
    {"donor_rank": 100},
    {"matching": "projection"},
    {"sample_loss": "contrastive"},
    {
        "hidden_sizes": (500, 500, 2000),
        "latent_dim": 10,
        "learning_rate": 5e-4,
        "align_learning_rate": 1e-3,
    },
]


def rows(copies: list[MultiViewData]) -> Iterator[list[str]]:
    for change in CHANGES:
        results = []
        for seed, data in enumerate(copies):
            model, seconds = timed(CPSPAN(10, random_state=seed, **change).fit, data)
            accuracy = label_scores(np.asarray(data.labels), model.labels_)["acc"]
            results.append((accuracy, model.prototype_gap_, seconds))
        accuracy, gap, _ = np.mean(results, axis=0)
        name = ", ".join(f"`{key}={value!r}`" for key, value in change.items()) or "none"
        yield [name, f"{accuracy:.3f}", f"{gap:.2f}", f"{np.median(results, axis=0)[2]:.2f}"]


def frame_cost(data: MultiViewData) -> float:
    model = CPSPAN(10, random_state=0)
    pairs = [(timed(model.fit, data)[1], timed(list, model.iter_fit(data))[1]) for _ in range(7)]
    plain, recording = np.median(pairs, axis=0)
    return float(recording / plain - 1)


if __name__ == "__main__":
    masked = [
        hide_views(load_sample("handwritten"), 0.5, random_state=s) for s in (1001, 1002, 1003)
    ]
    print(f"Recording frames adds {frame_cost(masked[0]):.0%} to a fit.")
    print_table(["Change from the default", "ACC", "Prototype gap", "Seconds"], rows(masked))
