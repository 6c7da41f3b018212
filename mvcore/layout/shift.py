"""The paper's Fig. 1 on real data: how losing views moves each view's prototypes, untrained.

The prototypes are k-means centres of a view's own features. They owe nothing to labels, and
nothing here needs torch, so that this can be a page's first picture.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import vq
from scipy.spatial.distance import pdist

from mvcore.data import MultiViewData
from mvcore.layout.pictures import Picture, scaled_views
from mvcore.layout.projection import MOST_POINTS, SteadyLayout, drawn_rows

MOST_PANELS = 8
MOST_SAMPLES = 3_000
"""The prototypes come from at most this many samples, so that a slider is answered at once."""

_COMPONENTS = 16
_SAMPLES_FOR_A_START = 600
_MOST_ITERATIONS = 300
_SAME_PLACE = 1e-5
_LEAST_REACH = 0.25


@dataclass(frozen=True, eq=False)
class Shift:
    """The views before and after some are lost."""

    before: Picture
    after: Picture
    by_view: np.ndarray
    """Each panel's mean move of a prototype, over the mean distance between its prototypes."""

    @property
    def mean(self) -> float:
        return float(self.by_view.mean())


class FullViews:
    """The full data's prototypes, and a plane for each view. Neither depends on what is hidden.

    ``rows`` are the samples to draw.
    """

    def __init__(
        self,
        data: MultiViewData,
        k: int,
        rows: np.ndarray | None = None,
        method: str = "pca",
        seed: int = 0,
    ) -> None:
        n_panels = min(data.n_views, MOST_PANELS)
        rows = drawn_rows(data.n_samples, MOST_POINTS // n_panels) if rows is None else rows
        self._rows = drawn_rows(data.n_samples, MOST_SAMPLES, first=rows)
        self._drawn = np.searchsorted(self._rows, rows)
        self._present = data.observed[self._rows].T[:n_panels]
        self._n_views = data.n_views
        self._k = k = min(k, len(self._rows))
        views = scaled_views(data, self._rows, _COMPONENTS)[:n_panels]
        self._views = [view.astype(np.float64) for view in views]
        # One start for all views, so that a colour means much the same in each.
        start = _first_centres(self._views, k)
        self._centres = [
            _kmeans(view[present], centres)
            for view, present, centres in zip(self._views, self._present, start, strict=True)
        ]
        self._layouts: dict[int, SteadyLayout] = {}
        self._points = np.full((data.n_views, len(rows), 2), np.nan, dtype=np.float32)
        for v, view in enumerate(self._views):
            if (present := self._present[v, self._drawn]).any():
                self._layouts[v] = SteadyLayout(method if view.shape[1] > 2 else "none", seed)
                self._points[v, present] = self._layouts[v].update(view[self._drawn[present]], k)
        # Each axis is stretched to fill its panel, since the moves are small.
        high, low = (
            most.reduce(self._points, axis=1, keepdims=True) for most in (np.fmax, np.fmin)
        )
        self._stretch = 1 / np.maximum((high - low) / 2, _LEAST_REACH)
        self._points *= self._stretch

    def shift(self, observed: np.ndarray) -> Shift:
        """Let k-means go on from the full data's prototypes, on the views that are ``observed``."""
        moved = [
            centres if (seen == present).all() else _kmeans(view[seen], centres)
            for view, centres, seen, present in zip(
                self._views, self._centres, observed[self._rows].T, self._present, strict=False
            )
        ]
        by_view = [
            np.linalg.norm(after - before, axis=1).mean() / (pdist(before).mean() or 1)
            for before, after in zip(self._centres, moved, strict=True)
        ]
        return Shift(self._picture(self._centres), self._picture(moved), np.array(by_view))

    def _picture(self, centres: list[np.ndarray]) -> Picture:
        members = np.zeros(self._points.shape[:2], dtype=int)
        for v, view in enumerate(self._views):
            members[v] = vq(view[self._drawn], centres[v])[0]
        places = self._place(centres), self._place(self._centres)
        return Picture(self._rows[self._drawn], self._points, members, *places, len(self._views))

    def _place(self, centres: list[np.ndarray]) -> np.ndarray:
        places = np.full((self._n_views, self._k, 2), np.nan, dtype=np.float32)
        size = max(3, len(self._drawn) // self._k)
        for v, layout in self._layouts.items():
            places[v] = layout.place(centres[v], n_neighbors=size)
        return places * self._stretch


def _first_centres(views: list[np.ndarray], k: int) -> list[np.ndarray]:
    """Each view's means of k groups that Ward's method finds in all the views together."""
    rows = drawn_rows(len(views[0]), max(_SAMPLES_FOR_A_START, k))
    joined = np.hstack([view[rows] / (np.linalg.norm(view) or 1) for view in views])
    groups = fcluster(ward(joined), k, "maxclust") - 1
    return [_means(view[rows], groups, k)[0] for view in views]


def _kmeans(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Lloyd's iterations to their end. A centre that has lost all members takes a far point."""
    if not len(points):
        return centres
    for _ in range(_MOST_ITERATIONS):
        members, distances = vq(points, centres, check_finite=False)
        means, sizes = _means(points, members, len(centres))
        empty = np.flatnonzero(sizes == 0)
        means[empty] = centres[empty]
        if count := min(len(empty), np.count_nonzero(distances > _SAME_PLACE)):
            means[empty[:count]] = points[np.argsort(-distances)[:count]]
        if np.array_equal(means, centres):
            break
        centres = means
    return centres


def _means(points: np.ndarray, members: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.bincount(members, minlength=k)
    sums = np.column_stack([np.bincount(members, column, k) for column in points.T])
    return sums / np.maximum(sizes, 1)[:, None], sizes
