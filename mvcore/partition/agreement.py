"""Which views describe the same clusters, and which are better left out?"""

import numpy as np
import torch
from scipy.sparse.csgraph import connected_components

from mvcore.numerics.kmeans import kmeans
from mvcore.numerics.neighbors import unit_rows
from mvcore.partition.mixture import FLOOR_WEIGHT, stack_views

# Not zero: a sample that has only a muted view is still placed by it.
MUTED = 0.02
_COMPONENTS = 24
# Between independent views, a z-score passes the first once in 100 and the second almost never.
BY_CHANCE, _BEYOND_DOUBT = 4, 10
# Fewer shared samples than this cannot show that a view is unrelated.
FEWEST_SHARED = 40
# What a cut in two gains on an unrelated yes/no column, on noise, and at least on clear clusters.
_YES_NO, _SLICED_NOISE, _CLEAR_SPLIT = 0.2, 0.36, 0.5
# Gains within this ratio differ by chance.
_AS_CLEAR = 0.7


def view_agreement(
    views: list[np.ndarray], observed: np.ndarray, floors: list[np.ndarray] | None = None
) -> np.ndarray:
    """A weight a view: 1, falling to ``MUTED`` for a view that is unrelated to those that count.

    Views that depend on each other form a camp. If there are several camps, the one whose views
    split most clearly counts, and so does any that is as clear. If none does, all count.
    """
    z = view_dependence(views, observed)
    shared = observed.T.astype(int) @ observed
    np.fill_diagonal(shared, 0)
    unknown = shared.max(axis=1) < FEWEST_SHARED
    z[unknown], z[:, unknown] = 0, 0
    n_camps, camp = connected_components(z > _BEYOND_DOUBT, directed=False)
    if n_camps == 1 or unknown.all():
        return np.ones(len(views), dtype=np.float32)
    floors = floors or [np.zeros(x.shape[1]) for x in views]
    clarity = [
        _split_gain(x[seen], floor)
        for x, seen, floor in zip(views, observed.T, floors, strict=True)
    ]
    votes = np.bincount(camp, (np.clip(clarity, _YES_NO, _CLEAR_SPLIT) - _YES_NO) * ~unknown)
    counts = votes[camp] >= _AS_CLEAR * votes.max() * (votes.max() > _SLICED_NOISE - _YES_NO)
    by_link = (z[:, counts].max(axis=1) - BY_CHANCE) / (_BEYOND_DOUBT - BY_CHANCE)
    return np.where(counts | unknown, 1, by_link.clip(MUTED, 1)).astype(np.float32)


def view_dependence(views: list[np.ndarray], observed: np.ndarray) -> np.ndarray:
    """For each pair of views, how surely samples alike in one are alike in the other.

    This is a z-score of the linear Hilbert-Schmidt criterion (Gretton et al., 2005).
    """
    units = stack_views([unit_rows(x[:, :_COMPONENTS]) for x in views])
    seen = torch.as_tensor(observed)
    z = np.zeros((len(views), len(views)))
    for i, j in zip(*np.triu_indices(len(views), 1), strict=True):
        pair = units[[i, j]][:, seen[:, i] & seen[:, j]]
        a, b = pair - pair.mean(dim=1, keepdim=True)
        scale = (a.T @ a).norm() * (b.T @ b).norm() * 2**0.5
        if scale > 0:
            own = a.square().sum(dim=1) @ b.square().sum(dim=1)
            z[i, j] = z[j, i] = len(a) * ((a.T @ b).square().sum() - own) / scale
    return z


def _split_gain(x: np.ndarray, floor: np.ndarray) -> float:
    """The log-likelihood a sample that the best cut of one view in two gains along its direction.

    Half of a typical component's variance counts as noise, so that a cut gains most where many
    columns agree on it.
    """
    variances = np.square(x).mean(axis=0) + 1e-12
    noise = np.median(variances) / 2 + FLOOR_WEIGHT * floor
    scaled = (x / np.sqrt(noise))[:, :_COMPONENTS].astype(np.float32)
    first, second = kmeans(scaled, 2, np.random.default_rng(0))[1]
    along = np.einsum("ij,j->i", scaled, unit_rows(first - second))
    between = max(-np.dot(first, second), 0)
    return float(np.log((along.var() + 1) / (max(along.var() - between, 0) + 1)) / 2)
