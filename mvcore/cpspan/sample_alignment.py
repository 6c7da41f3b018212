"""Losses that bring one sample's embeddings in different views together.

Embeddings are (V, n, d), zero where a view is missing; ``present`` is (V, n).
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

CONTRASTIVE_TEMPERATURE = 0.5


def cosine_loss(embeddings: Tensor, present: Tensor) -> Tensor:
    """Eq. 5-6: (cosine - 1)^2, averaged over the samples that two views share.

    The sum over pairs is divided by V - 1, so that alpha means the same for any number of views.
    """
    units = normalize(embeddings, dim=2)
    cosines = (units[:, None] * units[None]).sum(dim=3)
    paired = present[:, None] & present[None]
    by_pair = ((cosines - 1).square() * paired).sum(dim=2) / paired.sum(dim=2).clamp(min=1)
    return by_pair.triu(diagonal=1).sum() / (len(embeddings) - 1)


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


SAMPLE_LOSSES = {"cosine": cosine_loss, "contrastive": contrastive_loss}
