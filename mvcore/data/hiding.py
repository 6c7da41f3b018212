"""Ways to hide views on purpose."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from mvcore.data import MultiViewData, as_data
from mvcore.errors import InputError, check_choice, check_number
from mvcore.numerics.arrays import View, label_codes, make_rng

MECHANISMS = ("random", "class", "value")


def hide_views(
    data: Any, rate: float, *, mechanism: str = "random", random_state: Any = None
) -> MultiViewData:
    """Return a copy in which ``round(rate * n)`` samples lack at least one view.

    Each chosen sample loses the views named by V - 1 draws with replacement, so it keeps one.
    Samples that are incomplete already count toward the rate and lose nothing more; if they exceed
    it, nothing is hidden. With one seed, a higher rate hides all that a lower rate does.

    ``mechanism`` is "random", "class" (some classes lose one particular view) or "value" (a view
    goes missing where a seeded mix of its features is high).
    """
    data = as_data(data)
    rate = check_number("The missing rate", rate, 0, 1)
    check_choice("mechanism", mechanism, MECHANISMS)
    rng = make_rng(random_state)
    n_samples, n_views = data.observed.shape
    risk = _log_risk(data, mechanism, rng)

    # Sorting by log-weight plus Gumbel noise is weighted sampling without replacement.
    queue = np.argsort(-(logsumexp(risk, axis=1) + rng.gumbel(size=n_samples)))
    complete = data.observed.all(axis=1)
    n_new = max(0, round(rate * n_samples) - int((~complete).sum()))
    chosen = queue[complete[queue]][:n_new]

    thresholds = softmax(risk[chosen], axis=1).cumsum(axis=1)[:, :-1]
    observed = data.observed.copy()
    for draw in rng.random((n_views - 1, n_samples)):
        observed[chosen, (draw[chosen, None] > thresholds).sum(axis=1)] = False
    return data.keeping(observed)


def _log_risk(data: MultiViewData, mechanism: str, rng: np.random.Generator) -> np.ndarray:
    """The log-weight with which each (sample, view) pair goes missing."""
    if mechanism == "value":
        return 3 * np.column_stack([_standardised_mix(view, rng) for view in data.views])
    risk = np.zeros(data.observed.shape)
    if mechanism == "class":
        if data.labels is None:
            raise InputError("Hiding by class needs labels. Hide at random or by value instead.")
        codes, classes = label_codes(data.labels)
        known = np.flatnonzero(codes >= 0)
        rank = rng.permutation(len(classes))[codes[known]]
        # Losing an equal share of every class would move no mean, so classes are hit in turn.
        risk[known] = 12 * rank[:, None] / max(len(classes), 1)
        risk[known, rank % data.n_views] += 3
    return risk


def _standardised_mix(view: View, rng: np.random.Generator) -> np.ndarray:
    weights = rng.normal(size=view.shape[1])
    if isinstance(view, np.ndarray):
        values = np.ma.masked_invalid(view, copy=False)
        mix = ((values - values.mean(axis=0)) / values.std(axis=0)).filled(0) @ weights
    else:
        mix = sparse.csr_array((np.nan_to_num(view.data), view.indices, view.indptr), view.shape)
        mix = mix @ weights
    return (mix - mix.mean()) / (mix.std() or 1)
