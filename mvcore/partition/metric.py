"""Choose how to measure likeness between samples. No one way suits all data.

A view's leading components suit noisy data, and flattening them suits data with strong nuisance
directions, such as lighting.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch.nn.functional import normalize

from mvcore.numerics.graph import spectral_embedding, tapered_graph
from mvcore.numerics.kmeans import kmeans
from mvcore.numerics.neighbors import Device, nearest
from mvcore.partition.agreement import FEWEST_SHARED, MUTED, view_agreement
from mvcore.partition.fusion import fuse_views

# The leading metric keeps this many components, or k if that is more.
_LEADING = 24
# The flattened metric takes this many components for nuisance, and at most a quarter of them.
_FLATTENED = 5
# Without a k, the metrics are tried at this one: fine enough to show small clusters.
_TRIAL_CLUSTERS = 12
# Flattening must make the cuts this many times cheaper. Without nuisance it gains about a tenth.
_CLEARLY = 2
# A trial fills missing views from this many samples, or five a cluster.
_TRIAL_DONORS = 400
# k-means restarts as often as fits in this many samples x clusters, which takes about 20 ms.
_SEEDING_WORK, _MOST_RESTARTS = 80_000, 12
# A trial, which only compares metrics, makes do with this share of the restarts.
_TRIAL_EFFORT = 0.3


@dataclass(frozen=True)
class Metric:
    """A scale for each principal component, and a weight for each view."""

    components: list[np.ndarray]
    observed: np.ndarray
    scales: list[np.ndarray]
    weights: np.ndarray
    device: Device = "cpu"

    def rescale(self, views: list[np.ndarray]) -> list[np.ndarray]:
        """The principal components of any samples, in this metric."""
        return [x[:, : len(scale)] * scale for x, scale in zip(views, self.scales, strict=True)]

    def evened(self) -> Metric:
        """This metric, half whitened: one strong direction then cannot decide a partition alone."""
        scales = [
            scale * (np.einsum("ij,ij->j", x, x)[: len(scale)] + np.float32(1e-12)) ** -0.25
            for x, scale in zip(self.components, self.scales, strict=True)
        ]
        return replace(self, scales=scales)

    @cached_property
    def views(self) -> list[np.ndarray]:
        return self.rescale(self.components)

    @cached_property
    def points(self) -> np.ndarray:
        """A unit row a sample, with its missing views filled."""
        return fuse_views(self.views, self.observed, self.weights, self.device)


def choose_metric(
    views: list[np.ndarray],
    observed: np.ndarray,
    rng: np.random.Generator,
    device: Device = "cpu",
    *,
    weights: np.ndarray | None = None,
    floors: list[np.ndarray] | None = None,
) -> Metric:
    """The metric that suits the data, whatever k is. Arguments are those of ``best_partition``.

    It keeps every component, since there may be many clusters. A likelihood at some one k would
    favour flattening wherever the true k is smaller, so the neighbour graphs decide.
    """
    n_components = max(x.shape[1] for x in views)
    leading, flattened = propose_metrics(views, observed, n_components, device, weights, floors)[:2]
    has_nuisance = _CLEARLY * _cut_cost(flattened, rng) < _cut_cost(leading, rng)
    return flattened if has_nuisance else leading


def _cut_cost(metric: Metric, rng: np.random.Generator) -> float:
    """How dear it is to cut the neighbour graph of the first samples into a dozen parts."""
    first = slice(_TRIAL_DONORS)
    views = [x[first] for x in metric.views]
    points = fuse_views(views, metric.observed[first], metric.weights, metric.device)
    graph = tapered_graph(nearest(points, points, _TRIAL_CLUSTERS, exclude_self=True)[0])
    values = spectral_embedding(graph, min(_TRIAL_CLUSTERS, len(points)), rng)[0]
    # A graph that is in pieces either way must not cost nothing.
    return float(np.sum(1 - values + 1e-3))


def propose_metrics(
    views: list[np.ndarray],
    observed: np.ndarray,
    n_clusters: int,
    device: Device,
    weights: np.ndarray | None,
    floors: list[np.ndarray] | None,
) -> tuple[Metric, Metric, Metric | None]:
    """The leading and the flattened metric; if a view was muted, one that counts it after all."""
    variances = [
        np.einsum("ij,ij->j", x, x) / max(seen.sum(), 1) + 1e-12
        for x, seen in zip(views, observed.T, strict=True)
    ]
    leading, flattened, shares = [], [], []
    floors = floors or [np.zeros_like(variance) for variance in variances]
    for v, variance in enumerate(variances):
        # What discrete columns would give a component even if unrelated says nothing of clusters.
        floor = floors[v] * _unexplained(views, observed, v) if floors[v].any() else 0
        kept = np.clip(1 - floor / variance, MUTED, 1).astype(np.float32)
        signal, first = kept * variance, slice(max(n_clusters, _FLATTENED))
        lead = _leading_scale(signal, n_clusters)
        leading.append(lead * np.sqrt(kept[: len(lead)]))
        flattened.append(flattening_scale(signal) * np.sqrt(kept))
        shares.append(signal[first].sum() / variance[first].sum())
    prior = np.array(shares, dtype=np.float32)
    agreement = view_agreement(views, observed, floors)
    if weights is not None:
        prior *= np.maximum(weights / np.max(weights), 1e-6).astype(np.float32)
        if agreement[favoured := weights == np.max(weights)].max() < 1:
            agreement[favoured] = 1

    def metric(scales: list[np.ndarray], say: np.ndarray) -> Metric:
        return Metric(views, observed, scales, say / say.max(), device)

    unmuted = metric(leading, prior) if agreement.min() < 0.5 else None
    return metric(leading, prior * agreement), metric(flattened, prior * agreement), unmuted


def trial_partition(metric: Metric, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """k-means in ``metric``, on a quick fill of the missing views."""
    most = max(_TRIAL_DONORS, 5 * n_clusters)
    points = (
        metric.points
        if len(metric.observed) <= most
        else fuse_views(metric.views, metric.observed, metric.weights, metric.device, most)
    )
    return restarted_kmeans(points, n_clusters, rng, _TRIAL_EFFORT)


def restarted_kmeans(
    points: np.ndarray, n_clusters: int, rng: np.random.Generator, effort: float = 1
) -> np.ndarray:
    affordable = min(_SEEDING_WORK / (len(points) * n_clusters), _MOST_RESTARTS)
    restarts = max(1, round(effort * affordable))
    return kmeans(points, n_clusters, rng, n_init=restarts)[0]


def _unexplained(views: list[np.ndarray], observed: np.ndarray, v: int) -> np.ndarray:
    """The share of each component of view ``v`` that no other view predicts beyond chance."""
    explained = np.zeros(views[v].shape[1])
    for other in set(range(len(views))) - {v}:
        both = observed[:, v] & observed[:, other]
        if both.sum() >= FEWEST_SHARED:
            a, b = (torch.as_tensor(x[both]) for x in (views[v], views[other][:, :_LEADING]))
            a, b = (normalize(x - x.mean(dim=0), dim=0) for x in (a, b))
            # Components are uncorrelated, so their squared correlations add up.
            share = (a.T @ b).square().sum(dim=1).numpy() - b.shape[1] / len(b)
            explained = np.maximum(explained, share)
    return (2 * (1 - explained)).clip(0, 1)


def _leading_scale(variance: np.ndarray, n_clusters: int) -> np.ndarray:
    """Keep the first components, less the variance of the next, which is taken for noise."""
    count = max(n_clusters, min(_LEADING, len(variance) // 2))
    noise = variance[count] if count < len(variance) else 0
    return np.sqrt((1 - noise / variance[:count]).clip(min=1e-3), dtype=np.float32)


def flattening_scale(variance: np.ndarray) -> np.ndarray:
    """Shrink the strongest few components to the strength of the next."""
    ceiling = np.sort(variance)[::-1][min(_FLATTENED, len(variance) // 4)]
    return np.sqrt(np.minimum(1, ceiling / variance), dtype=np.float32)
