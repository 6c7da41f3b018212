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


def projection_steps(
    cost: Any, n_descents: int = 30, n_cycles: int = 10
) -> Iterator[tuple[str, Tensor]]:
    """Yield the name of each step and the matrix after it.

    Each descent is a step down the cost, followed by cycles of Dykstra's alternating projections
    onto the three constraints of Eq. 7.
    """
    cost = torch.as_tensor(cost)
    k = cost.shape[-1]
    # Constants in a row or column change no matching, and would only distort the step size.
    slope = cost - cost.mean(dim=-1, keepdim=True)
    slope = slope - slope.mean(dim=-2, keepdim=True)
    slope = slope / slope.square().mean(dim=(-2, -1), keepdim=True).clamp(min=1e-24).sqrt()
    matching = torch.full_like(cost, 1 / k)
    clipped = torch.zeros_like(cost)
    yield "start", matching
    for step in np.geomspace(0.3 / k, 3, n_descents):
        matching = matching - step * slope
        yield "descent", matching
        for _ in range(n_cycles):
            matching = unit_row_sums(matching)
            yield "Eq. 10", matching
            matching = unit_column_sums(matching)
            yield "Eq. 11", matching
            # Dykstra's correction gives back what was clipped; the two affine sets need none.
            corrected = matching + clipped
            matching = corrected.relu()
            clipped = corrected - matching
            yield "Eq. 9", matching


def unit_row_sums(matching: Tensor) -> Tensor:
    """Eq. 10."""
    return matching - (matching.sum(dim=-1, keepdim=True) - 1) / matching.shape[-1]


def unit_column_sums(matching: Tensor) -> Tensor:
    """Eq. 11."""
    return matching - (matching.sum(dim=-2, keepdim=True) - 1) / matching.shape[-2]


MATCHERS = {"hungarian": hungarian, "projection": project}
