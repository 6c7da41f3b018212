"""The chance that a sample is in the right cluster.

The trained embedding cannot tell, since it was drawn toward the clusters. So a mixture of linear
discriminants is fitted to the untrained features of two thirds of the samples, three times. It
starts from the clusters and is free to drift, which it does where the data does not hold it. How
often it agrees with the clusters on the samples that it did not see sets the mean confidence.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mvcore.data.preprocess import WILD
from mvcore.numerics.algebra import TORCH
from mvcore.numerics.pca import principal_axes

_FOLDS = 3
_MOST_ROWS, _ROWS_A_CLUSTER = 1_500, 15
# With more features than this allows, views of pure noise can be made to agree.
_SAMPLES_A_FEATURE, _MOST_FEATURES = 8, 64
_MOST_ROUNDS = 30
# The mixture has settled when a round moves this much of a sample's membership, on average.
_SETTLED = 0.01
# Added to the diagonal, in units of its mean: of the features' scatter, and of the scores'.
_FEATURE_RIDGE, _SCORE_RIDGE = 3.0, 0.1


@dataclass(frozen=True)
class Calibration:
    """Log-odds of the clusters, to which each observed view adds. An imputed one adds nothing."""

    slopes: np.ndarray  # (V, width, k)
    offsets: np.ndarray  # (V, 1, k)
    prior: np.ndarray  # (k,)

    @classmethod
    @torch.no_grad()
    def fit(
        cls, x: Tensor, present: Tensor, labels: np.ndarray, k: int, view_weights: np.ndarray
    ) -> Calibration:
        """``x`` is (V, n, width), in shuffled order."""
        labels = labels[: max(_MOST_ROWS, _ROWS_A_CLUSTER * k)]
        own = torch.as_tensor(labels)
        x, present = x[:, : len(own)].cpu(), present[:, : len(own), None].cpu().float()
        axes = _leading_axes(x, present, k)
        x = x @ axes
        # Each fold gets its share of each cluster.
        folds = own.argsort(stable=True)[: len(own) // _FOLDS * _FOLDS].view(-1, _FOLDS).T
        if not folds.numel():
            folds = torch.arange(len(own)).expand(_FOLDS, -1)
        others = torch.hstack([folds.roll(step, 0) for step in range(1, _FOLDS)])
        say = torch.as_tensor(view_weights / view_weights.max()).float()[:, None, None, None]
        start = torch.eye(k, dtype=x.dtype)[own[others]]
        slopes, offsets, prior = _settle(x[:, others], present[:, others], start, say)
        held_out = ((x[:, folds] @ slopes + offsets) * present[:, folds]).sum(dim=0) + prior
        agreement = held_out.softmax(dim=2).gather(2, own[folds][..., None]).mean()

        slopes, offsets, prior = slopes.mean(dim=1), offsets.mean(dim=1), prior.mean(dim=(0, 1))
        log_odds = ((x @ slopes + offsets) * present).sum(dim=0) + prior
        scale = _scale_for(_led_by(log_odds.numpy(), labels), float(agreement))
        return cls(*(scale * part.numpy() for part in (axes @ slopes, offsets, prior)))

    def chances(
        self, x: np.ndarray, observed: np.ndarray, remoteness: np.ndarray, labels: np.ndarray
    ) -> np.ndarray:
        """(n, k). A view that is like no fitted sample says less, and soon nothing."""
        say = observed * np.exp((WILD - remoteness).clip(max=0))
        by_view = TORCH.product(x, self.slopes) + self.offsets
        log_odds = np.einsum("vnk,nv->nk", by_view, say) + self.prior
        odds = np.exp(_led_by(log_odds, labels))
        return odds / odds.sum(axis=1, keepdims=True)


def _settle(
    x: Tensor, present: Tensor, members: Tensor, say: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Expectation-maximisation on (V, folds, n, width), from the memberships (folds, n, k).

    A ridge regression scores each sample as if it had been left out. Gaussian clusters of those
    scores then weigh the view by how well it really predicts.
    """
    n_present = present.sum(dim=2, keepdim=True).clamp(min=1)
    centre = present.mT @ x / n_present
    x = (x - centre) * present
    solver = torch.linalg.inv(_ridged(x.mT @ x, _FEATURE_RIDGE)) @ x.mT
    leverage = (x * solver.mT).sum(dim=3, keepdim=True)
    for _ in range(_MOST_ROUNDS):
        sizes = present.mT @ members
        targets = (members - sizes / n_present) * present
        coefficients = solver @ targets
        scores = (x @ coefficients - leverage * targets) / (1 - leverage)
        means = scores.mT @ members / (sizes + 1)
        within = (scores.mT @ scores - (means * sizes) @ means.mT) / n_present
        directions = say * torch.linalg.solve(_ridged(within, _SCORE_RIDGE), means)
        offsets = -(means * directions).sum(dim=2, keepdim=True) / 2
        prior = (members.sum(dim=1, keepdim=True) + 1).log()
        log_odds = ((scores @ directions + offsets) * present).sum(dim=0) + prior
        # Without the floor, far clusters get subnormal shares, on which products are slow.
        before, members = members, log_odds.softmax(dim=2).clamp(min=1e-10)
        if (members - before).abs().sum(dim=2).mean() < _SETTLED:
            break
    slopes = coefficients @ directions
    return slopes, offsets - centre @ slopes, prior


def _ridged(scatter: Tensor, ridge: float) -> Tensor:
    diagonal = scatter.diagonal(dim1=-2, dim2=-1)
    mean = diagonal.sum(dim=-1) / (diagonal > 0).sum(dim=-1).clamp(min=1)
    identity = torch.eye(scatter.shape[-1], dtype=scatter.dtype)
    return scatter + (ridge * mean + 1e-6)[..., None, None] * identity


def _leading_axes(x: Tensor, present: Tensor, k: int) -> Tensor:
    """(V, width, count): as many of each view's principal axes as the samples can support."""
    n_views, _, width = x.shape
    supported = int(present.sum()) // n_views**2 // _SAMPLES_A_FEATURE
    count = min(max(k + 2, supported), width, _MOST_FEATURES)
    axes = x.new_zeros(n_views, width, count)
    for target, view, seen in zip(axes, x.numpy(), present.numpy()[..., 0] > 0, strict=True):
        if seen.any():
            found = principal_axes(view[seen], count, algebra=TORCH)
            target[:, : found.shape[1]] = torch.as_tensor(found)
    return axes


def _led_by(log_odds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Log-odds against each sample's own cluster, which a rival can at most draw level with."""
    places = np.arange(len(labels)), labels
    behind = (log_odds - log_odds[places][:, None]).clip(max=-1e-3)
    behind[places] = 0
    return behind


def _scale_for(log_odds: np.ndarray, confidence: float) -> float:
    """The factor, up to 1, that brings the mean confidence down to ``confidence``."""
    low, high = 0.0, 1.0
    for _ in range(12):
        middle = (low + high) / 2
        too_sure = np.mean(1 / np.exp((middle * log_odds).clip(min=-50)).sum(axis=1)) > confidence
        low, high = (low, middle) if too_sure else (middle, high)
    return high
