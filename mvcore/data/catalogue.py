"""The catalogue of sample data, real and synthetic."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import check_choice
from mvcore.numerics.arrays import make_rng, row_chunks

_PACKAGE = Path(__file__).parents[1]
# The folder of app.py and sample_data/: inside the package in a wheel, above it in a checkout.
APP_DIR = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
_MINI_ACC = APP_DIR / "sample_data" / "mini_acc"


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    credit: str
    n_clusters: int
    make: Callable[[], MultiViewData]
    # What the app presets so that the scene can be drawn as meant.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # The view that is a picture, and its height and width.
    image: tuple[int, tuple[int, int]] | None = None
    # A table of facts about the samples, which no fit sees, and its time and event columns.
    covariates: Path | None = None
    survival: tuple[str, str] | None = None


def load_sample(name: str) -> MultiViewData:
    """Load one of the data sets in ``CATALOGUE``."""
    return CATALOGUE[check_choice("The sample's name", name, CATALOGUE)].make()


def make_mixture(
    n_samples: int,
    n_clusters: int,
    widths: Sequence[int] = (20, 30, 12),
    *,
    separation: float = 4.0,
    imbalance: float = 1.0,
    random_state: Any = None,
) -> MultiViewData:
    """Gaussian clusters with their own centres and noise in each view.

    ``separation`` is the typical distance between two centres within a view, in standard
    deviations of the noise. ``imbalance`` is the largest cluster's size over the smallest's.
    """
    rng = make_rng(random_state)
    bounds = np.cumsum(np.geomspace(1, imbalance, n_clusters))
    labels = rng.permutation(
        np.searchsorted(bounds / bounds[-1], np.arange(n_samples) / n_samples, "right")
    )
    views = []
    for width in widths:
        centres = rng.normal(scale=separation / np.sqrt(2 * width), size=(n_clusters, width))
        view = rng.standard_normal((n_samples, width), dtype=np.float32)
        for rows in row_chunks(n_samples, width):
            view[rows] += centres[labels[rows]]
        views.append(view)
    return MultiViewData(views, labels=labels)


def _handwritten() -> MultiViewData:
    names = ("Profiles", "Fourier", "Karhunen-Loeve", "Morphology", "Pixels", "Zernike")
    with np.load(APP_DIR / "sample_data" / "handwritten.npz") as file:
        views = [np.ascontiguousarray(file[f"view_{v}"]) for v in range(len(names))]
        return MultiViewData(views, labels=file["labels"].astype(int), view_names=names)


def _digits() -> MultiViewData:
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = digits.images
    views = {
        "Pixels": images,
        "Ink by row and column": np.hstack([images.sum(axis=1), images.sum(axis=2)]),
        "Edges": np.hypot(*np.gradient(images, axis=(1, 2))),
        "Spectrum": np.abs(np.fft.rfft2(images)),
    }
    flat = [view.reshape(len(images), -1) for view in views.values()]
    return MultiViewData(flat, labels=digits.target, view_names=list(views))


def _mini_acc() -> MultiViewData:
    names = ["cnv", "mirna", "mutations", "rna", "rppa"]
    views = [pd.read_csv(_MINI_ACC / f"{name}.csv", index_col=0).T for name in names]
    subtypes = pd.read_csv(_MINI_ACC / "clinical.csv", index_col=0)["C1A.C1B"]
    return MultiViewData(views, labels=subtypes, view_names=names)


def _plane() -> MultiViewData:
    """Two noisy sensors on the same four groups; the second is turned and stretched."""
    rng = make_rng(0)
    labels = rng.permutation(600) % 4
    centres = np.array([[-2.2, -1.6], [2.0, -2.0], [2.4, 1.8], [-1.8, 2.2]])
    points = centres[labels] + rng.normal(scale=0.65, size=(600, 2))
    views = [
        (points + rng.normal(scale=0.3, size=points.shape)) @ np.array(transform)
        for transform in ([[1, 0], [0, 1]], [[-0.4, 1.1], [-0.9, -0.3]])
    ]
    return MultiViewData(
        views, labels=labels, view_names=["Sensor A", "Sensor B"], feature_names=[["x", "y"]] * 2
    )


def _interference() -> MultiViewData:
    """Three sensors on three groups. Each also picks up two stronger signals of its own.

    Those average out over complete samples. Where a group has few of these, its members borrow
    from other groups, unless the encoders have learnt to keep only what the views share.
    """
    rng = make_rng(0)
    n_samples, width = 600, 8
    labels = rng.permutation(n_samples) % 3
    angles = 2 * np.pi * labels / 3
    shared = 1.41 * np.column_stack([np.cos(angles), np.sin(angles)])
    views = []
    for _ in range(3):
        signals = np.hstack([shared, rng.uniform(-8.65, 8.65, size=(n_samples, 2))])
        mixing = np.linalg.qr(rng.normal(size=(width, width)))[0][: signals.shape[1]]
        views.append(signals @ mixing + rng.normal(scale=0.2, size=(n_samples, width)))
    return MultiViewData(views, labels=labels, view_names=["Sensor A", "Sensor B", "Sensor C"])


SHIFT_SCENE: Mapping[str, Any] = {
    "sample": "interference",
    "k": 3,
    "missing_rate": 0.65,
    "mechanism": "class",
    "recipe": "plain",
}
"""The fields of a RunSpec at which the shift costs accuracy and alignment wins it back."""

_SYNTHETIC = "Seeded synthetic data"

CATALOGUE = {
    "handwritten": Sample(
        "HandWritten",
        "2,000 handwritten digits, each described in six ways.",
        "R. Duin, UCI Multiple Features (CC BY 4.0)",
        10,
        _handwritten,
        image=(4, (16, 15)),
    ),
    "digits": Sample(
        "Small digits",
        "1,797 small digit images, as pixels, ink profiles, edges and spectra.",
        "E. Alpaydin and C. Kaynak, UCI Optical Digits (CC BY 4.0), through scikit-learn",
        10,
        _digits,
        image=(0, (8, 8)),
    ),
    "mini_acc": Sample(
        "Adrenal tumours",
        "A real study: 92 tumours in five assays, with gaps of its own, stage and survival.",
        "TCGA (Zheng et al. 2016), from Bioconductor's MultiAssayExperiment (Artistic-2.0)",
        2,
        _mini_acc,
        covariates=_MINI_ACC / "clinical.csv",
        survival=("os_days", "vital_status"),
    ),
    "plane": Sample(
        "Plane (2-D)",
        "Four groups seen by two 2-D sensors, drawn with no projection.",
        _SYNTHETIC,
        4,
        _plane,
        settings={"latent_dim": 2},
    ),
    "interference": Sample(
        "Noisy sensors",
        "Three groups seen by three sensors, each with strong interference of its own.",
        _SYNTHETIC,
        3,
        _interference,
        settings={"latent_dim": 7},
    ),
    "blobs": Sample(
        "Six blobs",
        "Six overlapping clusters in three views.",
        _SYNTHETIC,
        6,
        partial(make_mixture, 900, 6, random_state=0),
    ),
    "uneven": Sample(
        "Uneven clusters",
        "Eight clusters in three views; the largest is ten times the smallest.",
        _SYNTHETIC,
        8,
        partial(make_mixture, 1200, 8, separation=5, imbalance=10, random_state=0),
    ),
    "many": Sample(
        "100 clusters",
        "A hundred clusters of 30 samples in three views.",
        _SYNTHETIC,
        100,
        partial(make_mixture, 3000, 100, separation=7, random_state=0),
    ),
}
