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
    # Each peer's mean ACC on the same masks.
    peers: dict[str, float]


def read_sets(folder: Path) -> list[BenchmarkSet]:
    sets = []
    for name, facts in json.loads((folder / "peers.json").read_text()).items():
        with np.load(folder / f"{name}.npz") as file:
            views = [file[f"view_{v}"] for v in range(sum(k.startswith("view_") for k in file))]
            # A label of -1 is unknown.
            labels = file["labels"]
            labels = np.where(labels < 0, np.nan, labels) if labels.min() < 0 else labels
            data = MultiViewData(views, labels=labels)
            masks = file.get("observed_50", [data.observed])
        incomplete = [data.keeping(mask.astype(bool)) for mask in masks]
        sets.append(
            BenchmarkSet(name, data, incomplete, facts["true_k"], facts["k_max"], facts["acc"])
        )
    return sets
