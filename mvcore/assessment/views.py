"""Which views carry the clusters, and what leaving one out changes."""

from typing import Any

import numpy as np
import pandas as pd

from mvcore.assessment.refits import Refitter, Work
from mvcore.assessment.space import UntrainedSpace
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.numerics.scores import label_scores

_MOST_SAMPLES = 1_000


def weigh_views(
    model: Any, data: MultiViewData, space: UntrainedSpace, rng: np.random.Generator
) -> Work[pd.DataFrame]:
    """A row a view.

    ``explained`` is the share of its variance that lies between the clusters, beyond chance.
    ``moved_without`` is the share of samples that change cluster when it is left out of the fit.
    """
    refit = Refitter(model, data, rng)
    some = data.subset(refit.pool(_MOST_SAMPLES))
    with_all = refit(some)
    moved = []
    for v in range(data.n_views):
        yield (v + 1) / (data.n_views + 1)
        others = [u for u in range(data.n_views) if u != v]
        rows = some.observed[:, others].any(axis=1)
        try:
            without = _refit_with(refit, some.subset(rows), others)
        except InputError:  # this view alone links the others, or has nearly all the samples
            moved.append(np.nan)
        else:
            moved.append(1 - label_scores(with_all[rows], without)["acc"])
    clusters = refit.labels[space.rows]
    by_view = zip(space.views, space.observed.T, strict=True)
    return pd.DataFrame(
        {
            "view": data.view_names,
            "missing": 1 - data.observed.mean(axis=0),
            "weight": getattr(model, "view_weights_", np.nan),
            "explained": [_explained(x[seen], clusters[seen]) for x, seen in by_view],
            "moved_without": moved,
        }
    )


def _refit_with(refit: Refitter, data: MultiViewData, views: list[int]) -> np.ndarray:
    # A fit needs two views, and a copy tells it nothing new.
    views = views * 2 if len(views) == 1 else views
    part = MultiViewData([data.views[v] for v in views], observed=data.observed[:, views])
    return refit(part, [data.view_names[v] for v in views])


def _explained(points: np.ndarray, clusters: np.ndarray) -> float:
    """Adjusted R squared."""
    frame = pd.DataFrame(points)
    residuals = frame - frame.groupby(clusters).transform("mean")
    freedom, total = len(frame) - len(np.unique(clusters)), frame.var().sum()
    if not freedom or not total > 0:
        return np.nan
    return max(0.0, float(1 - residuals.pow(2).sum().sum() / freedom / total))
