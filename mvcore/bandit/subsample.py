"""Some of the landmarks with a graph of their own, and the replicas that cluster them."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mvcore.bandit.landmarks import Landmarks
from mvcore.bandit.replicas import ClustererReplica, FusionReplica, Replica, SpectralReplica
from mvcore.numerics.graph import spectral_embedding, tapered_graph
from mvcore.spec.search import SearchSettings


class Spectrum:
    """A graph's normalised Laplacian: its smallest eigenvalues, ascending, and their vectors."""

    def __init__(self, graph: sparse.csr_array, seed: int) -> None:
        self.graph, self._seed = graph, seed
        self._values, self._vectors = np.empty(0), np.empty((graph.shape[0], 0), dtype=np.float32)

    def first(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Found once, and again only if more are asked for. A small graph has fewer."""
        count = min(count, self.graph.shape[0])
        if len(self._values) < count:
            rng = np.random.default_rng(self._seed)
            values, self._vectors = spectral_embedding(self.graph, count, rng)
            self._values = np.maximum(1 - values, 0)
        return self._values[:count], self._vectors[:, :count]


class Subsample:
    """``rows`` are positions among the landmarks, ascending. They may be all of them."""

    def __init__(
        self, landmarks: Landmarks, settings: SearchSettings, seed: int, rows: np.ndarray
    ) -> None:
        self._landmarks, self._settings, self._seed, self._rows = landmarks, settings, seed, rows
        self._neighbors = landmarks.nearest_among(rows)
        self.spectrum = Spectrum(tapered_graph(self._neighbors[rows]), seed)

    def eigenvalues(self, count: int) -> np.ndarray:
        values = self.spectrum.first(count)[0]
        return np.pad(values, (0, count - len(values)), mode="edge")

    def replica(self, k: int, k_max: int) -> Replica:
        """A new clustering into k. The eigenvectors are found for every k up to ``k_max``."""
        kind, k = self._settings.replica, min(k, len(self._rows))
        vectors = self.spectrum.first(k_max + 1)[1]
        if not isinstance(kind, str):
            return ClustererReplica(k, kind, self._landmarks.points[self._rows], self._seed)
        # With a sample or two, no view has a graph to fuse.
        if kind == "fusion" and self._view_spectra:
            return FusionReplica(k, self._view_bases(2 * k_max), self._settings.gamma)
        return SpectralReplica(vectors[:, :k])

    def extended(self, labels: np.ndarray) -> np.ndarray:
        """A cluster for every landmark: those outside take the vote of their neighbours inside."""
        extended = np.empty(len(self._landmarks), dtype=np.int16)
        extended[self._outside] = (
            self._votes @ np.eye(labels.max() + 1, dtype="f")[labels]
        ).argmax(1)
        extended[self._rows] = labels
        return extended

    @cached_property
    def _outside(self) -> np.ndarray:
        return np.delete(np.arange(len(self._landmarks)), self._rows)

    @cached_property
    def _votes(self) -> sparse.csr_array:
        """Outside x inside. The nearest count most, so that a small cluster can win its own."""
        voters = self._neighbors[self._outside]
        n_outside, count = voters.shape
        weights = np.tile(np.linspace(1, 0, count, False, dtype=np.float32) ** 2, n_outside)
        starts = np.arange(n_outside + 1) * count
        return sparse.csr_array((weights, voters.ravel(), starts), (n_outside, len(self._rows)))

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
