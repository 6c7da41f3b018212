"""The eigenvectors of a graph, found once for all replicas and again when the range widens."""

import numpy as np
from scipy import sparse

from mvcore.numerics.graph import spectral_embedding

# Eigenvalues beyond the largest k, which the contrast reward looks at.
_LOOKAHEAD = 2


class Spectrum:
    """A graph's leading eigenvectors, and its normalised Laplacian's eigenvalues, ascending."""

    def __init__(self, graph: sparse.csr_array, rng: np.random.Generator) -> None:
        self.graph, self._rng = graph, rng
        self.eigenvalues = np.empty(0)
        self.vectors = np.empty((graph.shape[0], 0), dtype=np.float32)

    def extend(self, k_max: int) -> None:
        wanted = k_max + _LOOKAHEAD
        if len(self.eigenvalues) < wanted:
            count = min(wanted, self.graph.shape[0])
            values, self.vectors = spectral_embedding(self.graph, count, self._rng)
            self.eigenvalues = np.pad(np.maximum(1 - values, 0), (0, wanted - count), mode="edge")
