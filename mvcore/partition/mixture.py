"""Judge a partition by Gaussian clusters that share one covariance in each view.

Views are independent given the cluster, so a missing view simply adds no evidence.
"""

import numpy as np
import torch
from torch import Tensor

from mvcore.numerics.kmeans import group_means

# A yes/no column has no variance within the two sides of its own split, which a Gaussian would
# take for perfect clusters. So this multiple of its variance counts as noise.
FLOOR_WEIGHT = 2
# The share of a view's mean variance that is added to each direction: little, since faint
# directions may be the ones that part the clusters.
_RIDGE = 0.025
# This share of the total variance keeps clusters without any spread from dividing by zero.
_LEAST_SPREAD = 1e-3
# No view is trusted beyond this chance of naming a wrong group.
_LEAST_DOUBT = 0.05
# A sample that alone spans a direction would leave no variance there, and divide by zero.
_LEAST_LEFT = 0.05


def stack_views(views: list[np.ndarray]) -> Tensor:
    """Views of different widths as one (V, n, width) tensor, padded with zeros."""
    stacked = torch.zeros(
        len(views), len(views[0]), max(x.shape[1] for x in views), dtype=torch.float32
    )
    for target, x in zip(stacked, views, strict=True):
        target[:, : x.shape[1]] = torch.as_tensor(x)
    return stacked


class ViewMixture:
    """The views of one data set, ready to have partitions of it scored."""

    def __init__(
        self,
        views: list[np.ndarray],
        observed: np.ndarray,
        n_clusters: int,
        floors: list[np.ndarray] | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.widths = [x.shape[1] for x in views]
        self.points = stack_views(views)
        self.present = torch.as_tensor(observed.T.copy())
        self.counts = self.present.sum(dim=1)[:, None, None]
        self.second_moment = self.points.mT @ self.points / self.counts
        floors = floors or [np.zeros(width) for width in self.widths]
        self.floor = FLOOR_WEIGHT * stack_views([x[None] for x in floors])[:, 0].diag_embed()

    def gains(self, labels: np.ndarray) -> np.ndarray:
        """For each view, the log-likelihood a sample that ``labels`` gains over a single cluster.

        This is the determinant criterion of Friedman and Rubin (1967). It hardly changes under a
        linear map of a view, so it can compare partitions that were found with different metrics.
        """
        total, within = (
            torch.logdet(self._ridged(covariance + self.floor, self.second_moment, _RIDGE).double())
            for covariance in (self.second_moment, self._within(torch.as_tensor(labels))[2])
        )
        return ((total - within) * self.present.double().mean(dim=1) / 2).numpy()

    def information(self, labels: np.ndarray) -> np.ndarray:
        """The nats (V, n) that each view tells of each sample's label, leaving the sample out.

        Unlike :meth:`gains` it is bounded, so that one small, tight cluster cannot decide it.
        """
        own = torch.as_tensor(self.evidence(labels)).mT.softmax(dim=1)
        own = own.gather(1, torch.as_tensor(labels).expand(len(own), 1, -1))[:, 0]
        chance = (1 - _LEAST_DOUBT) * own.numpy() + _LEAST_DOUBT / self.n_clusters
        shares = np.bincount(labels)[labels] / len(labels)
        return (np.log(chance) - np.log(shares).mean()) * self.present.numpy()

    def whitened(self, labels: np.ndarray, ridge: float) -> list[np.ndarray]:
        """The views, mapped so that the clusters of ``labels`` are about round."""
        points = self.points @ self._whitener(self._within(torch.as_tensor(labels))[2], ridge)
        return [x[:, :width].numpy() for x, width in zip(points, self.widths, strict=True)]

    def evidence(self, labels: np.ndarray) -> np.ndarray:
        """Log-likelihoods (V, n, k), each sample being left out of the means and the covariance."""
        own = torch.as_tensor(labels)
        means, sizes, within = self._within(own)
        whitener = self._whitener(within, _RIDGE)
        # Samples run along the last axis from here on, which is several times as fast.
        points, centres = whitener.mT @ self.points.mT, means @ whitener
        products = centres @ centres.mT
        lengths = products.diagonal(dim1=1, dim2=2)[..., None]
        distances = torch.baddbmm(lengths, centres, points, alpha=-2)
        distances += points.square_().sum(dim=1, keepdim=True)
        place = own.expand(len(means), 1, -1)
        to_own = distances.gather(1, place)
        # The product of the sample's offsets from its own mean and from each mean.
        overlaps = (distances + to_own - (lengths + lengths.mT - 2 * products)[:, :, own]) / 2

        # Leaving its cluster moves that mean away from the sample by this factor.
        size = sizes[:, None, own]
        stretch = size / (size - 1).clamp(min=1)
        # The Sherman-Morrison formula takes the sample out of the covariance.
        weight = stretch / self.counts
        distances += overlaps.square_() * (weight / (1 - weight * to_own).clamp(min=_LEAST_LEFT))

        # The mean of few samples is uncertain, which widens the cluster for a newcomer.
        from_own = distances.gather(1, place) * stretch.square() / (1 + 1 / (size - 1).clamp(min=1))
        distances /= 1 + 1 / sizes.clamp(min=1)[..., None]
        distances.scatter_(1, place, from_own)
        if (sizes <= 1).any():
            # A cluster that no other sample shows in this view gets the view's average vote.
            others = sizes[..., None] - (torch.arange(self.n_clusters)[:, None] == own).to(sizes)
            distances = torch.where(others > 0, distances, distances.mean(dim=1, keepdim=True))
        return distances.mul_(self.present[:, None]).mul_(-0.5).mT.numpy()

    def _within(self, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        means, sizes = group_means(self.points, labels, self.present, self.n_clusters)
        between = (means * sizes[..., None]).mT @ means / self.counts
        return means, sizes, self.second_moment - between

    def _whitener(self, within: Tensor, ridge: float) -> Tensor:
        ridged = self._ridged(
            self._ridged(within, within, ridge), self.second_moment, _LEAST_SPREAD
        )
        return torch.linalg.inv(torch.linalg.cholesky(ridged.double())).mT.float()

    def _ridged(self, covariance: Tensor, yardstick: Tensor, ridge: float) -> Tensor:
        variance = yardstick.diagonal(dim1=1, dim2=2).sum(dim=1) / torch.tensor(self.widths)
        identity = torch.eye(covariance.shape[1], dtype=covariance.dtype)
        return covariance + (ridge * variance + 1e-9)[:, None, None] * identity
