"""Groups within groups: do the winner's clusters form families, or hold subgroups?"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage

from mvcore.bandit.pulls import Pull
from mvcore.numerics.scores import label_scores

# Families are this many times farther apart than any cluster is from the rest of its family.
_FAMILY_GAP = 2
# Subgroups are found this alike by both subsamples, and lie this wholly in one of the clusters.
_ALIKE = 0.9


def n_families(means: np.ndarray) -> int | None:
    """How many families the clusters' means fall into, if they clearly do."""
    if (k := len(means)) < 3:
        return None
    heights = linkage(means, "single")[:, 2]
    jumps = heights[1:] / heights[:-1].clip(min=1e-12)
    return k - 1 - int(jumps.argmax()) if jumps.max() >= _FAMILY_GAP else None


def n_subgroups(pulls: Sequence[Pull], labels: np.ndarray, observed: np.ndarray) -> int | None:
    """A second peak of Q at a larger k, whose clusters recur and divide those of ``labels``.

    A division by which views are missing says nothing of the samples, and does not count.
    """
    arms = pulls[-1].after
    values = np.where(arms.pulls > 0, arms.values, 0)
    is_peak = (values > np.append(np.inf, values[:-1])) & (values > np.append(values[1:], np.inf))
    peaks = np.flatnonzero(is_peak & (arms.ks > arms.leader))
    if not len(peaks):
        return None
    k = int(arms.ks[peaks[values[peaks].argmax()]])
    trials = [pull.trial for pull in pulls if pull.k == k]
    agreement = np.mean([trial.agreement for trial in trials])
    nesting = np.mean([label_scores(labels, trial.labels)["purity"] for trial in trials])
    by_views = np.unique(np.column_stack([labels, observed]), axis=0, return_inverse=True)[1]
    is_artefact = label_scores(trials[0].labels, by_views.ravel())["purity"] >= _ALIKE
    return k if min(agreement, nesting) >= _ALIKE and not is_artefact else None
