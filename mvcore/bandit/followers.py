"""Clusters for the samples that are no landmark."""

import numpy as np
import torch

from mvcore.numerics.kmeans import group_means
from mvcore.numerics.neighbors import nearest

_MOST_VOTERS = 15
_VOTE_WEIGHT = 10


class Followers:
    """Places samples by the votes of their nearest landmarks, and by the clusters' means.

    Votes follow any shape but are noisy, and means are steady but assume round clusters. So the
    means only weigh in among the clusters that have a vote.
    """

    def __init__(self, landmarks: np.ndarray, labels: np.ndarray) -> None:
        self._landmarks, self._labels = landmarks, labels
        points, groups = torch.as_tensor(landmarks), torch.as_tensor(labels)
        n_clusters = int(labels.max()) + 1
        means, sizes = group_means(
            points[None], groups[None], points.new_ones(1, len(labels)), n_clusters
        )
        self._means = means[0]
        self._variance = float((points - self._means[groups]).square().mean()) + 1e-12
        self._n_voters = int(np.clip(int(sizes.median()) // 2, 1, _MOST_VOTERS))

    def assign(self, samples: np.ndarray) -> np.ndarray:
        """``samples`` lie in the landmarks' space, with zeros where a view is missing."""
        voters = torch.as_tensor(self._labels[nearest(samples, self._landmarks, self._n_voters)[0]])
        points = torch.as_tensor(samples, dtype=self._means.dtype)
        votes = points.new_zeros(len(samples), len(self._means))
        votes.scatter_add_(1, voters, points.new_ones(voters.shape))
        closeness = points @ self._means.T - (points != 0).float() @ self._means.T.square() / 2
        return (_VOTE_WEIGHT * votes.log() + closeness / self._variance).argmax(dim=1).numpy()
