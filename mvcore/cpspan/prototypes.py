"""Each view's prototypes (Eq. 2), matched across views, and the losses on them (Eq. 12)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from mvcore.cpspan.matching import MATCHERS, best_order
from mvcore.numerics.kmeans import group_means, lloyd

PULL_TEMPERATURE = 0.3
# A view's k-means has settled when an iteration moves at most this share of the samples.
_SETTLED_SHARE = 0.01


@dataclass(frozen=True)
class Prototypes:
    centres: Tensor  # (V, k, d), in each view's own numbering
    members: Tensor  # (V, n), likewise; arbitrary where the view is missing
    matching: Tensor  # (V, k, k): matching[v] @ centres[v] lines view v up with the anchors
    order: Tensor  # (V, k): the permutation nearest to each matching
    groups: Tensor | None  # (n,) the partition that the views were matched to, if any
    anchors: Tensor | None  # (k, d) the direction of each group's mean embedding over all views

    @property
    def matched(self) -> Tensor:
        return self.centres.take_along_dim(self.order[..., None], dim=1)

    @property
    def matched_members(self) -> Tensor:
        return self.order.argsort(dim=1).gather(1, self.members)


def find_prototypes(
    embeddings: Tensor,
    present: Tensor,
    seeds: Tensor,
    groups: Tensor | None,
    n_clusters: int,
    matching: str,
) -> Prototypes:
    """Run k-means in each view, starting from the partitions ``seeds`` (V, n), and match.

    Without ``groups`` each view is matched to the first by squared distance (Eq. 8). With them it
    is matched to the groups by shared members, which works before the views have a common space.
    """
    start, counts = group_means(embeddings, seeds, present, n_clusters)
    if not counts.all():
        # A view that shows nothing of a cluster starts from where the other views put it.
        pooled = (embeddings.sum(dim=0) / present.sum(dim=0)[:, None]).expand_as(embeddings)
        borrowed = group_means(pooled, seeds, torch.ones_like(present), n_clusters)[0]
        start = torch.where(counts[..., None] > 0, start, borrowed)
    members, centres = lloyd(embeddings, start, present, tolerance=_SETTLED_SHARE)
    anchors = None
    if groups is None:
        cost = torch.cdist(centres[:1], centres).square()
    else:
        means, counts = group_means(embeddings, groups, present, n_clusters)
        anchors = normalize((means * counts[..., None]).sum(dim=0), dim=1)
        # Distance, scaled to under one member, only breaks ties.
        cost = torch.cdist(anchors[None], centres).tanh().flatten(start_dim=1) / n_clusters
        cost.scatter_add_(1, groups * n_clusters + members, -present.float())
        cost = cost.view(-1, n_clusters, n_clusters)
    soft = MATCHERS[matching](cost)
    return Prototypes(centres, members, soft, best_order(-soft), groups, anchors)


def prototype_term(
    embeddings: Tensor, present: Tensor, prototypes: Prototypes, batch: Tensor
) -> Tensor:
    """What beta weighs, for the samples ``batch``: Eq. 12, plus the pull if there are groups."""
    centres = live_centres(embeddings, present, prototypes.members[:, batch], prototypes.centres)
    loss = prototype_loss(centres, prototypes.matching)
    if prototypes.groups is None or prototypes.anchors is None:
        return loss
    return loss + pull_loss(embeddings, present, prototypes.anchors, prototypes.groups[batch])


def live_centres(embeddings: Tensor, present: Tensor, members: Tensor, centres: Tensor) -> Tensor:
    """Prototypes as means of a batch's embeddings, so that gradients reach the encoders.

    The epoch's centre counts as one more member, which covers clusters that the batch lacks.
    """
    means, counts = group_means(embeddings, members, present, centres.shape[1])
    return centres.lerp(means, (counts / (counts + 1))[..., None])


def prototype_loss(centres: Tensor, matching: Tensor) -> Tensor:
    """Eq. 12: the mean squared difference of matched prototypes, summed over pairs of views."""
    matched = matching @ centres
    # The sum over all pairs equals V times the scatter about the mean.
    return len(matched) * (matched - matched.mean(dim=0)).square().mean(dim=(1, 2)).sum()


def pull_loss(embeddings: Tensor, present: Tensor, anchors: Tensor, groups: Tensor) -> Tensor:
    """Draw each embedding toward its group's anchor (k, d) and away from the others."""
    closeness = anchors @ embeddings.mT / PULL_TEMPERATURE
    losses = cross_entropy(closeness, groups.expand_as(present), reduction="none") * present
    return (losses.sum(dim=1) / present.sum(dim=1).clamp(min=1)).sum()


def prototype_gap(matched: np.ndarray) -> float:
    """Mean distance between matched prototypes over mean distance between one view's own."""

    def mean_distance(sets: Tensor) -> float:
        return float(torch.stack([torch.pdist(one).mean() for one in sets]).mean())

    points = torch.as_tensor(matched)
    spread = mean_distance(points)
    return mean_distance(points.transpose(0, 1)) / spread if spread > 0 else 0.0


def full_data_prototypes(embeddings: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Where k-means takes ``prototypes`` (V, k, d) once it sees the hidden rows as well."""
    points = torch.tensor(embeddings, dtype=torch.float32)
    present = ~points.isnan().any(dim=2)
    start = torch.tensor(prototypes, dtype=torch.float32)
    return lloyd(points.nan_to_num(), start, present, tolerance=_SETTLED_SHARE)[1].numpy()
