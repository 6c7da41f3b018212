"""Shared-neighbour graphs and their spectral embeddings."""

import numpy as np
import torch
from scipy import sparse

from mvcore.numerics.neighbors import unit_rows

# Up to this many samples, a dense decomposition is the quicker one.
_DENSE_LIMIT = 300


def tapered_graph(indices: np.ndarray) -> sparse.csr_array:
    """A symmetric graph from each sample's neighbours (samples x n).

    An edge weighs the neighbours that its ends share. A neighbour counts for less the later it
    ranks, so one graph serves clusters smaller than the list of neighbours and far larger ones.
    """
    n_samples, n_neighbors = indices.shape
    starts = np.arange(n_samples + 1) * n_neighbors
    weights = np.tile(np.linspace(1, 0, n_neighbors, False, dtype=np.float32), n_samples)
    edges = sparse.csr_array((weights, indices.flatten(), starts), shape=(n_samples, n_samples))
    circles = edges + sparse.eye_array(n_samples, dtype=np.float32, format="csr")
    shared = edges.multiply(circles @ circles.T)
    return (shared + shared.T).tocsr()


def spectral_embedding(
    graph: sparse.csr_array, n_vectors: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of D^-1/2 A D^-1/2, descending, and their vectors as columns.

    Large graphs use Chebyshev-filtered subspace iteration (Zhou and Saad, 2007). Unlike SciPy's
    ``eigsh``, which is as fast, it finds each copy of the repeated eigenvalue of a graph in pieces.
    """
    n_samples = graph.shape[0]
    scale = sparse.diags_array(np.maximum(graph.sum(axis=1), 1e-12) ** -0.5)
    operator = (scale @ graph @ scale).astype(np.float32).tocsr()
    width = n_vectors + max(6, n_vectors // 4)
    if n_samples <= max(_DENSE_LIMIT, 3 * width):
        values, vectors = torch.linalg.eigh(torch.as_tensor(operator.toarray()).double())
        return values.flip(0)[:n_vectors].numpy(), vectors.flip(1)[:, :n_vectors].float().numpy()

    block = rng.standard_normal((n_samples, width), dtype=np.float32)
    cutoff = 0.6
    for _ in range(20):
        basis = torch.linalg.qr(torch.as_tensor(_amplify_above(operator, block, cutoff))).Q
        image = torch.as_tensor(operator @ basis.numpy())
        values, rotation = (x.flip(-1) for x in torch.linalg.eigh((basis.T @ image).double()))
        vectors = basis @ rotation.float()
        residuals = (image @ rotation.float() - vectors * values).norm(dim=0)
        block, cutoff = vectors.numpy(), min(float(values[-1]), 0.995)
        if residuals[:n_vectors].max() < 2e-3:
            break
    return values[:n_vectors].numpy(), block[:, :n_vectors]


def _amplify_above(operator: sparse.csr_array, block: np.ndarray, cutoff: float) -> np.ndarray:
    """Apply a Chebyshev polynomial that is small on [-1, cutoff] and grows fast above it."""
    centre, radius = (cutoff - 1) / 2, (cutoff + 1) / 2
    # Growth stays within what single precision can tell apart.
    degree = int(np.clip(9 / np.arccosh((1 - centre) / radius), 2, 40))
    identity = sparse.eye_array(len(block), dtype=np.float32)
    doubled = (operator - centre * identity) * (2 / radius)
    previous, current = block, doubled @ block / 2
    for _ in range(degree - 1):
        previous, current = current, doubled @ current - previous
    return current


def pivoted_partition(vectors: np.ndarray) -> np.ndarray:
    """A partition from k eigenvectors, by column-pivoted QR (Damle, Minden and Ying, 2019).

    It picks k samples in the most different directions, and draws no random number.
    """
    # Torch and einsum only: a BLAS thread pool would fight torch's for the cores.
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
