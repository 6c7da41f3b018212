"""The one neighbour search that imputation and graphs share."""

from typing import Any

import numpy as np
import torch

from mvcore.data import row_chunks


def nearest(
    queries: Any,
    references: Any,
    n_neighbors: int,
    *,
    query_views: Any = None,
    reference_views: Any = None,
    exclude_self: bool = False,
    device: str | torch.device = "cpu",
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and similarities of each query's most similar references, best first.

    Similarity is the dot product, so give unit rows for cosines. The search is exact and holds one
    block of similarities at a time; callers bound the references to keep its time linear.

    For rows that concatenate views, with zeros where one is missing, ``query_views`` and
    ``reference_views`` (rows x views) say which are there. The product is then averaged over the
    shared views and discounted when these are few; it is -inf when none is shared.
    """
    queries, references = (_tensor(x, device) for x in (queries, references))
    n_neighbors = min(n_neighbors, len(references) - exclude_self)
    indices = np.empty((len(queries), n_neighbors), dtype=np.int64)
    similarities = np.empty(indices.shape, dtype=np.float32)
    if query_views is not None:
        query_views, reference_views = (_tensor(x, device) for x in (query_views, reference_views))
    for rows in row_chunks(len(queries), 4 * len(references)):
        block = queries[rows] @ references.T
        if query_views is not None:
            shared = query_views[rows] @ reference_views.T
            block.masked_fill_(shared == 0, -torch.inf).div_(shared.add_(0.5))
        if exclude_self:
            block.diagonal(rows.start).fill_(-torch.inf)
        best = block.topk(n_neighbors, dim=1)
        indices[rows], similarities[rows] = best.indices.cpu().numpy(), best.values.cpu().numpy()
    return indices, similarities


def unit_rows(x: np.ndarray) -> np.ndarray:
    """Scale the last axis to length 1; zero rows stay zero."""
    return x / np.maximum(np.sqrt(np.einsum("...i,...i->...", x, x)), 1e-12)[..., None]


def join_views(views: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Concatenate (V, n, d) into (n, V * d); view v counts ``weights[v]`` times in a product."""
    return np.hstack(list(views * np.sqrt(weights, dtype=np.float32)[:, None, None]))


def _tensor(x: Any, device: str | torch.device) -> torch.Tensor:
    return torch.as_tensor(x, dtype=torch.float32, device=device)
