"""How often the verdict calls one cloud clustered, and how often it finds real clusters.

python -m benchmarks.verdict [FOLDER] [--seeds 200 206]

FOLDER holds benchmark sets (see docs/benchmarks.md). The test was designed on seeds under 200.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import clouds
from benchmarks.datasets import read_sets
from mvcore import hide_views
from mvcore.assessment import find_structure
from mvcore.data.catalogue import make_mixture


def false_alarms(seeds: range) -> Iterator[tuple[str, str, int, bool]]:
    for group, kinds in (("design", clouds.DESIGN_KINDS), ("held out", clouds.HELD_OUT_KINDS)):
        for kind in kinds:
            for size in clouds.SIZES:
                for seed in seeds:
                    found = find_structure(clouds.draw(kind, size, seed), seed)
                    yield group, kind.__name__, size, found.clustered


def detections(seeds: range) -> Iterator[tuple[float, int, bool]]:
    """Mixtures of 2 to 5 clusters in three views; half incomplete for odd seeds."""
    for separation in (2.0, 3.0, 4.0):
        for size in clouds.SIZES:
            for seed in seeds:
                data = make_mixture(
                    size, 2 + seed // 2 % 4, separation=separation, random_state=seed
                )
                data = hide_views(data, seed % 2 / 2, random_state=seed)
                yield separation, size, find_structure(data, seed).clustered


def real_sets(folder: Path, seeds: range) -> Iterator[tuple[str, str, float, bool]]:
    for one in read_sets(folder):
        for turn, seed in enumerate(seeds[:3]):
            masked = one.incomplete[turn % len(one.incomplete)]
            for form, data in (("as given", one.data), ("incomplete", masked)):
                found = find_structure(data, seed)
                yield one.name, form, found.contrast, found.clustered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs=2, default=(200, 206))
    arguments = parser.parse_args()
    seeds = range(*arguments.seeds)

    alarms = pd.DataFrame(false_alarms(seeds), columns=["group", "kind", "size", "clustered"])
    for by in ("group", "kind", "size"):
        print(alarms.groupby(by, sort=False)["clustered"].agg(["sum", "size"]), end="\n\n")
    mixtures = pd.DataFrame(detections(seeds), columns=["separation", "size", "clustered"])
    print(f"Mixtures found, of {len(seeds)}:")
    print(mixtures.pivot_table("clustered", "separation", "size", aggfunc="sum"), end="\n\n")
    if arguments.folder:
        sets = pd.DataFrame(
            real_sets(arguments.folder, seeds), columns=["set", "form", "contrast", "clustered"]
        )
        print("The least contrast of three seeds:")
        print(sets.pivot_table("contrast", "set", "form", aggfunc="min").round(2))
        print(sets.groupby("form")["clustered"].agg(["sum", "size"]))


if __name__ == "__main__":
    main()
