"""Does the data fall into parts more easily than one cloud with the same covariance would?

As in SigClust (Liu et al., 2008) and M3C (John et al., 2020), the data is compared with references
that have no clusters. The smallest eigenvalues of a graph's Laplacian are the cost of cutting it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mvcore.assessment.space import UntrainedSpace, untrained_space
from mvcore.data import MultiViewData
from mvcore.numerics.algebra import TORCH
from mvcore.numerics.arrays import make_rng

# Skewed and discrete clouds are never quite like the references, however many samples there are.
NEEDED_CONTRAST = 1.7
_BEYOND_DOUBT = 5
_MOST_SAMPLES = 600
_FEWEST_SAMPLES = 12
_MOST_PARTS = 12
_NEIGHBORS = 16
_MOST_COMPONENTS = 16
_NUISANCES = 5
# A rarer pattern of missing views has too few rows to mix.
_FEWEST_MIXED = 6
# Keeps the cost of a graph that is already in pieces above zero.
_LEAST_COST = 1e-3

type _Draw = Callable[[tuple[int, int]], np.ndarray]


@dataclass(frozen=True)
class Structure:
    """Whether the data has clusters at all. It says nothing of how many."""

    clustered: bool
    contrast: float
    """How many times cheaper the data is to cut than the references. About 1 for one cloud."""
    statement: str


def find_structure(data: MultiViewData, seed: int = 0) -> Structure:
    """Test ``data`` for clusters, without k and without a fit."""
    return structure_of(untrained_space(data, seed), make_rng(seed))


def structure_of(space: UntrainedSpace, rng: np.random.Generator) -> Structure:
    if (n_samples := len(space.rows)) < _FEWEST_SAMPLES:
        return Structure(False, 1.0, f"Too few distinct samples to test for clusters: {n_samples}.")
    contrast = _contrast(space, space.views, 3 if n_samples > _MOST_SAMPLES / 2 else 6, rng)
    if contrast < NEEDED_CONTRAST:
        # Lighting or batch can drown the clusters. A second look has to be beyond doubt.
        rest = [_toned_down(x) for x in space.views]
        if (beneath := _contrast(space, rest, 1, rng)) > _BEYOND_DOUBT:
            return _verdict(beneath, "with its strongest few directions toned down, it")
    return _verdict(contrast, "it")


def reference_points(space: UntrainedSpace, rng: np.random.Generator) -> np.ndarray:
    """What ``space.points`` would be if the data were one bell-shaped cloud."""
    from mvcore.partition.fusion import fuse_views

    cloud = _cloud(space.views, space.observed, rng.standard_normal)
    return fuse_views(cloud, space.observed, space.weights)


def _contrast(
    space: UntrainedSpace, views: list[np.ndarray], rounds: int, rng: np.random.Generator
) -> float:
    observed, weights = space.observed[:_MOST_SAMPLES], space.weights
    views = [_evened(x)[:_MOST_SAMPLES] for x in views]
    costs = _cut_costs(views, observed, weights, rng)
    # A flat cloud is cheaper to cut than a bell-shaped one, and the data has to beat both.
    shapes: list[_Draw] = [rng.standard_normal, lambda size: rng.uniform(-1, 1, size)]
    references = []
    for _ in range(rounds):
        references.append(
            [_cut_costs(_cloud(views, observed, s), observed, weights, rng) for s in shapes]
        )
        contrast = float(np.exp((np.mean(references, axis=0).min(axis=0) - costs).max()))
        if contrast > _BEYOND_DOUBT:
            break
    return contrast


def _verdict(contrast: float, subject: str) -> Structure:
    measure = subject + " comes apart {} times as easily as one cloud with the same covariance"
    if contrast >= NEEDED_CONTRAST:
        statement = f"The data has clusters: {measure.format(f'{contrast:.1f}')}."
    else:
        statement = (
            f"No evidence that the data has clusters: {measure.format(f'{contrast:.2f}')}, and "
            f"clusters need {NEEDED_CONTRAST}."
        )
    return Structure(contrast >= NEEDED_CONTRAST, contrast, statement)


def _toned_down(x: np.ndarray) -> np.ndarray:
    """The first few components, shrunk to the spread of the next."""
    spreads = np.linalg.norm(x, axis=0) + 1e-12
    return x * np.minimum(1, spreads[min(_NUISANCES, len(spreads) // 4)] / spreads)


def _evened(x: np.ndarray) -> np.ndarray:
    """The leading components, less the variance of the next, which is taken for noise.

    Each spread is then cut to its square root, so that one strong gradient cannot hide clusters.
    """
    energy = np.einsum("ij,ij->j", x, x) + 1e-12
    count = int(np.clip(len(energy) // 2, 2, _MOST_COMPONENTS))
    noise = energy[count:].max(initial=0)
    return (x * np.sqrt((1 - noise / energy).clip(min=1e-3)) / energy**0.25)[:, :count]


def _cut_costs(
    views: list[np.ndarray], observed: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The log of the cost of cutting the neighbour graph into 2, 3, ... parts."""
    from mvcore.numerics.graph import spectral_embedding, tapered_graph
    from mvcore.numerics.neighbors import nearest
    from mvcore.partition.fusion import fuse_views

    points = fuse_views(views, observed, weights)
    count = int(np.clip(len(points) / 6, 6, _NEIGHBORS))
    graph = tapered_graph(nearest(points, points, count, exclude_self=True)[0])
    values = spectral_embedding(graph, int(np.clip(len(points) // 12, 3, _MOST_PARTS)), rng)[0]
    return np.log(np.cumsum((1 - values[1:]).clip(min=0) + _LEAST_COST))


def _cloud(views: list[np.ndarray], observed: np.ndarray, draw: _Draw) -> list[np.ndarray]:
    """One cloud with the covariances of ``views``, within each pattern of missing views."""
    widths = [x.shape[1] for x in views]
    joined = np.hstack(views)
    cloud = np.empty_like(joined)
    for pattern in np.unique(observed, axis=0):
        rows = (observed == pattern).all(axis=1)
        if (count := rows.sum()) >= _FEWEST_MIXED:
            _, spread, axes = TORCH.linalg("svd", joined[rows], full_matrices=False)
            scores = TORCH.linalg("qr", draw((count, len(spread))))[0]
            cloud[rows] = TORCH.product(scores * spread, axes)
        else:
            holders = joined[observed[:, pattern].all(axis=1)]
            blends = draw((count, len(holders))).astype(np.float32)
            blends /= np.linalg.norm(blends, axis=1, keepdims=True)
            cloud[rows] = TORCH.product(blends, holders) * np.repeat(pattern, widths)
    return np.split(cloud, np.cumsum(widths)[:-1], axis=1)
