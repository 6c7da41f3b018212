"""Missing values that were stored as numbers: codes such as -999, and rows of zeros."""

import numpy as np

from mvcore.numerics.arrays import View

_USUAL_CODES = np.sort(
    [
        *(-1, -7, -8, -9, 97, 98, 997, 998, 9998, 99.9, -99.9, 999.9, -999.9, -999.25),
        *(sign * int(digit * n) for sign in (1, -1) for digit in "789" for n in range(2, 10)),
    ]
)
# Smaller codes are also everyday values, and are never taken for gaps on sight.
PLAINLY_A_CODE = 99
# From here on, a usual code may stand beside another, and is left out of the column's range.
_SURVEY_CODE = 77
# A code as large as this that is proven in one column is a code in all.
_LARGE_CODE = 777
# A code lies this many standard deviations beyond the last real value of its column.
_APART = 3
# Real values have neighbours: among counts, 97 to 101 are each about as common as 99. A code is
# several times as common as all of these together.
_NEIGHBORHOOD = 2
_COMMONER = 5
# Fewer real values in a column say nothing about its range.
_FEWEST_VALUES = 5
# Zero is a code only if it is one in most columns of a view as wide as this, yet is rarer than
# values: otherwise it may be a dose, or a gene that one class lacks.
_WIDTH_FOR_ZERO = 10
_MOST_ZEROS = 0.4


def is_usual_code(values: np.ndarray, least: float = 0) -> np.ndarray:
    """Which values are among the usual gap codes that are at least ``least`` in size."""
    codes = _USUAL_CODES[abs(_USUAL_CODES) >= least].astype(values.dtype)
    return codes.take(np.searchsorted(codes, values), mode="clip") == values


def without_gap_codes(view: View) -> tuple[View, dict[float, int]]:
    """``view`` with NaN for its gap codes, and how often each code occurred.

    A code is a usual one such as -999, or the view's own extreme in several columns. It stands well
    apart from its column's other values, and is more common than the numbers next to it.
    """
    if not isinstance(view, np.ndarray) or len(view) <= _FEWEST_VALUES:
        return view, {}
    extremes = np.stack([np.fmin.reduce(view), np.fmax.reduce(view)])
    values, repeats = np.unique(extremes, return_counts=True)
    shared = np.where(values == 0, repeats > max(view.shape[1] / 2, _WIDTH_FOR_ZERO), repeats > 1)
    shared &= (values == np.fmin.reduce(values)) | (values == np.fmax.reduce(values))
    suspects = [
        x for x in values[is_usual_code(values) | shared] if _may_be_code(view, extremes, x)
    ]
    if not suspects:
        return view, {}
    columns = np.flatnonzero(np.isin(extremes, suspects).any(axis=0))
    part = view[:, columns]
    coded = _stand_apart(part, np.isin(part, suspects) | is_usual_code(part, _SURVEY_CODE))
    zeros = coded & (part == 0)
    if zeros.any(axis=0).sum() <= view.shape[1] / 2 or zeros.mean() > _MOST_ZEROS:
        coded &= ~zeros
    if not coded.any():
        return view, {}
    cleaned = view.copy()
    cleaned[:, columns] = np.where(coded, np.nan, part)
    proven = np.unique(part[coded])
    cleaned[np.isin(view, proven[abs(proven) >= _LARGE_CODE])] = np.nan
    codes, counts = np.unique(view[np.isnan(cleaned) & ~np.isnan(view)], return_counts=True)
    return cleaned, dict(zip(codes, counts.tolist(), strict=True))


def zero_filled_rows(views: list[View]) -> list[np.ndarray]:
    """For each view, the rows of zeros that stand for a missing view.

    The other rows must be dense, and none of them near zero. Counts can really be all zero, so
    theirs stay data unless another view shows that the file fills its gaps with zeros.
    """
    rows, beyond_doubt = zip(*map(_isolated_zero_rows, views), strict=True)
    return [found & any(beyond_doubt) for found in rows]


def _isolated_zero_rows(view: View) -> tuple[np.ndarray, bool]:
    nothing = np.zeros(view.shape[0], dtype=bool), False
    if not isinstance(view, np.ndarray) or not (zero := ~view.any(axis=1)).any():
        return nothing
    others = view[~zero & ~np.isnan(view).all(axis=1)]
    if len(others) < _FEWEST_VALUES or (others == 0).mean() > 0.5:
        return nothing
    mean, spread = _mean_and_spread(others, np.isnan(others))
    in_spreads = np.nan_to_num(others) / np.where(spread > 0, spread, np.inf)
    if np.linalg.norm(in_spreads, axis=1).min() < _APART:
        return nothing
    counts = not (others % 1 > 0).any()
    return zero, not counts or bool((abs(mean) > 2 * _APART * spread).mean() > 0.5)


def _may_be_code(view: np.ndarray, extremes: np.ndarray, code: float) -> bool:
    """A quick test on a few of the columns that end in ``code``, which clears most suspects."""
    columns = np.flatnonzero((extremes == code).any(axis=0))
    part = view[:, columns[:: -(-len(columns) // _WIDTH_FOR_ZERO)]]
    suspect = (part == code) | is_usual_code(part, _SURVEY_CODE)
    if not (_stand_apart(part, suspect) & (part == code)).any():
        return False
    near = view[(view >= code - _NEIGHBORHOOD) & (view <= code + _NEIGHBORHOOD)]
    neighbors = ((near != code) & ~is_usual_code(near)).sum()
    # Nobody measures exactly -999, but one 999 can be a count.
    return (near == code).sum() >= _COMMONER * neighbors + (
        0 if code <= -PLAINLY_A_CODE else _COMMONER
    )


def _stand_apart(part: np.ndarray, suspect: np.ndarray) -> np.ndarray:
    """Which suspect cells lie far beyond the other values of their column."""
    left_out = suspect | np.isnan(part)
    margin = _APART * _mean_and_spread(part, left_out)[1]
    low = part.min(axis=0, where=~left_out, initial=np.inf)
    high = part.max(axis=0, where=~left_out, initial=-np.inf)
    known = (high > low) & ((~left_out).sum(axis=0) >= _FEWEST_VALUES)
    apart = (part < low - margin) | (part > high + margin)
    # In a column of amounts, a negative code needs no distance.
    return suspect & known & (apart | ((part < -1) & (low >= 0)))


def _mean_and_spread(x: np.ndarray, left_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = (~left_out).sum(axis=0).clip(min=1)
    mean = x.sum(axis=0, where=~left_out, dtype=float) / counts
    with np.errstate(over="ignore"):
        return mean, np.sqrt(np.square(x - mean).sum(axis=0, where=~left_out) / counts)
