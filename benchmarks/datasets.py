"""Read a folder of benchmark sets: NAME.npz files and peers.json. See docs/benchmarks.md."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mvcore import MultiViewData


@dataclass(frozen=True)
class BenchmarkSet:
    name: str
    data: MultiViewData
    # One copy a stored mask at missing rate 0.5; the data itself if it has natural gaps.
    incomplete: list[MultiViewData]
    true_k: int
    k_max: int


def read_sets(folder: Path) -> list[BenchmarkSet]:
    sets = []
    for name, facts in json.loads((folder / "peers.json").read_text()).items():
        with np.load(folder / f"{name}.npz") as file:
            views = [file[f"view_{v}"] for v in range(sum(k.startswith("view_") for k in file))]
            data = MultiViewData(views, labels=file["labels"])
            masks = file.get("observed_50", [data.observed])
        incomplete = [MultiViewData(views, labels=data.labels, observed=mask) for mask in masks]
        sets.append(BenchmarkSet(name, data, incomplete, facts["true_k"], facts["k_max"]))
    return sets
