"""The user's choices for single views, as both estimators take them."""

from typing import Any

import numpy as np

from mvcore.errors import InputError, name_some

# A view of weight 0 must still place the samples that have no other.
_LEAST_WEIGHT = 1e-3


def given_scalings(scaling: str, view_scaling: Any, views: list[str]) -> dict[str, str]:
    """The scaling of each view, by its name."""
    return dict.fromkeys(views, scaling) | dict(view_scaling or ())


def given_weights(given: Any, views: list[str]) -> np.ndarray | None:
    """The user's weight for each view, the largest being 1."""
    if given is None:
        return None
    by_name = dict(given)
    if unknown := [name for name in by_name if name not in views]:
        raise InputError(
            f"view_weights names the view {name_some(unknown)}; the views are {name_some(views)}."
        )
    weights = np.array([by_name.get(name, 1) for name in views], dtype=np.float32)
    if not weights.any():
        raise InputError("view_weights gives every view the weight 0.")
    return (weights / weights.max()).clip(min=_LEAST_WEIGHT)
