"""Replicas: one clustering a k, each with its own state, advanced one iteration a pull."""

from typing import Any, Protocol

import numpy as np
import torch
from sklearn.base import clone

from mvcore.errors import InputError
from mvcore.numerics.kmeans import assign, group_means
from mvcore.numerics.neighbors import unit_rows

REPLICAS = ("spectral", "fusion")
MAX_ITERATIONS = 30

_SIZE_PARAMETERS = ("n_clusters", "n_components")


class Replica(Protocol):
    labels: np.ndarray
    converged: bool

    def advance(self) -> None: ...


class _EmbeddingReplica:
    """k-means on the rows of a spectral embedding, one Lloyd iteration at a time."""

    def __init__(self, k: int) -> None:
        self.k = k
        self.labels = np.empty(0, dtype=int)
        self.converged = False
        self._iterations = 0

    def _partition(self, vectors: np.ndarray) -> None:
        previous = self.labels
        if len(previous):
            self.labels = _lloyd_step(unit_rows(vectors), previous, self.k)
        else:
            self.labels = pivoted_partition(vectors)
        self._iterations += 1
        self.converged = np.array_equal(previous, self.labels) or self._iterations >= MAX_ITERATIONS


class SpectralReplica(_EmbeddingReplica):
    """Spectral clustering of the fused graph. One eigendecomposition serves every k."""

    def __init__(self, k: int, vectors: np.ndarray) -> None:
        super().__init__(k)
        self._vectors = vectors[:, :k]

    def advance(self) -> None:
        self._partition(self._vectors)


class FusionReplica(_EmbeddingReplica):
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

    def advance(self) -> None:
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
        self._partition(self.consensus)


class ClustererReplica:
    """Any scikit-learn-style clusterer. A whole fit is the only step that such a class offers."""

    def __init__(self, k: int, clusterer: Any, points: np.ndarray, seed: int) -> None:
        given = clusterer.get_params()
        settings = {size_parameter(clusterer): k}
        if given.get("random_state", 0) is None:
            settings["random_state"] = seed
        self._model, self._points = clone(clusterer).set_params(**settings), points
        self.labels = np.empty(0, dtype=int)
        self.converged = False

    def advance(self) -> None:
        self.labels = np.unique(self._model.fit_predict(self._points), return_inverse=True)[1]
        self.converged = True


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


def pivoted_partition(vectors: np.ndarray) -> np.ndarray:
    """A first partition by column-pivoted QR (Damle, Minden and Ying, 2019).

    It picks k samples in the most different directions and draws no random number, so that
    arms differ by their k and not by their luck.
    """
    # Torch and einsum only: a BLAS thread pool would fight torch's for the cores between pulls.
    k = vectors.shape[1]
    columns = np.ascontiguousarray(vectors.T)
    remaining = np.einsum("kn,kn->n", columns, columns)
    basis = np.zeros((k, k), dtype=np.float32)
    pivots = []
    for j in range(k):
        pivots.append(remaining.argmax())
        row = vectors[pivots[-1]]
        basis[j] = unit_rows(row - np.einsum("j,jk->k", np.einsum("jk,k->j", basis, row), basis))
        remaining -= np.einsum("k,kn->n", basis[j], columns) ** 2
    left, _, right = torch.linalg.svd(torch.as_tensor(columns[:, pivots]))
    return (torch.as_tensor(columns).T @ (left @ right)).abs().numpy().argmax(axis=1)


def _lloyd_step(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    batch = torch.as_tensor(points)[None]
    centres, _ = group_means(batch, torch.as_tensor(labels)[None], torch.ones(batch.shape[:2]), k)
    return assign(batch, centres)[0].numpy()
