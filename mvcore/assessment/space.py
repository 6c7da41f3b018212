"""The space in which clusters are judged: made from the data alone, never from a partition."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.numerics.arrays import make_rng
from mvcore.numerics.scores import separation_scores

# Enough for a silhouette to two decimals; all pairs of them fit in a few megabytes.
_MOST_SAMPLES = 1_000
_COMPONENTS = 32


@dataclass(frozen=True, eq=False)
class UntrainedSpace:
    """A fair sample of the data, with every view scaled alike and counting alike."""

    rows: np.ndarray
    """Which samples of the data these are. They are distinct, and any prefix is a fair sample."""
    views: list[np.ndarray]
    """Each view's principal components; zero where it is missing."""
    observed: np.ndarray
    points: np.ndarray
    """The views side by side, as unit rows. Missing ones are filled from like samples."""

    def scores(self, labels: np.ndarray) -> dict[str, float]:
        """How well ``labels``, one for each sample of the data, part this space."""
        return separation_scores(self.points, np.asarray(labels)[self.rows])


_SPACES: WeakKeyDictionary[MultiViewData, dict[int, UntrainedSpace]] = WeakKeyDictionary()


def untrained_space(data: MultiViewData, seed: int = 0) -> UntrainedSpace:
    """The same space for every method and setting. ``seed`` draws its at most 1,000 samples."""
    # Scores, baselines and the verdict all ask for it, so it lives as long as the data does.
    by_seed = _SPACES.setdefault(data, {})
    if seed not in by_seed:
        by_seed[seed] = _make_space(data, seed)
    return by_seed[seed]


def _make_space(data: MultiViewData, seed: int) -> UntrainedSpace:
    from mvcore.data.preprocess import Preprocessor
    from mvcore.numerics.graph import fuse_views

    rng = make_rng(seed)
    rows = landmark_rows(distinct_rows(data, rng)[0], data.observed, _MOST_SAMPLES)
    some = data.subset(rows)
    views = Preprocessor("auto", _COMPONENTS).fit(some, rng).transform(some)
    return UntrainedSpace(rows, views, some.observed, fuse_views(views, some.observed))


def label_free_scores(data: MultiViewData, labels: np.ndarray) -> dict[str, float]:
    """Silhouette, Davies-Bouldin and Calinski-Harabasz of ``labels`` in the untrained space."""
    return untrained_space(data).scores(labels)
