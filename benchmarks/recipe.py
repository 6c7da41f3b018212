"""The tuned and the plain recipe on HandWritten at rate 0.5, and what each part is worth.

python -m benchmarks.recipe
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.timing import print_table
from mvcore import load_sample
from mvcore.runs import fit_run
from mvcore.spec import RunSpec

# None of these masks was used in tuning.
SEEDS = range(1001, 1011)
# Each row's settings, and how many of the masks it runs on.
ROWS: list[tuple[dict[str, Any], int]] = [
    ({"recipe": "plain"}, 10),
    ({"recipe": "plain", "alpha": 0, "beta": 0}, 3),
    ({"recipe": "plain", "beta": 0}, 3),
    ({"recipe": "plain", "alpha": 0}, 3),
    ({"recipe": "plain", "sample_loss": "contrastive"}, 3),
    ({"recipe": "tuned"}, 10),
    ({"recipe": "tuned", "alpha": 0, "beta": 0}, 3),
    ({"recipe": "tuned", "beta": 0}, 3),
    ({"recipe": "tuned", "alpha": 0}, 3),
    ({"recipe": "tuned", "n_donors": 1}, 3),
    ({"recipe": "tuned", "matching": "projection"}, 3),
]
SCORES = ("acc", "prototype_gap", "shift_before", "shift_after")


def rows() -> Iterator[list[object]]:
    data = load_sample("handwritten")
    for settings, n_masks in ROWS:
        specs = [RunSpec(k=10, missing_rate=0.5, seed=s, **settings) for s in SEEDS[:n_masks]]
        runs = [fit_run(spec, data) for spec in specs]
        acc, gap, before, after = np.array([[r.scores[name] for r in runs] for name in SCORES])
        yield [
            ", ".join(f"{key} {value}" for key, value in settings.items()).removeprefix("recipe "),
            n_masks,
            f"{acc.mean():.3f} ({acc.min():.3f})",
            f"{gap.mean():.2f}",
            f"{before.mean():.3f} to {after.mean():.3f}",
            f"{np.median([run.seconds for run in runs]):.2f}",
        ]


if __name__ == "__main__":
    print_table(["Recipe", "Masks", "ACC (least)", "Gap", "Shift", "Seconds, with scores"], rows())
