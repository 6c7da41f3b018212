"""Why missing data shifts prototypes."""

import functools
from dataclasses import dataclass

import numpy as np

from mvcore.data.hiding import hide_views
from mvcore.lessons.scenes import two_sensors

RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_CENTRES = np.array([[-2.3, -0.4], [0, 0.4], [2.3, -0.4]])


@dataclass(frozen=True, eq=False)
class HiddenScene:
    """Two views of three groups, after some of each was hidden."""

    points: np.ndarray  # (2, n, 2)
    labels: np.ndarray
    seen: np.ndarray  # (2, n)

    @property
    def prototypes(self) -> np.ndarray:
        """(2, 3, 2): each group's mean over its observed samples."""
        return self._means(self.seen)

    @property
    def full_prototypes(self) -> np.ndarray:
        return self._means(np.ones_like(self.seen))

    @property
    def distance(self) -> float:
        """How far the prototypes moved on average, in standard deviations of a group."""
        return float(np.linalg.norm(self.prototypes - self.full_prototypes, axis=2).mean())

    def _means(self, counted: np.ndarray) -> np.ndarray:
        members = counted[:, None] & (self.labels == np.arange(len(_CENTRES))[:, None])
        return members @ self.points / members.sum(axis=2, keepdims=True)


@functools.cache
def shifts(rate: float, seed: int = 1) -> dict[str, HiddenScene]:
    """The same data with views hidden at random, and by value."""
    data = two_sensors(_CENTRES, 150, 0.1, seed)[1]
    return {
        mechanism: HiddenScene(
            np.array(data.views),
            np.asarray(data.labels),
            hide_views(data, rate, mechanism=mechanism, random_state=seed).observed.T,
        )
        for mechanism in ("random", "value")
    }
