"""Why missing data shifts prototypes."""

import functools
from dataclasses import dataclass

import numpy as np

from mvcore.data.hiding import hide_views
from mvcore.lessons.scenes import ring, two_sensors

RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Shift:
    """The first of two views, after some of it was hidden."""

    points: np.ndarray
    labels: np.ndarray
    seen: np.ndarray
    full_prototypes: np.ndarray
    prototypes: np.ndarray

    @property
    def distance(self) -> float:
        """How far the prototypes moved on average, in standard deviations of a group."""
        return float(np.linalg.norm(self.prototypes - self.full_prototypes, axis=1).mean())


@functools.cache
def shifts(rate: float, seed: int = 1) -> dict[str, Shift]:
    """The same data with views hidden at random, and by value."""
    from mvcore.numerics.kmeans import kmeans_from

    data = two_sensors(ring(_GROUPS, 1.9), 200, 0.1, seed)[1]
    points, labels = np.asarray(data.views[0]), np.asarray(data.labels)
    members, full = kmeans_from(points, labels, _GROUPS)
    found = {}
    for mechanism in ("random", "value"):
        seen = hide_views(data, rate, mechanism=mechanism, random_state=seed).observed[:, 0]
        # Starting from the full data's answer, k-means moves only for what is missing.
        moved = kmeans_from(points[seen], members[seen], _GROUPS)[1]
        found[mechanism] = Shift(points, labels, seen, full, moved)
    return found
