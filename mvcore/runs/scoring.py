"""What labels and hidden values say about a fit. Nothing here flows back into it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mvcore.assessment import label_free_scores
from mvcore.data import MultiViewData
from mvcore.numerics.scores import label_scores
from mvcore.runs.record import Step
from mvcore.runs.shift import ShiftMeter

if TYPE_CHECKING:
    from mvcore.cpspan.estimator import CPSPAN

SCORE_TITLES = {
    "acc": "ACC",
    "nmi": "NMI",
    "f_measure": "F-measure",
    "ari": "ARI",
    "purity": "Purity",
    "silhouette": "Silhouette",
    "davies_bouldin": "Davies-Bouldin",
    "calinski_harabasz": "Calinski-Harabasz",
    "prototype_gap": "Prototype gap",
    "shift_before": "Shift before alignment",
    "shift_after": "Shift after alignment",
}


def scored_steps(model: CPSPAN, full: MultiViewData, shown: MultiViewData) -> Iterator[Step]:
    """Fit ``model`` to ``shown``, yielding each frame with its scores and its shift."""
    meter, any_hidden = None, _any_hidden(full, shown)
    for frame in model.iter_fit(shown):
        labels = None if full.labels is None else full.labels[frame.rows]
        scores = _label_scores(labels, frame.labels, frame.groups)
        if frame.stage == "done":
            scores = _label_scores(full.labels, model.labels_, model.groups_)
        if not any_hidden:
            yield Step(frame, scores, None, 0.0)
            continue
        moment = model.moment()
        if meter is None or frame.stage == "done":
            meter = ShiftMeter(moment, full, shown, model.donors_ if meter else None)
        shift, full_prototypes = meter.read(moment)
        yield Step(frame, scores, full_prototypes, shift)


def final_scores(model: CPSPAN, full: MultiViewData, shown: MultiViewData) -> dict[str, float]:
    shifts = {"shift_before": 0.0, "shift_after": 0.0}
    if _any_hidden(full, shown):
        before, after = model.moments_["unaligned"], model.moments_["aligned"]
        shifts["shift_before"] = ShiftMeter(before, full, shown).read(before)[0]
        shifts["shift_after"] = ShiftMeter(after, full, shown, model.donors_).read(after)[0]
    return {
        **_label_scores(shown.labels, model.labels_, model.groups_),
        **label_free_scores(shown, model.labels_),
        "prototype_gap": float(model.prototype_gap_),
        **shifts,
    }


def _any_hidden(full: MultiViewData, shown: MultiViewData) -> bool:
    return bool((full.observed != shown.observed).any())


def _label_scores(
    labels: np.ndarray | None, clusters: np.ndarray, groups: np.ndarray | None
) -> dict[str, float]:
    if labels is None:
        return {}
    scores = label_scores(labels, clusters)
    if groups is not None and (start := label_scores(labels[groups >= 0], groups[groups >= 0])):
        scores["groups_acc"] = start["acc"]
    return scores
