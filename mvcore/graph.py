"""Shared-neighbour graphs and their spectral embeddings."""

import numpy as np
import torch
from scipy import sparse

from mvcore.neighbors import nearest, unit_rows

_DENSE_LIMIT = 300


def fuse_views(views: list[np.ndarray], observed: np.ndarray) -> np.ndarray:
    """Unit rows whose dot product is the mean cosine over the views, missing ones filled in."""
    units = [unit_rows(x) for x in views]
    joined = np.hstack(units)
    for v, x in enumerate(units):
        has, lacks = observed[:, v], ~observed[:, v]
        donors, _ = nearest(
            joined[lacks],
            joined[has],
            5,
            query_views=observed[lacks],
            reference_views=observed[has],
        )
        x[lacks] = x[has][donors].mean(axis=1)
    return unit_rows(np.hstack(units))


def neighbor_graph(
    points: np.ndarray, n_neighbors: int, device: str | torch.device = "cpu"
) -> sparse.csr_array:
    """A symmetric nearest-neighbour graph, each edge weighted by the neighbours its ends share."""
    indices, _ = nearest(points, points, n_neighbors, exclude_self=True, device=device)
    return shared_neighbor_graph(indices)


def shared_neighbor_graph(indices: np.ndarray) -> sparse.csr_array:
    """The graph of :func:`neighbor_graph`, from each sample's neighbours (samples x n)."""
    n_samples, n_neighbors = indices.shape
    starts = np.arange(n_samples + 1) * n_neighbors
    ones = np.ones(indices.size, dtype=np.float32)
    edges = sparse.csr_array((ones, indices.ravel(), starts), shape=(n_samples, n_samples))
    circles = edges + sparse.eye_array(n_samples, dtype=np.float32, format="csr")
    shared = edges.multiply(circles @ circles.T).tocsr()
    shared.data /= 2 * (n_neighbors + 1) - shared.data
    return (shared + shared.T).tocsr()


def spectral_embedding(
    graph: sparse.csr_array, n_vectors: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of D^-1/2 A D^-1/2, descending, and their vectors as columns.

    Large graphs use Chebyshev-filtered subspace iteration (Zhou and Saad, 2007). Unlike Lanczos
    it finds every copy of a repeated eigenvalue, which a graph in several pieces has.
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
