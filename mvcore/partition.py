"""The starting groups: a first partition of the samples, found before any training.

No one metric suits all data. Leading components suit noisy views, whitening suits views with
strong nuisance directions, and correlated directions suit views that share little else. So each
proposes partitions, and a label-free score picks among them.
"""

import numpy as np
import torch

from mvcore.graph import fuse_views, shared_neighbor_graph, spectral_embedding
from mvcore.kmeans import kmeans
from mvcore.mixture import ViewMixture
from mvcore.neighbors import nearest, unit_rows


def best_partition(
    views: list[np.ndarray],
    observed: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
    device: torch.device,
) -> tuple[np.ndarray, np.ndarray]:
    mixture = ViewMixture(views, observed, n_clusters)
    candidates = []
    for metric in (leading(views, n_clusters), flattened(views)):
        points = fuse_views(metric, observed)
        n = int(np.clip(0.6 * len(points) / n_clusters, 4, 25))
        indices = nearest(points, points, n, exclude_self=True, device=device)[0]
        vectors = spectral_embedding(shared_neighbor_graph(indices), n_clusters, rng)[1]
        candidates.append(kmeans(unit_rows(vectors), n_clusters, rng)[0])
        candidates.append(kmeans(points, n_clusters, rng)[0])
    return mixture.refine(max(candidates, key=mixture.score)), np.ones(len(views), np.float32)


def leading(views, n_clusters):
    return [x[:, : max(24, n_clusters)] for x in views]


def flattened(views):
    out = []
    for x in views:
        spread = np.sqrt(np.square(x).mean(axis=0)) + 1e-12
        out.append(x * np.minimum(1, spread[min(5, len(spread) // 4)] / spread))
    return out
