"""Where samples and prototypes are drawn."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mvcore.cpspan.frames import Frame
from mvcore.data import MultiViewData
from mvcore.data.preprocess import Preprocessor
from mvcore.layout.projection import MOST_POINTS, SteadyLayout, drawing_turns, drawn_rows
from mvcore.numerics.algebra import NUMPY


@dataclass(frozen=True, eq=False)
class Picture:
    """Positions from -1 to 1, for V views, m samples and k clusters. NaN is not drawn."""

    rows: np.ndarray  # (m,) the samples
    points: np.ndarray  # (V, m, 2), also of a missing view whose place is known or imputed
    members: np.ndarray  # (V, m) each point's prototype
    prototypes: np.ndarray  # (V, k, 2)
    full_prototypes: np.ndarray | None  # (V, k, 2) where the full data puts them
    panels: int = 0
    """How many views have a plane of their own. With 0, all share the embedding's."""


def drawn_part(frame: Frame, n_samples: int) -> Frame:
    """The frame cut down to the samples that are drawn, with a point for each of their views."""
    count = max(1, MOST_POINTS // len(frame.embeddings))
    kept = drawing_turns(n_samples)[frame.rows].argsort()[:count]
    return dataclasses.replace(
        frame,
        rows=frame.rows[kept],
        embeddings=frame.embeddings[:, kept],
        assignments=frame.assignments[:, kept],
        labels=frame.labels[kept],
        groups=None if frame.groups is None else frame.groups[kept],
    )


def map_rows(frames: Iterable[Frame], n_samples: int) -> np.ndarray:
    """The rows for a picture of one point a sample. They include all that the film draws."""
    frame = next(iter(frames), None)
    return drawn_rows(n_samples, first=() if frame is None else drawn_part(frame, n_samples).rows)


def lay_out(
    layout: SteadyLayout, frame: Frame, observed: np.ndarray, full_prototypes: np.ndarray | None
) -> Picture:
    """Move ``layout`` on to this frame. ``observed`` is the mask of all samples."""
    seen, k = observed[frame.rows].T, frame.prototypes.shape[1]
    points = np.empty((*seen.shape, 2), dtype=np.float32)
    # Only observed points shape the layout, so that the imputed ones can join without moving it.
    points[seen] = layout.update(frame.embeddings[seen], k)
    points[~seen] = layout.place(frame.embeddings[~seen])
    view_of_point = np.nonzero(seen)[0]
    size = max(3, round(seen.sum(axis=1).mean() / k))

    def place(prototypes: np.ndarray) -> np.ndarray:
        # A prototype is the mean of one view's members, so that is where it belongs.
        return np.stack(
            [layout.place(own, view_of_point == v, size) for v, own in enumerate(prototypes)]
        )

    members = np.where(seen, frame.assignments, frame.labels)
    unshifted = None if full_prototypes is None else place(full_prototypes)
    return Picture(frame.rows, points, members, place(frame.prototypes), unshifted)


def scaled_views(
    data: MultiViewData, rows: np.ndarray, n_components: int | None = 64
) -> list[np.ndarray]:
    """Each view of some samples, scaled and on its principal components; zero where missing."""
    # A view that few samples have may be absent from ``rows``, and cannot be scaled on none.
    fitted_on = data.subset(np.union1d(rows, data.observed.argmax(axis=0)))
    preprocessor = Preprocessor("auto", n_components, NUMPY)
    return preprocessor.fit(fitted_on, np.random.default_rng(0)).transform(data.subset(rows))
