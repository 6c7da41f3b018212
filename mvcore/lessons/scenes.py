"""Groups in a plane, seen by two noisy sensors. They can be drawn with no projection."""

import numpy as np

from mvcore.data import MultiViewData


def ring(n_groups: int, radius: float) -> np.ndarray:
    """Centres spaced evenly round a circle, the first at the top."""
    angles = 2 * np.pi * np.arange(n_groups) / n_groups
    return radius * np.column_stack([np.sin(angles), np.cos(angles)])


def two_sensors(
    centres: np.ndarray, group_size: int, noise: float, seed: int
) -> tuple[np.ndarray, MultiViewData]:
    """The true positions, which have unit spread round their centres, and two views of them."""
    rng = np.random.default_rng(seed)
    labels = np.arange(len(centres) * group_size) % len(centres)
    points = centres[labels] + rng.normal(size=(len(labels), 2))
    views = [points + rng.normal(scale=noise, size=points.shape) for _ in range(2)]
    return points, MultiViewData(views, labels=labels, view_names=["View A", "View B"])
