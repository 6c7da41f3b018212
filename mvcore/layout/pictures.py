"""Where the samples and prototypes of each training frame are drawn."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from mvcore.cpspan.frames import Frame
from mvcore.data import MultiViewData
from mvcore.layout.projection import MOST_POINTS, SteadyLayout, feature_plane


@dataclass(frozen=True, eq=False)
class Picture:
    """Positions from -1 to 1. Points come in the order of ``np.nonzero`` on views x samples."""

    observed: np.ndarray  # (points, 2)
    imputed: np.ndarray  # (gaps, 2), NaN until the last frame fills the gaps
    prototypes: np.ndarray  # (V, k, 2)
    full_prototypes: np.ndarray | None = None  # (V, k, 2) where the full data would put them
    shift: float = 0  # their mean distance from there, over that between one view's prototypes


def drawn_part(frame: Frame) -> Frame:
    """The frame cut down to the samples that are drawn, with a point for each of their views."""
    count = max(1, MOST_POINTS // len(frame.embeddings))
    return dataclasses.replace(
        frame,
        rows=frame.rows[:count].copy(),
        embeddings=frame.embeddings[:, :count].copy(),
        assignments=frame.assignments[:, :count].copy(),
        labels=frame.labels[:count].copy(),
    )


def lay_out(
    layout: SteadyLayout, frame: Frame, observed: np.ndarray, full_prototypes: np.ndarray | None
) -> Picture:
    """Move ``layout`` on to this frame. ``observed`` is the mask of all samples."""
    seen, k = observed[frame.rows].T, frame.prototypes.shape[1]

    # Only observed points shape the layout, so that the imputed ones can join without moving it.
    points = layout.update(frame.embeddings[seen], k)
    view_of_point = np.nonzero(seen)[0]
    members = max(3, round(seen.sum(axis=1).mean() / k))

    def place(prototypes: np.ndarray) -> np.ndarray:
        # A prototype is the mean of one view's members, so that is where it belongs.
        return np.stack(
            [layout.place(own, view_of_point == v, members) for v, own in enumerate(prototypes)]
        )

    imputed, stars = layout.place(frame.embeddings[~seen]), place(frame.prototypes)
    if full_prototypes is None:
        return Picture(points, imputed, stars)
    moved = np.linalg.norm(frame.prototypes - full_prototypes, axis=2).mean()
    spread = np.mean([pdist(own).mean() for own in frame.prototypes])
    return Picture(points, imputed, stars, place(full_prototypes), float(moved / (spread or 1)))


def view_planes(data: MultiViewData, rows: np.ndarray, most_views: int) -> np.ndarray:
    """Each view's own principal plane: views x rows x 2, NaN where a sample lacks the view."""
    planes = np.full((min(data.n_views, most_views), len(rows), 2), np.nan, dtype=np.float32)
    for v, plane in enumerate(planes):
        if (seen := data.observed[rows, v]).any():
            plane[seen] = feature_plane(data.views[v], rows[seen])
    return planes


def raw_features(data: MultiViewData, rows: np.ndarray) -> np.ndarray:
    """The scaled views of some samples side by side, a missing one filled with its mean."""
    from mvcore.data.preprocess import Preprocessor

    # A view that few samples have may be absent from ``rows``, and cannot be scaled on none.
    fitted_on = np.union1d(rows, data.observed.argmax(axis=0))
    preprocessor = Preprocessor().fit(data.subset(fitted_on), np.random.default_rng(0))
    return np.hstack(preprocessor.transform(data.subset(rows)))
