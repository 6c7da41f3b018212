"""The one neighbour search that imputation and graphs share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mvcore.numerics.arrays import row_chunks

type Device = str | torch.device

_STRIP = 8


def nearest(
    queries: Any,
    references: Any,
    n_neighbors: int,
    *,
    exclude_self: bool = False,
    exclude: np.ndarray | None = None,
    device: Device = "cpu",
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and similarities of each query's most similar references, best first.

    Similarity is the dot product, so give unit rows for cosines. The search is exact and holds one
    block of similarities at a time; callers bound the references to keep its time linear.
    ``exclude`` names one reference to pass over for each query; ``exclude_self``, its own row.
    """
    exclude = np.arange(len(queries)) if exclude_self else exclude
    n_neighbors = min(n_neighbors, len(references) - (exclude is not None))
    found = []
    for rows, block in _similarities(queries, references, device):
        if exclude is not None:
            block.scatter_(1, torch.as_tensor(exclude[rows, None], device=device), -torch.inf)
        found.append(_top(block, n_neighbors))
    return _gather(found, n_neighbors)


def nearest_holders(
    queries: np.ndarray,
    query_views: np.ndarray,
    references: np.ndarray,
    reference_views: np.ndarray,
    n_neighbors: int,
    device: Device = "cpu",
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each view, :func:`nearest` from the queries that lack it to the references that have it.

    Rows concatenate the views, with zeros where one is missing. ``query_views`` (rows x views)
    holds the weight of each view that a query has. The product is averaged over the shared views
    and discounted when these are few; it is -inf where no further reference shares a view.
    """
    n_neighbors = min(n_neighbors, len(references))
    incomplete = (query_views == 0).any(axis=1)
    has, holds = (_tensor(x, device) for x in (query_views[incomplete], reference_views.T))
    barred = holds.log()
    found: list[list[tuple[Tensor, Tensor]]] = [[] for _ in holds]
    for rows, block in _similarities(queries[incomplete], references, device):
        shared = has[rows] @ holds
        block.masked_fill_(shared == 0, -torch.inf).div_(shared.add_(0.5))
        for v, lacks in enumerate(has[rows].T == 0):
            found[v].append(_top(block[lacks].add_(barred[v]), n_neighbors))
    indices, similarities = zip(*(_gather(parts, n_neighbors) for parts in found), strict=True)
    return list(indices), list(similarities)


def unit_rows(x: np.ndarray) -> np.ndarray:
    """Scale the last axis to length 1; zero rows stay zero."""
    return x / np.maximum(np.sqrt(np.einsum("...i,...i->...", x, x)), 1e-12)[..., None]


def join_views(views: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Concatenate (V, n, d) into (n, V * d); view v counts ``weights[v]`` times in a product."""
    return np.hstack(list(views * np.sqrt(weights, dtype=np.float32)[:, None, None]))


def _similarities(queries: Any, references: Any, device: Device) -> Iterator[tuple[slice, Tensor]]:
    queries, references = _tensor(queries, device), _tensor(references, device)
    # Blocks of about a million cells stay in the processor's cache.
    for rows in row_chunks(len(queries), 4 * len(references)):
        yield rows, queries[rows] @ references.T


def _top(block: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """``block.topk``, faster: the best cells lie in the strips whose own maxima are the best."""
    n_strips = block.shape[1] // _STRIP
    if not 0 < 4 * count <= n_strips:
        return block.topk(count, dim=1)
    whole = _STRIP * n_strips
    maxima = block[:, :whole].unflatten(1, (_STRIP, n_strips)).amax(dim=1)
    strips = maxima.topk(count, dim=1, sorted=False).indices
    offsets = torch.arange(0, whole, n_strips, device=block.device)[:, None]
    leftover = torch.arange(whole, block.shape[1], device=block.device).expand(len(block), -1)
    columns = torch.cat([(strips[:, None] + offsets).flatten(start_dim=1), leftover], dim=1)
    values, best = block.gather(1, columns).topk(count, dim=1)
    return values, columns.gather(1, best)


def _gather(found: list[tuple[Tensor, Tensor]], count: int) -> tuple[np.ndarray, np.ndarray]:
    if not found:
        return np.empty((0, count), dtype=np.int64), np.empty((0, count), dtype=np.float32)
    values, indices = (torch.cat(parts).cpu().numpy() for parts in zip(*found, strict=True))
    return indices, values


def _tensor(x: Any, device: Device) -> Tensor:
    return torch.as_tensor(x, dtype=torch.float32, device=device)
