"""Some of the landmarks with a graph of their own, and the replicas that cluster them."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mvcore.bandit.landmarks import Landmarks
from mvcore.bandit.replicas import ClustererReplica, FusionReplica, Replica, SpectralReplica
from mvcore.numerics.graph import spectral_embedding, tapered_graph
from mvcore.numerics.neighbors import unit_rows
from mvcore.spec.search import SearchSettings


class Spectrum:
    """A graph's normalised Laplacian: its smallest eigenvalues, ascending, and their vectors."""

    def __init__(self, graph: sparse.csr_array, seed: int) -> None:
        self._graph, self._seed = graph, seed
        self._values, self._vectors = np.empty(0), np.empty((graph.shape[0], 0), dtype=np.float32)

    def first(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Found once, and again only if more are asked for. A small graph has fewer."""
        count = min(count, self._graph.shape[0])
        if len(self._values) < count:
            rng = np.random.default_rng(self._seed)
            values, self._vectors = spectral_embedding(self._graph, count, rng)
            self._values = np.maximum(1 - values, 0)
        return self._values[:count], self._vectors[:, :count]


class Subsample:
    """``rows`` are positions among the landmarks, and ``graph`` joins them."""

    def __init__(
        self,
        landmarks: Landmarks,
        settings: SearchSettings,
        seed: int,
        rows: np.ndarray,
        graph: sparse.csr_array,
    ) -> None:
        self._landmarks, self._settings, self._seed, self._rows = landmarks, settings, seed, rows
        self._spectrum = Spectrum(graph, seed)

    def eigenvalues(self, count: int) -> np.ndarray:
        values = self._spectrum.first(count)[0]
        return np.pad(values, (0, count - len(values)), mode="edge")

    def replica(self, k: int, k_max: int) -> Replica:
        """A new clustering into k. The eigenvectors are found for every k up to ``k_max``."""
        kind, k = self._settings.replica, min(k, len(self._rows))
        if not isinstance(kind, str):
            return ClustererReplica(k, kind, self._landmarks.points[self._rows], self._seed)
        # With a sample or two, no view has a graph to fuse.
        if kind == "fusion" and self._view_spectra:
            return FusionReplica(k, self._view_bases(2 * k_max), self._settings.gamma)
        return SpectralReplica(self._spectrum.first(k_max)[1][:, :k])

    def scatter(self, labels: np.ndarray, k: int, k_max: int) -> float:
        """The mean squared distance of a unit row of k eigenvectors from its cluster's mean.

        It is 0 exactly when the clusters are the graph's separate pieces.
        """
        n_samples = len(labels)
        members = sparse.csc_array(
            (np.ones(n_samples, np.float32), labels, np.arange(n_samples + 1))
        )
        sums = members @ unit_rows(self._spectrum.first(k_max)[1][:, :k])
        explained = np.square(sums).sum(axis=1) @ (1 / np.bincount(labels).clip(min=1))
        return max(0.0, 1 - float(explained) / n_samples)

    def extended(self, labels: np.ndarray) -> np.ndarray:
        """A cluster for every landmark: those outside take the vote of their neighbours inside."""
        members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        extended = (self._votes @ members).argmax(axis=1).astype(np.int16)
        extended[self._rows] = labels
        return extended

    @cached_property
    def _votes(self) -> sparse.csr_array:
        """Each landmark's edges to the subsample. One that has none asks its neighbours."""
        graph = self._landmarks.graph
        votes = graph[self._rows].T.tocsr()
        alone = sparse.diags_array(votes.sum(axis=1) == 0, dtype=np.float32)
        return (votes + alone @ graph @ votes).tocsr()

    @cached_property
    def _view_spectra(self) -> list[tuple[np.ndarray, Spectrum]]:
        return [
            (seen, Spectrum(tapered_graph(found), self._seed))
            for seen, found in self._landmarks.view_neighbors(self._rows)
            if len(seen)
        ]

    def _view_bases(self, width: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each view's eigenvalues and eigenvectors, with zero rows where the view is missing."""
        bases = []
        for seen, spectrum in self._view_spectra:
            values, vectors = spectrum.first(width)
            basis = np.zeros((len(self._rows), len(values)), dtype=np.float32)
            basis[seen] = vectors
            bases.append((values, basis))
        return bases
