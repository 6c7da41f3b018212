"""Depth: one factor a sample that scales all its counts or intensities."""

import numpy as np

from mvcore.data.columns import Columns, moments, reciprocal

# Depth is told from signal only in so many columns: of whole numbers, or of other amounts.
_COLUMNS_FOR_COUNTS, _COLUMNS_FOR_AMOUNTS = 10, 100
# Depth lifts nearly all columns at once, and varies by at least a tenth between samples.
_SHARE_RISING, _LEAST_DEPTH_SPREAD = 0.8, 0.1
# One feature counts toward its sample's depth up to this multiple of what is expected of it.
_MOST_ENRICHMENT = 4


def varies_in_depth(x: np.ndarray, columns: Columns, profile: np.ndarray) -> bool:
    """Counts or intensities whose columns rise and fall together, by one factor a sample."""
    used = profile > 0
    if used.sum() < _COLUMNS_FOR_COUNTS or columns.amounts.mean() < 0.5:
        return False
    quantiles = columns.quantiles[:, used].astype(float)
    if (quantiles % 1).any():
        if used.sum() < _COLUMNS_FOR_AMOUNTS or columns.least_skewed() != "log":
            return False
    # Scores and pixels share a ceiling, and vary less than counts do.
    elif (columns.high[used] == columns.high[used].max()).mean() > 0.5 or (
        np.median(quantiles.var(axis=0) / profile[used]) < 0.5
    ):
        return False
    depths = sample_depths(x, profile, columns.small)
    low, middle, high = np.quantile(depths, [0.16, 0.5, 0.84])
    if high - low < 2 * _LEAST_DEPTH_SPREAD * middle:
        return False
    values = np.minimum(x[:, used], columns.quantiles[-1, used]) / profile[used]
    deep, shallow = (moments(values[half])[0] for half in (depths > middle, depths <= middle))
    return bool((deep > shallow).mean() > _SHARE_RISING)


def sample_depths(x: np.ndarray, profile: np.ndarray, small: np.ndarray) -> np.ndarray:
    """Each row's size against ``profile``. Unlike in a total, no abundant feature decides it."""
    weights = (profile > 0) / (profile + small)
    ratios = np.fmax(x * weights, 0)
    per_expected = reciprocal(~np.isnan(x) @ (profile * weights))
    ceiling = _MOST_ENRICHMENT * ratios.sum(axis=1) * per_expected
    return np.minimum(ratios, ceiling.clip(min=1)[:, None]).sum(axis=1) * per_expected
