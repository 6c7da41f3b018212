"""The space in which clusters are judged: made from the data alone, never from a partition."""

import functools
from dataclasses import dataclass

import numpy as np

from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.numerics.arrays import make_rng
from mvcore.numerics.scores import separation_scores

# Enough for a silhouette to two decimals; all pairs of them fit in a few megabytes.
_MOST_SAMPLES = 1_000
# Drawing by content ignores the order of the rows, but has to read them all.
_MOST_HASHED = 10_000
_COMPONENTS = 32
_LEADING = 5


@dataclass(frozen=True, eq=False)
class UntrainedSpace:
    """A fair sample of the data, scaled and joined in one fixed way."""

    rows: np.ndarray
    """Which samples of the data these are. They are distinct, and any prefix is a fair sample."""
    views: list[np.ndarray]
    """Each view's principal components; zero where it is missing."""
    observed: np.ndarray
    weights: np.ndarray
    """1 a view, or nearly 0 for one that has nothing to do with the others and no clusters."""
    points: np.ndarray
    """The views side by side, as unit rows. Missing ones are filled from like samples."""

    def scores(self, labels: np.ndarray) -> dict[str, float]:
        """How well ``labels``, one for each sample of the data, part this space."""
        return separation_scores(self.points, np.asarray(labels)[self.rows])


def untrained_space(data: MultiViewData, seed: int = 0) -> UntrainedSpace:
    """The same space for every method and setting. ``seed`` draws its at most 1,000 samples."""
    if not (kept := _shelf(data.fingerprint, seed)):
        kept.append(_make_space(data, make_rng(seed)))
    return kept[0]


@functools.lru_cache(maxsize=8)
def _shelf(fingerprint: str, seed: int) -> list[UntrainedSpace]:
    """Scores, baselines and the verdict share one space. This keeps it without keeping the data."""
    return []


def _make_space(data: MultiViewData, rng: np.random.Generator) -> UntrainedSpace:
    from mvcore.data.preprocess import Preprocessor
    from mvcore.partition.fusion import fuse_views

    rows = np.arange(data.n_samples)
    if data.n_samples > _MOST_HASHED:
        rows = landmark_rows(rng.permutation(rows), data.observed, _MOST_HASHED)
        data = data.subset(rows)
    chosen = landmark_rows(distinct_rows(data, rng)[0], data.observed, _MOST_SAMPLES)
    some = data.subset(chosen)
    preprocessor = Preprocessor("auto", _COMPONENTS).fit(some, rng)
    views = preprocessor.transform(some)
    weights = _weights(views, some.observed, preprocessor.noise_floors)
    points = fuse_views(views, some.observed, weights)
    return UntrainedSpace(rows[chosen], views, some.observed, weights, points)


def _weights(views: list[np.ndarray], observed: np.ndarray, floors: list[np.ndarray]) -> np.ndarray:
    from mvcore.partition.agreement import BY_CHANCE, MUTED, view_agreement, view_dependence

    weights = view_agreement(views, observed, floors)
    # Yes/no columns that go with nothing else would break any cloud into lumps.
    for v in np.flatnonzero(view_dependence(views, observed).max(axis=1) < BY_CHANCE):
        if floors[v][:_LEADING].sum() > views[v][observed[:, v], :_LEADING].var(axis=0).sum() / 2:
            weights[v] = MUTED
    return weights / weights.max()


def label_free_scores(data: MultiViewData, labels: np.ndarray) -> dict[str, float]:
    """Silhouette, Davies-Bouldin and Calinski-Harabasz of ``labels`` in the untrained space."""
    return untrained_space(data).scores(labels)
