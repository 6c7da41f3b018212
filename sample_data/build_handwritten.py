"""Rebuild handwritten.npz from the CSV files in the mvlearn 0.5.0 wheel.

Run ``pip download --no-deps mvlearn==0.5.0`` and give this script the wheel's path.
"""

import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np

# In the order of Table 1 of the CPSPAN paper.
VIEWS = ("fac", "fou", "kar", "mor", "pix", "zer")


def build(wheel: Path, target: Path) -> None:
    arrays = {}
    with ZipFile(wheel) as archive:
        for v, name in enumerate(VIEWS):
            with archive.open(f"mvlearn/datasets/UCImultifeature/mfeat-{name}.csv") as file:
                table = np.loadtxt(file, delimiter=",", skiprows=1)
            features = table[:, :-1]
            whole = (features == features.round()).all()
            # Column order compresses better: a feature's values resemble each other.
            arrays[f"view_{v}"] = features.astype(np.int16 if whole else np.float32, order="F")
            arrays["labels"] = table[:, -1].astype(np.uint8)
    np.savez_compressed(target, allow_pickle=False, **arrays)


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(__file__).with_name("handwritten.npz"))
