"""Replicas: the clusterings that a trial runs, an iteration at a time."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import clone

from mvcore.errors import InputError
from mvcore.numerics.graph import pivoted_partition
from mvcore.numerics.kmeans import assign, group_means
from mvcore.numerics.neighbors import unit_rows

MAX_ITERATIONS = 30

_SIZE_PARAMETERS = ("n_clusters", "n_components")


class Replica(ABC):
    """One clustering into k, with its own state."""

    def __init__(self, k: int) -> None:
        self.k = k
        self.labels = np.empty(0, dtype=int)
        self.converged = False
        self.n_iterations = 0

    def advance(self) -> None:
        """One iteration. A replica has converged once its partition repeats."""
        previous, self.labels = self.labels, self._next_labels()
        self.n_iterations += 1
        self.converged = np.array_equal(previous, self.labels) or self._is_last_iteration()

    def converge(self) -> Self:
        while not self.converged:
            self.advance()
        return self

    @abstractmethod
    def _next_labels(self) -> np.ndarray: ...

    def _is_last_iteration(self) -> bool:
        return self.n_iterations >= MAX_ITERATIONS


class SpectralReplica(Replica):
    """k-means on the unit rows of a graph's first k eigenvectors, one Lloyd step at a time."""

    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__(vectors.shape[1])
        self._vectors, self._units = vectors, unit_rows(vectors)

    def _next_labels(self) -> np.ndarray:
        if not self.n_iterations:
            return pivoted_partition(self._vectors)
        return _lloyd_step(self._units, self.labels, self.k)


class FusionReplica(Replica):
    """The paper's partition-level fusion (after Kang et al., 2020).

    Minimises sum_v tr(F_v' L_v F_v) + gamma w_v ||YY' - F_v F_v'||^2 over the views' embeddings
    F_v and the consensus Y in turn, with w_v = 1 / (2 ||YY' - F_v F_v'||). F_v is sought among the
    leading eigenvectors of L_v, so nothing is samples x samples. ``spectra`` holds each view's
    eigenvalues and eigenvectors, the latter with zero rows where the view is missing.
    """

    def __init__(self, k: int, spectra: list[tuple[np.ndarray, np.ndarray]], gamma: float) -> None:
        super().__init__(k)
        self._spectra, self._gamma = spectra, gamma
        self.weights = np.ones(len(spectra))
        self.consensus = np.zeros((len(spectra[0][1]), k), dtype=np.float32)

    def _next_labels(self) -> np.ndarray:
        embeddings = []
        for (eigenvalues, basis), weight in zip(self._spectra, self.weights, strict=True):
            overlap = basis.T @ self.consensus
            cost = np.diag(eigenvalues) - 2 * self._gamma * weight * overlap @ overlap.T
            embeddings.append(basis @ np.linalg.eigh(cost)[1][:, : self.k].astype(np.float32))
        stacked = np.hstack(
            [float(w) ** 0.5 * f for w, f in zip(self.weights, embeddings, strict=True)]
        )
        values, axes = np.linalg.eigh(stacked.T @ stacked)
        self.consensus = stacked @ (axes / np.sqrt(np.maximum(values, 1e-9)))[:, -self.k :]
        squared_distances = [
            self.k + f.shape[1] - 2 * np.square(f.T @ self.consensus).sum() for f in embeddings
        ]
        self.weights = 0.5 / np.sqrt(np.maximum(squared_distances, 1e-4))
        if not self.n_iterations:
            return pivoted_partition(self.consensus)
        return _lloyd_step(unit_rows(self.consensus), self.labels, self.k)


class ClustererReplica(Replica):
    """Any scikit-learn-style clusterer. A whole fit is the only step that such a class offers."""

    def __init__(self, k: int, clusterer: Any, points: np.ndarray, seed: int) -> None:
        super().__init__(k)
        given = clusterer.get_params()
        settings = {size_parameter(clusterer): k}
        if given.get("random_state", 0) is None:
            settings["random_state"] = seed
        self._model, self._points = clone(clusterer).set_params(**settings), points

    def _next_labels(self) -> np.ndarray:
        return np.unique(self._model.fit_predict(self._points), return_inverse=True)[1]

    def _is_last_iteration(self) -> bool:
        return True


def size_parameter(clusterer: Any) -> str:
    """The name under which a clusterer takes k."""
    if hasattr(clusterer, "fit_predict") and hasattr(clusterer, "get_params"):
        for name in _SIZE_PARAMETERS:
            if not isinstance(clusterer, type) and name in clusterer.get_params():
                return name
    raise InputError(
        "replica must be 'spectral', 'fusion' or a clusterer with fit_predict and an n_clusters "
        f"or n_components parameter, such as KMeans(); got {clusterer!r}."
    )


def _lloyd_step(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    batch = torch.as_tensor(points)[None]
    centres, _ = group_means(
        batch, torch.as_tensor(labels)[None], batch.new_ones(batch.shape[:2]), k
    )
    return assign(batch, centres)[0].numpy()
