"""Each view's prototypes (Eq. 2), and their matching across views (Eq. 7-8)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mvcore.cpspan.matching import MATCHERS, best_order
from mvcore.numerics.kmeans import group_means, lloyd

# A view's k-means has settled when an iteration moves at most this share of the samples.
_SETTLED_SHARE = 0.01


@dataclass(frozen=True)
class Prototypes:
    centres: Tensor  # (V, k, d), in each view's own numbering
    members: Tensor  # (V, n), likewise; arbitrary where the view is missing
    matching: Tensor  # (V, k, k): matching[v] @ centres[v] lines view v up with the anchors
    order: Tensor  # (V, k): the permutation nearest to each matching
    anchors: Tensor | None  # (k, d) the direction of each starting group's mean embedding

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
    return Prototypes(centres, members, soft, best_order(-soft), anchors)


def live_centres(embeddings: Tensor, present: Tensor, members: Tensor, centres: Tensor) -> Tensor:
    """Prototypes as means of a batch's embeddings, so that gradients reach the encoders.

    The epoch's centre counts as one more member, which covers clusters that the batch lacks.
    """
    means, counts = group_means(embeddings, members, present, centres.shape[1])
    return centres.lerp(means, (counts / (counts + 1))[..., None])


def prototype_gap(matched: np.ndarray) -> float:
    """Mean distance between matched prototypes over mean distance between one view's own."""

    def mean_distance(sets: Tensor) -> float:
        return float(torch.stack([torch.pdist(one).mean() for one in sets]).mean())

    points = torch.as_tensor(matched)
    spread = mean_distance(points)
    return mean_distance(points.transpose(0, 1)) / spread if spread > 0 else 0.0


def sample_angle(embeddings: Tensor, present: Tensor) -> float:
    """The mean angle, in degrees, between two observed views of one sample."""
    units = normalize(embeddings, dim=2).transpose(0, 1)
    paired = (present.T[:, None] & present.T[..., None]).triu(diagonal=1)
    return float((units @ units.mT)[paired].clamp(-1, 1).arccos().rad2deg().mean())
