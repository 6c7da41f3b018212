"""The accuracy that the bundled scene loses to the shift and wins back, over many seeds."""

import argparse

import numpy as np

from benchmarks.timing import print_table
from mvcore.data.catalogue import SHIFT_SCENE
from mvcore.runs import fit_run
from mvcore.spec import RunSpec

_SEEDS = range(200, 220)  # The scene was chosen on others.
_UNALIGNED = {"alpha": 0, "beta": 0}
_CASES: dict[str, dict[str, object]] = {
    "Nothing hidden, α = β = 0": {**_UNALIGNED, "missing_rate": 0},
    "Hidden at random, α = β = 0": {**_UNALIGNED, "mechanism": "random"},
    "Hidden by class, α = β = 0": {**_UNALIGNED},
    "Hidden by class, aligned": {},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    rows = []
    for title, changes in _CASES.items():
        spec = RunSpec(**SHIFT_SCENE).replace(**changes)
        runs = [fit_run(spec.replace(seed=seed)).scores for seed in _SEEDS]
        acc = [scores["acc"] for scores in runs]
        shifts = (np.mean([x[name] for x in runs]) for name in ("shift_before", "shift_after"))
        n_high = f"{np.sum(np.array(acc) > 0.9)} of {len(acc)}"
        rows.append([title, n_high, *(f"{x:.2f}" for x in (np.median(acc), *shifts))])
    print_table(("Case", "ACC over 0.9", "Median ACC", "Shift before", "Shift after"), rows)


if __name__ == "__main__":
    main()
