"""What the values of each column look like, judged so that wild values decide nothing."""

from dataclasses import dataclass

import numpy as np

# The middle 90% of a column decide its transform and its bounds.
QUANTILES = np.linspace(0.05, 0.95, 19)
# A root must lower the skew by a tenth to be worth taking, and a log by as much again.
_PRICE_OF_TRANSFORM = np.array([1, 1.1, 1.2])


@dataclass(frozen=True)
class Columns:
    """What the sorted values of each column show. NaN cells are left out."""

    quantiles: np.ndarray  # (len(QUANTILES), width)
    low: np.ndarray
    high: np.ndarray
    small: np.ndarray  # the 5% quantile of the positive values; 1 if there is none
    two_valued: np.ndarray
    ties: np.ndarray  # the share of quantiles that equal the next: near 1 if discrete

    @classmethod
    def of(cls, x: np.ndarray) -> Columns:
        ordered = x.T.copy()
        ordered.sort()
        last = (len(x) - 1 - np.isnan(ordered).sum(axis=1)).clip(min=0)

        def at(places: np.ndarray) -> np.ndarray:
            return np.nan_to_num(ordered[np.arange(len(ordered)), np.minimum(places, last)])

        # Rounding toward the middle leaves out the most extreme value of even a short column.
        places = np.ceil(QUANTILES[:, None] * last).astype(int)
        places[-1] = last - places[0] * (last > 2)
        zeros = (ordered <= 0).sum(axis=1)
        small = at(zeros + (QUANTILES[0] * (last - zeros)).astype(int))
        places = np.minimum(places, places[-1])
        quantiles, apart = at(places), places[1:] > places[:-1]
        ties = ((quantiles[1:] == quantiles[:-1]) & apart).sum(axis=0) / apart.sum(axis=0).clip(1)
        return cls(
            quantiles,
            at(0 * last),
            at(last),
            np.where(small > 0, small, 1),
            (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) <= 1,
            np.square(ties, dtype=np.float32),
        )

    @property
    def amounts(self) -> np.ndarray:
        """The columns that a root or a logarithm could apply to."""
        return (self.low >= 0) & ~self.two_valued

    def least_skewed(self) -> str:
        """Which of "zscore", "root" and "log" leaves the amounts most symmetric.

        One choice serves the view: a single column's skew may be that of the clusters themselves.
        """
        values = self.quantiles[:, self.amounts].astype(float)
        options = np.stack([values, np.sqrt(values), np.log1p(values / self.small[self.amounts])])
        options -= options.mean(axis=1, keepdims=True)
        options *= reciprocal(abs(options).max(axis=1, keepdims=True))
        squares = options * options
        skew = (squares * options).mean(axis=1) * reciprocal(squares.mean(axis=1) ** 1.5)
        return ("zscore", "root", "log")[(abs(skew).sum(axis=1) * _PRICE_OF_TRANSFORM).argmin()]


def moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, leaving NaN cells out."""
    gaps = np.isnan(x)
    if not gaps.any():
        return x.mean(axis=0), x.std(axis=0)
    counts = np.maximum(len(x) - gaps.sum(axis=0), 1).astype(x.dtype)
    mean = np.where(gaps, 0, x).sum(axis=0) / counts
    return mean, np.sqrt(np.square(np.where(gaps, 0, x - mean)).sum(axis=0) / counts)


def reciprocal(spread: np.ndarray) -> np.ndarray:
    """1 / ``spread``, or 0 where there is no spread."""
    tiny = np.finfo(spread.dtype).tiny
    return np.divide(1, spread, out=np.zeros_like(spread), where=spread > tiny)
