"""What the arms play on: it makes a replica for any k, and pays for any partition."""

import numpy as np

from mvcore.bandit.landmarks import Landmarks, Spectrum
from mvcore.bandit.replicas import ClustererReplica, FusionReplica, Replica, SpectralReplica
from mvcore.bandit.rewards import connectivity_reward, contrast_reward, spared_share
from mvcore.bandit.settings import Settings

NOISE_SPARED = 0.4


class Arena:
    def __init__(self, landmarks: Landmarks, settings: Settings, rng: np.random.Generator) -> None:
        self.landmarks, self._settings = landmarks, settings
        self._seed = int(rng.integers(2**31))
        self.consensus = landmarks.consensus(settings.min_votes)
        self.spectrum = Spectrum(landmarks.fused_graph(), rng)
        graphs = landmarks.view_graphs() if settings.replica == "fusion" else []
        self._view_spectra = [(rows, Spectrum(graph, rng)) for rows, graph in graphs]

    def prepare(self, k_max: int) -> None:
        """Find the eigenvectors that arms up to ``k_max`` need."""
        self.spectrum.extend(k_max)
        self._bases = []
        for rows, spectrum in self._view_spectra:
            spectrum.extend(2 * k_max)
            width = spectrum.vectors.shape[1]
            basis = np.zeros((len(self.landmarks), width), dtype=np.float32)
            basis[rows] = spectrum.vectors
            self._bases.append((spectrum.eigenvalues[:width], basis))

    def replica(self, k: int) -> Replica:
        kind = self._settings.replica
        if kind == "spectral":
            return SpectralReplica(k, self.spectrum.vectors)
        if kind == "fusion":
            return FusionReplica(k, self._bases, self._settings.gamma)
        return ClustererReplica(k, kind, self.landmarks.points, self._seed)

    def reward(self, labels: np.ndarray, k: int) -> float:
        """A partition with fewer than k clusters is no answer for its arm, and earns nothing."""
        if np.count_nonzero(np.bincount(labels)) < k:
            return 0.0
        if self._settings.reward == "connectivity":
            return connectivity_reward(self.consensus, labels, k, self._settings.alpha)
        return contrast_reward(self.consensus, labels, k, self.spectrum.eigenvalues)

    def shows_structure(self, labels: np.ndarray) -> bool:
        return spared_share(self.consensus, labels) > NOISE_SPARED
