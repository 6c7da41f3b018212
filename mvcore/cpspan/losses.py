"""The terms of the objective (Eq. 13), a function each.

Embeddings are (V, n, d), zero where a view is missing; ``present`` is (V, n).
"""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss, normalize

CONTRASTIVE_TEMPERATURE = 0.5
PULL_TEMPERATURE = 0.3


def reconstruction_loss(x: Tensor, rebuilt: Tensor, present: Tensor, own_columns: Tensor) -> Tensor:
    """Eq. 1: each view's mean squared error over its observed rows, summed over the views.

    ``x`` and ``rebuilt`` are (V, n, width); ``own_columns`` (V, 1, width) is 0 in the padding.
    """
    counted = present[..., None] * own_columns
    weights = counted / counted.sum(dim=(1, 2), keepdim=True).clamp(min=1)
    return torch.dot(mse_loss(rebuilt, x, reduction="none").flatten(), weights.flatten())


def contrastive_loss(
    embeddings: Tensor, present: Tensor, temperature: float = CONTRASTIVE_TEMPERATURE
) -> Tensor:
    """Eq. 3-4 on unit embeddings, over V - 1. Negatives are other samples in other views."""
    view, sample = present.nonzero(as_tuple=True)
    units = normalize(embeddings[view, sample], dim=1)
    logits = units @ units.T / temperature
    other_view, same_sample = view[:, None] != view, sample[:, None] == sample
    negative = other_view & ~same_sample
    positive = other_view & same_sample & negative.any(dim=1, keepdim=True)
    log_total = logits.masked_fill(~negative, -1e4).logsumexp(dim=1, keepdim=True)
    return (
        torch.where(positive, log_total - logits, 0).sum() / present.shape[1] / (len(present) - 1)
    )


def cosine_loss(embeddings: Tensor, present: Tensor) -> Tensor:
    """Eq. 5-6: (cosine - 1)^2, averaged over the samples that two views share.

    The sum over pairs is divided by V - 1, so that alpha means the same for any number of views.
    """
    units = normalize(embeddings, dim=2)
    cosines = (units[:, None] * units[None]).sum(dim=3)
    paired = present[:, None] & present[None]
    by_pair = ((cosines - 1).square() * paired).sum(dim=2) / paired.sum(dim=2).clamp(min=1)
    return by_pair.triu(diagonal=1).sum() / (len(embeddings) - 1)


def prototype_loss(centres: Tensor, matching: Tensor) -> Tensor:
    """Eq. 12: the mean squared difference of matched prototypes, summed over pairs of views."""
    matched = matching @ centres
    # The sum over all pairs equals V times the scatter about the mean.
    return len(matched) * (matched - matched.mean(dim=0)).square().mean(dim=(1, 2)).sum()


def pull_loss(embeddings: Tensor, present: Tensor, anchors: Tensor, groups: Tensor) -> Tensor:
    """Not in the paper: draw each embedding toward its group's anchor (k, d), away from others."""
    closeness = anchors @ embeddings.mT / PULL_TEMPERATURE
    losses = cross_entropy(closeness, groups.expand_as(present), reduction="none") * present
    return (losses.sum(dim=1) / present.sum(dim=1).clamp(min=1)).sum()


SAMPLE_LOSSES = {"cosine": cosine_loss, "contrastive": contrastive_loss}
