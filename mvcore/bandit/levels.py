"""Groups within groups: do the winner's clusters form families, or hold subgroups?"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage

from mvcore.bandit.pulls import Pull
from mvcore.numerics.scores import label_scores

# Families are this many times farther apart than any cluster is from the rest of its family.
_FAMILY_GAP = 2
# Subgroups are found this alike by both halves, and lie this wholly in one of the clusters.
_ALIKE = 0.95


def n_families(means: np.ndarray) -> int | None:
    """How many families the clusters' means fall into, if they clearly do."""
    if (k := len(means)) < 3:
        return None
    heights = linkage(means, "single")[:, 2]
    jumps = heights[1:] / heights[:-1].clip(min=1e-12)
    return k - 1 - int(jumps.argmax()) if jumps.max() >= _FAMILY_GAP else None


def n_subgroups(pulls: Sequence[Pull], labels: np.ndarray) -> int | None:
    """A second peak of Q at a larger k, whose clusters recur and divide those of ``labels``."""
    arms = pulls[-1].after
    values = np.where(arms.pulls > 0, arms.values, 0)
    is_peak = (values > np.append(np.inf, values[:-1])) & (values > np.append(values[1:], np.inf))
    peaks = np.flatnonzero(is_peak & (arms.ks > arms.leader))
    if not len(peaks):
        return None
    k = int(arms.ks[peaks[values[peaks].argmax()]])
    trials = [pull.trial for pull in pulls if pull.k == k]
    scores = [(trial.agreement, label_scores(labels, trial.labels)["purity"]) for trial in trials]
    return k if np.mean(scores, axis=0).min() >= _ALIKE else None
