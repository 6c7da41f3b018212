"""k-means on a batch of problems at once: restarts, or one problem a view.

Points are (batch, n, d), or (n, d) if the whole batch shares them, which is faster.
"""

import numpy as np
import torch
from torch import Tensor

# Restarts stop once an iteration moves no more than this share of the points.
_SETTLED = 0.003


def kmeans(
    points: np.ndarray, n_clusters: int, rng: np.random.Generator, *, n_init: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and centres of the best of ``n_init`` runs from k-means++ seeds."""
    shared = torch.as_tensor(points, dtype=torch.float32)
    present = torch.ones((n_init, len(points)), dtype=torch.bool)
    seeds = seed_centres(shared, present, n_clusters, rng)
    labels, centres = lloyd(shared, seeds, present, tolerance=_SETTLED)
    # The least scatter within clusters is the most scatter between them.
    means, counts = group_means(shared, labels, present, n_clusters)
    best = (means.double().square().sum(dim=2) * counts).sum(dim=1).argmax()
    return labels[best].numpy(), centres[best].numpy()


def kmeans_from(
    points: np.ndarray, labels: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and centres of k-means started from the partition ``labels``, in its numbering."""
    batch = torch.as_tensor(points, dtype=torch.float32)[None]
    present = torch.ones(batch.shape[:2], dtype=torch.bool)
    start = group_means(batch, torch.as_tensor(labels), present, n_clusters)[0]
    moved, centres = lloyd(batch, start, present)
    return moved[0].numpy(), centres[0].numpy()


def seed_centres(
    points: Tensor, present: Tensor, n_clusters: int, rng: np.random.Generator
) -> Tensor:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): centres (batch, k, d)."""
    n_trials = 2 + int(np.log(n_clusters))
    draws = torch.as_tensor(rng.random((n_clusters, len(present), n_trials))).to(points)
    lengths = points.square().sum(dim=-1).unsqueeze(-2)
    nearest = present * (4 * lengths.max() + 1)
    centres = []
    for draw in draws:
        cumulative = nearest.cumsum(dim=1)
        trials = torch.searchsorted(cumulative, draw * cumulative[:, -1:], right=True)
        candidates = _pick(points, trials.clamp(max=points.shape[-2] - 1))
        distances = torch.add(lengths, candidates @ points.mT, alpha=-2)
        distances += candidates.square().sum(dim=2, keepdim=True)
        outcomes = torch.minimum(distances.clamp_(min=0), nearest[:, None])
        best = outcomes.sum(dim=2).argmin(dim=1, keepdim=True)
        centres.append(_pick(candidates, best))
        nearest = _pick(outcomes, best)[:, 0]
    return torch.cat(centres, dim=1)


def lloyd(
    points: Tensor, centres: Tensor, present: Tensor, max_iter: int = 50, tolerance: float = 0.0
) -> tuple[Tensor, Tensor]:
    """Lloyd's iterations on points, of which only those ``present`` count.

    Returns labels (batch, n) and centres (batch, k, d). An empty cluster keeps its centre. It stops
    once an iteration moves at most the share ``tolerance`` of the points.
    """
    labels = assign(points, centres)
    for _ in range(max_iter):
        means, counts = group_means(points, labels, present, centres.shape[1])
        centres = torch.where(counts[..., None] > 0, means, centres)
        previous, labels = labels, assign(points, centres)
        if ((previous != labels) & present).sum() <= tolerance * present.sum():
            break
    return labels, centres


def assign(points: Tensor, centres: Tensor) -> Tensor:
    """The nearest centre of each point."""
    lengths = centres.square().sum(dim=2, keepdim=True)
    scores = (-2 * centres @ points.mT).add_(lengths)
    # Several times faster than argmin, which torch does not vectorise.
    numbers = torch.arange(centres.shape[1]).to(scores)[:, None]
    return scores.le_(scores.amin(dim=1, keepdim=True)).mul_(numbers).amax(dim=1).long()


def group_means(
    points: Tensor, labels: Tensor, weights: Tensor, n_groups: int
) -> tuple[Tensor, Tensor]:
    """Weighted means (batch, k, d) and total weights (batch, k). Gradients reach ``points``."""
    members = points.new_zeros(len(weights), n_groups, points.shape[-2])
    members.scatter_(1, labels.expand_as(weights)[:, None], weights[:, None].to(points.dtype))
    totals = members.sum(dim=2)
    return members @ points / totals.clamp(min=1e-12)[..., None], totals


def _pick(rows: Tensor, indices: Tensor) -> Tensor:
    if rows.ndim == 2:
        return rows[indices]
    return rows[torch.arange(len(rows), device=rows.device)[:, None], indices]
