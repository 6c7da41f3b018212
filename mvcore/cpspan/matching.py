"""Match two sets of prototypes (Eq. 7-11). Costs and matchings are (..., k, k)."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor


def hungarian(cost: Tensor) -> Tensor:
    """The exact solution of Eq. 7: the permutation matrix of least total cost."""
    return torch.eye(cost.shape[-1]).to(cost)[best_order(cost)]


def best_order(cost: Tensor) -> Tensor:
    """For each row, its column in the cheapest one-to-one matching."""
    flat = cost.detach().reshape(-1, *cost.shape[-2:]).cpu().numpy()
    columns = np.stack([linear_sum_assignment(one)[1] for one in flat])
    return torch.as_tensor(columns, device=cost.device).reshape(cost.shape[:-1])


def project(cost: Tensor) -> Tensor:
    """Eq. 7 by the projections of Eq. 9-11; differentiable in ``cost``."""
    return deque(projection_steps(cost), maxlen=1)[0][1]


def projection_steps(cost: Any, max_cycles: int = 1_000) -> Iterator[tuple[str, Tensor]]:
    """Yield the name of each step and the matrix after it.

    Each cycle steps down the cost and projects onto the three constraints of Eq. 7 in turn. What
    Eq. 9 clips is remembered and fed back (Douglas-Rachford splitting): plain alternation would
    settle on a matrix that is feasible but not the cheapest.
    """
    cost = torch.as_tensor(cost)
    # Constants in a row or column change no matching, and would only distort the step size.
    slope = cost - cost.mean(dim=-1, keepdim=True)
    slope = slope - slope.mean(dim=-2, keepdim=True)
    slope = slope / slope.square().mean(dim=(-2, -1), keepdim=True).clamp(min=1e-24).sqrt()
    matching = torch.full_like(cost, 1 / cost.shape[-1])
    clipped = torch.zeros_like(cost)
    yield "start", matching
    for _ in range(max_cycles):
        before = matching
        matching = matching - slope - clipped
        yield "descent", matching
        matching = unit_row_sums(matching)
        yield "Eq. 10", matching
        balanced = unit_column_sums(matching)
        yield "Eq. 11", balanced
        matching = (balanced + clipped).relu()
        clipped = clipped + balanced - matching
        yield "Eq. 9", matching
        if ((matching - before).abs() + (matching - balanced).abs()).max() < 1e-4:
            return


def unit_row_sums(matching: Tensor) -> Tensor:
    """Eq. 10."""
    return matching - (matching.sum(dim=-1, keepdim=True) - 1) / matching.shape[-1]


def unit_column_sums(matching: Tensor) -> Tensor:
    """Eq. 11."""
    return matching - (matching.sum(dim=-2, keepdim=True) - 1) / matching.shape[-2]


MATCHERS = {"hungarian": hungarian, "projection": project}
