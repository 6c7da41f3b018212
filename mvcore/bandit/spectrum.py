"""The graphs that replicas cut, and their eigenvectors."""

import numpy as np
from scipy import sparse

from mvcore.graph import spectral_embedding

# Eigenvalues beyond the largest k, which the contrast reward looks at.
_LOOKAHEAD = 2


def tapered_graph(neighbors: np.ndarray) -> sparse.csr_array:
    """A shared-neighbour graph in which a neighbour's weight falls with its rank.

    k is unknown, and so is the size of a cluster. With a taper, one graph serves clusters that are
    smaller than the list of neighbours as well as far larger ones.
    """
    n_samples, n_neighbors = neighbors.shape
    taper = np.tile(np.linspace(1, 0, n_neighbors, endpoint=False, dtype=np.float32), n_samples)
    starts = np.arange(n_samples + 1) * n_neighbors
    edges = sparse.csr_array((taper, neighbors.flatten(), starts), shape=(n_samples, n_samples))
    circles = edges + sparse.eye_array(n_samples, dtype=np.float32, format="csr")
    # The small constant keeps a sample attached though it shares no neighbour with its own.
    shared = edges.multiply(circles @ circles.T) + 0.016 * edges
    return (shared + shared.T).tocsr()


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
