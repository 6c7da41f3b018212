"""All that is known about one sample: its views, what stands out in them, and its donors."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.data.catalogue import CATALOGUE, load_sample
from mvcore.layout.projection import drawn_rows
from mvcore.numerics.arrays import label_codes
from mvcore.runs.record import Run, Samples

# A view's means and spreads come from about this many cells, so a click is quick on any data.
_REFERENCE_CELLS = 1_000_000
_MOST_UNUSUAL = 2


@dataclass(frozen=True, eq=False)
class ViewPortrait:
    name: str
    observed: bool
    profile: np.ndarray | None
    """The z-score of each feature. None if the view is missing or its values are not at hand."""
    unusual: list[tuple[str, float]]
    """The names and values of the features that are farthest from their means."""
    donors: list[int]
    """The rows that a missing view was imputed from, nearest first."""
    vote: int | None
    """The prototype nearest to this view's embedding."""


@dataclass(frozen=True, eq=False)
class Portrait:
    sample_id: str
    label: str | None
    cluster: int | None
    confidence: float | None
    views: list[ViewPortrait]


def portrait(
    samples: Samples | MultiViewData, row: int, data: MultiViewData | None, run: Run | None
) -> Portrait:
    """Without ``data`` it has no values, and without ``run`` no cluster and no donors."""
    views = []
    for v, name in enumerate(samples.view_names):
        observed = bool(samples.observed[row, v])
        profile, unusual = _profile(data, row, v) if data and observed else (None, [])
        donors, vote = [], None
        if run is not None:
            model = run.model
            donors = [int(donor) for donor in model.donors_[row, v] if donor >= 0]
            offsets = model.prototypes_[v] - model.view_embeddings_[v, row]
            vote = int(np.linalg.norm(offsets, axis=1).argmin())
        views.append(ViewPortrait(name, observed, profile, unusual, donors, vote))
    classes = [] if samples.labels is None else label_codes(samples.labels[[row]])[1]
    return Portrait(
        samples.sample_ids[row],
        classes[0] if classes else None,
        None if run is None else int(run.model.labels_[row]),
        None if run is None else float(run.model.confidence_[row]),
        views,
    )


@functools.cache
def images(sample: str | None) -> np.ndarray | None:
    """The pictures of a sample data set, hidden ones too: (n, height, width) from 0 to 1."""
    image = CATALOGUE[sample].image if sample else None
    if sample is None or image is None:
        return None
    view, shape = image
    pixels = np.asarray(load_sample(sample).views[view])
    return (pixels / pixels.max()).reshape(-1, *shape)


def _profile(data: MultiViewData, row: int, v: int) -> tuple[np.ndarray, list[tuple[str, float]]]:
    view, having = data.views[v], np.flatnonzero(data.observed[:, v])
    others = having[drawn_rows(len(having), max(20, _REFERENCE_CELLS // view.shape[1]))]
    block = view[np.append(row, others[others != row])]
    block = block.toarray() if sparse.issparse(block) else block
    values = np.ma.masked_invalid(block.astype(np.float64))
    # Masked arithmetic leaves out NaN cells, and masks the scores of constant columns.
    scores = ((values[0] - values.mean(axis=0)) / values.std(axis=0)).filled(0)
    names = data.feature_names[v]
    top = np.argsort(-np.abs(scores), kind="stable")[:_MOST_UNUSUAL]
    return scores, [(names[j] if names else f"#{j}", float(block[0, j])) for j in top if scores[j]]
