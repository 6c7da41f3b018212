"""What the arms play on: it makes a replica for any k, and pays for any partition."""

import numpy as np

from mvcore.bandit.landmarks import Landmarks
from mvcore.bandit.replicas import ClustererReplica, FusionReplica, Replica, SpectralReplica
from mvcore.bandit.rewards import connectivity_reward, contrast_reward
from mvcore.bandit.settings import Settings
from mvcore.bandit.spectrum import Spectrum

# How much modularity the last refinement may cost.
_REFINEMENT_TOLERANCE = 0.02


class Arena:
    def __init__(self, landmarks: Landmarks, settings: Settings, rng: np.random.Generator) -> None:
        self.landmarks, self._settings = landmarks, settings
        self._seed = int(rng.integers(2**31))
        self.consensus = landmarks.consensus(settings.min_votes)
        self.spectrum = Spectrum(landmarks.fused_graph(), rng)
        graphs = landmarks.view_graphs() if settings.replica == "fusion" else []
        self._view_spectra = [(rows, Spectrum(graph, rng)) for rows, graph in graphs]
        self._bases: list[tuple[np.ndarray, np.ndarray]] = []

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
        return contrast_reward(self.consensus, labels, k, self.spectrum)

    def polished(self, labels: np.ndarray) -> np.ndarray:
        """The default replica's winner gets a last refinement, kept if the consensus agrees.

        The refinement favours Gaussian clusters, and would cut through rings and crescents.
        """
        if self._settings.replica != "spectral":
            return labels
        refined = self.landmarks.refined(labels, int(labels.max()) + 1)
        loss = self.consensus.below_chance(labels) - self.consensus.below_chance(refined)
        return refined if loss <= _REFINEMENT_TOLERANCE else labels

    def shows_structure(self, labels: np.ndarray) -> bool:
        """Does the partition spare more of the edges that chance would cut than one of noise does?

        Even in noise a partition can follow one view, or the luck of few samples. The bar is an
        envelope of what searches reached on Gaussian and uniform noise.
        """
        landmarks = self.landmarks
        bar = max(0.35, 0.85 / landmarks.views_per_sample + len(landmarks) ** -0.5)
        return self.consensus.below_chance(labels) > bar * self.consensus.chance_cut_share(labels)
