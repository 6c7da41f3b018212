"""Does a view have anything in common with the others?"""

import numpy as np
import torch

from mvcore.numerics.neighbors import unit_rows
from mvcore.partition.mixture import stack_views

_COMPONENTS = 24
_BY_CHANCE = 4
_BEYOND_DOUBT = 20


def view_agreement(views: list[np.ndarray], observed: np.ndarray) -> np.ndarray:
    """A weight a view: 1, falling to 0.02 for a view that is independent of all the others.

    Each pair of views is tested for whether samples alike in one are alike in the other (a
    z-score of the linear Hilbert-Schmidt criterion). If no pair passes, all views count fully.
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
    excess = z.max(axis=1) - _BY_CHANCE
    # Too few shared samples to tell is no evidence against a view.
    excess[
        (observed.T.astype(int) @ observed * ~np.eye(len(views), dtype=bool)).max(axis=1) < 40
    ] = np.inf
    if np.max(z) < _BEYOND_DOUBT:
        return np.ones(len(views), dtype=np.float32)
    return np.clip(excess / (_BEYOND_DOUBT / 2 - _BY_CHANCE), 0.02, 1).astype(np.float32)
