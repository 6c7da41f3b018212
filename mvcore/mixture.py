"""Judge and polish a partition with Gaussian clusters that share one covariance in each view.

Views are independent given the cluster, so a missing view simply adds no evidence.
"""

import numpy as np
import torch
from torch import Tensor

from mvcore.kmeans import group_means
from mvcore.neighbors import unit_rows


def stack_views(views: list[np.ndarray]) -> Tensor:
    """Views of different widths as one (V, n, width) tensor, padded with zeros."""
    stacked = torch.zeros(len(views), len(views[0]), max(x.shape[1] for x in views))
    for target, x in zip(stacked, views, strict=True):
        target[:, : x.shape[1]] = torch.as_tensor(x)
    return stacked


class ViewMixture:
    """The views of one data set, ready to have partitions of it scored and refined."""

    def __init__(self, views: list[np.ndarray], observed: np.ndarray, n_clusters: int) -> None:
        self.n_clusters = n_clusters
        self.widths = [x.shape[1] for x in views]
        # A row of two or three numbers would lose too much of itself with its length.
        self.points = stack_views([unit_rows(x) if x.shape[1] > 3 else x for x in views])
        self.present = torch.as_tensor(observed.T.copy())
        self.counts = self.present.sum(dim=1)[:, None, None]
        self.second_moment = self.points.mT @ self.points / self.counts

    def score(self, labels: np.ndarray) -> float:
        """Log-likelihood a sample, up to a constant: the determinant criterion of Friedman and
        Rubin (1967). It hardly changes under a linear map of a view, so it can compare
        partitions that were found with different metrics."""
        within = self._within(torch.as_tensor(labels))[2]
        log_volumes = torch.logdet(self._ridged(within, self.second_moment, 0.02).double())
        return -float(log_volumes @ self.present.double().mean(dim=1)) / 2

    def whitened(self, labels: np.ndarray, ridge: float) -> list[np.ndarray]:
        """The views, mapped so that the clusters of ``labels`` are about round."""
        points = self.points @ self._whitener(self._within(torch.as_tensor(labels))[2], ridge)
        return [x[:, :width].numpy() for x, width in zip(points, self.widths, strict=True)]

    def evidence(self, labels: np.ndarray) -> np.ndarray:
        """Log-likelihoods (V, n, k), each sample being left out of its own cluster's mean."""
        own = torch.as_tensor(labels)
        means, sizes, within = self._within(own)
        whitener = self._whitener(within, 0.2)
        distances = torch.cdist(self.points @ whitener, means @ whitener).square()
        # The mean of few samples is uncertain, which widens the cluster for a newcomer.
        widening = 1 + 1 / sizes.clamp(min=0.5)
        leaving = sizes / (sizes - 1).clamp(min=1)
        factors = torch.where(
            own[:, None] == torch.arange(self.n_clusters), leaving[:, None], 1 / widening[:, None]
        )
        return (-distances * factors * self.present[..., None] / 2).numpy()

    def refine(self, labels: np.ndarray, n_rounds: int = 3) -> np.ndarray:
        """Move each sample to its likeliest cluster, stopping before a cluster would vanish."""
        for _ in range(n_rounds):
            moved = self.evidence(labels).sum(axis=0).argmax(axis=1)
            if np.array_equal(moved, labels) or len(np.unique(moved)) < len(np.unique(labels)):
                break
            labels = moved
        return labels

    def _within(self, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        means, sizes = group_means(self.points, labels, self.present, self.n_clusters)
        between = (means * sizes[..., None]).mT @ means / self.counts
        return means, sizes, self.second_moment - between

    def _whitener(self, within: Tensor, ridge: float) -> Tensor:
        ridged = self._ridged(self._ridged(within, within, ridge), self.second_moment, 1e-3)
        return torch.linalg.inv(torch.linalg.cholesky(ridged.double())).mT.float()

    def _ridged(self, covariance: Tensor, yardstick: Tensor, ridge: float) -> Tensor:
        variance = yardstick.diagonal(dim1=1, dim2=2).sum(dim=1) / torch.tensor(self.widths)
        identity = torch.eye(covariance.shape[1])
        return covariance + (ridge * variance + 1e-9)[:, None, None] * identity
