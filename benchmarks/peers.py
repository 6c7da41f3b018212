"""The product and its installable peers, behind one signature. Needs the benchmarks extra."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from polyview import KNNViewImputer
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.impute import KNNImputer
from sklearn.metrics import cluster
from sklearn.preprocessing import StandardScaler, normalize

from mvcore import CPSPAN, MultiViewData

# iMML 0.6 imports this name, which scikit-learn 1.10 lacks, for a method that is not run here.
vars(cluster).setdefault("entropy", None)
from imml.cluster import EEIMVC, NEMO  # noqa: E402

type Method = Callable[[MultiViewData, int, int], np.ndarray]


def z_scored(data: MultiViewData) -> list[np.ndarray]:
    return [StandardScaler().fit_transform(view) for view in data.views]


def spectral(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return SpectralClustering(k, affinity="nearest_neighbors", random_state=seed).fit_predict(
            points
        )


def cpspan(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    return CPSPAN(k, random_state=seed).fit_predict(data)


def nemo(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    return NEMO(k, random_state=seed).fit_predict([*map(pd.DataFrame, z_scored(data))])


def eeimvc(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    return EEIMVC(k, random_state=seed).fit_predict([*map(pd.DataFrame, z_scored(data))])


def polyview_spectral(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    return spectral(np.hstack(KNNViewImputer().fit_transform(z_scored(data))), k, seed)


def polyview_cosine(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    filled = KNNViewImputer().fit_transform(z_scored(data))
    return spectral(np.hstack([normalize(view) for view in filled]), k, seed)


def sklearn_spectral(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    return spectral(KNNImputer().fit_transform(np.hstack(z_scored(data))), k, seed)


def sklearn_kmeans(data: MultiViewData, k: int, seed: int) -> np.ndarray:
    points = np.nan_to_num(np.hstack(z_scored(data)))
    return KMeans(k, n_init=10, random_state=seed).fit_predict(points)


METHODS: dict[str, Method] = {
    "mvcore": cpspan,
    "NEMO": nemo,
    "EEIMVC": eeimvc,
    "polyview": polyview_spectral,
    "polyview cosine": polyview_cosine,
    "kNN + spectral": sklearn_spectral,
    "mean + k-means": sklearn_kmeans,
}
