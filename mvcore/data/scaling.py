"""Put the columns of one view on a common scale, whatever their units, tails or depth."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvcore.data.gaps import is_usual_code
from mvcore.errors import InputError
from mvcore.numerics.arrays import View, dense

SCALINGS = ("auto", "zscore", "log", "counts", "tfidf", "minmax", "none")

# A view with at least this share of zeros holds words, rare events or shallow counts.
_MOSTLY_ZERO = 0.8
# Beyond this many columns it is taken for words even if all its values are 0 or 1.
_VOCABULARY = 1_000
# The middle 90% of a column decide its transform and its bounds, so wild values decide nothing.
_QUANTILES = np.linspace(0.05, 0.95, 19)
# A row is drawn in to this multiple of the length that 95% of the rows stay within.
_LONGEST_ROW = 1.5
# The bound on a z-score where none was fitted, as in runs saved as version 1.
_LARGEST_Z = 8
# A root must lower the skew by a tenth to be worth taking, and a log by as much again.
_PRICE_OF_TRANSFORM = np.array([1, 1.1, 1.2])
# Fewer rows say nothing of skew or depth.
_FEWEST_ROWS = 10
# Depth is told from signal only in so many columns: of whole numbers, or of other amounts.
_COLUMNS_FOR_COUNTS, _COLUMNS_FOR_AMOUNTS = 10, 100
# Depth lifts nearly all columns at once, and varies by at least a tenth between samples.
_SHARE_RISING, _LEAST_DEPTH_SPREAD = 0.8, 0.1
# One feature counts toward its sample's depth up to this multiple of what is expected of it.
_MOST_ENRICHMENT = 4


@dataclass
class Scaler:
    """The steps from raw values to scaled ones, in order. A step that is None is skipped."""

    idf: np.ndarray | None = None  # TF-IDF: a weight a column. No other step follows it
    profile: np.ndarray | None = None  # depth: a typical sample, zero in columns left as they are
    pseudocount: np.ndarray | None = None  # a small value of each column
    log: np.ndarray | None = None  # the columns whose logarithm is taken
    root: np.ndarray | None = None  # the columns whose square root is taken
    offset: np.ndarray | None = None
    gain: np.ndarray | None = None
    bounds: np.ndarray | None = None  # (2, width), in scaled units
    radius: np.ndarray | None = None  # the typical length of a row before it is bounded
    fill: np.ndarray | None = None  # the scaled value that stands in for a NaN cell, if not 0
    gap_codes: np.ndarray | None = None  # those that the fitted data used

    def __call__(self, x: View) -> tuple[View, np.ndarray]:
        """Scaled float32 values, in which NaN cells stay NaN, and each row's remoteness.

        Remoteness is the distance from the middle before any bound, in units of ``radius``.
        """
        if self.idf is not None:
            return _tf_idf(x, self.idf)[0], np.zeros(x.shape[0])
        x = dense(x)
        unbounded = self.unbounded(x)
        if self.bounds is None:
            z = unbounded.clip(-_LARGEST_Z, _LARGEST_Z)
            return z, _lengths(unbounded) / (np.inf if self.radius is None else self.radius)
        z = np.minimum(np.maximum(unbounded, self.bounds[0]), self.bounds[1])
        # A few new samples cannot show by themselves that -999, or a row of zeros, is a gap.
        outside = (unbounded < z) | (unbounded > z)
        cells = np.flatnonzero(outside)
        far, fitted = x.flat[cells], [] if self.gap_codes is None else self.gap_codes
        coded = cells[is_usual_code(far, 99) | np.isin(far, fitted)]
        z.flat[coded] = unbounded.flat[coded] = np.nan
        rows = np.flatnonzero(outside.any(axis=1))
        z[rows[~x[rows].any(axis=1)]] = np.nan
        assert self.radius is not None
        longest = np.float32(_LONGEST_ROW * self.radius)
        z *= (longest / np.maximum(_lengths(z), longest))[:, None]
        return z, _lengths(unbounded) / self.radius

    def unbounded(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            z = (self._straightened(self._per_depth(x)) - self.offset) * self.gain
            return z.astype(np.float32, copy=False)

    def inverse(self, z: np.ndarray) -> np.ndarray:
        """Raw values from scaled ones, at a typical depth or document length."""
        if self.idf is not None:
            logs = z * (1 if self.radius is None else self.radius) * _inverse(self.idf)
            return np.expm1(logs.clip(min=0))
        assert self.gain is not None
        x = z * _inverse(self.gain.astype(float)) + self.offset
        if self.log is not None and self.pseudocount is not None:
            x[:, self.log] = np.expm1(x[:, self.log].clip(min=0)) * self.pseudocount[self.log]
        if self.root is not None:
            x[:, self.root] = np.square(x[:, self.root].clip(min=0))
        return x

    def _per_depth(self, x: np.ndarray) -> np.ndarray:
        if self.profile is None or self.pseudocount is None:
            return x
        depths = _depths(x, self.profile, self.pseudocount)
        return np.where(self.profile > 0, x * _inverse(depths)[:, None], x)

    def _straightened(self, x: np.ndarray) -> np.ndarray:
        # Negative values were not seen in these columns. They keep their sign, and so stand out.
        if self.log is not None:
            return np.where(self.log, np.copysign(np.log1p(abs(x) / self.pseudocount), x), x)
        if self.root is not None:
            roots = np.sqrt(x.clip(min=0) if self.bounds is None else abs(x))
            return np.where(self.root, np.copysign(roots, x), x)
        return x


@dataclass(frozen=True)
class _Columns:
    """What the sorted values of each column show. NaN cells are left out."""

    quantiles: np.ndarray  # (len(_QUANTILES), width)
    low: np.ndarray
    high: np.ndarray
    small: np.ndarray  # the 5% quantile of the positive values; 1 if there is none
    two_valued: np.ndarray
    ties: np.ndarray  # the share of quantiles that equal the next: near 1 if discrete

    @classmethod
    def of(cls, x: np.ndarray) -> _Columns:
        ordered = x.T.copy()
        ordered.sort()
        last = (len(x) - 1 - np.isnan(ordered).sum(axis=1)).clip(min=0)

        def at(places: np.ndarray) -> np.ndarray:
            return np.nan_to_num(ordered[np.arange(len(ordered)), np.minimum(places, last)])

        # Rounding toward the middle leaves out the most extreme value of even a short column.
        places = np.ceil(_QUANTILES[:, None] * last).astype(int)
        places[-1] = last - places[0] * (last > 2)
        zeros = (ordered <= 0).sum(axis=1)
        small = at(zeros + (_QUANTILES[0] * (last - zeros)).astype(int))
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


def fit_scaler(x: View, scaling: str, name: str) -> tuple[Scaler, np.ndarray, list[str]]:
    """A scaler for ``x``, how discrete each column is (0 to 1), and sentences on what it does."""
    if scaling == "tfidf" or (scaling == "auto" and _is_mostly_zero(x)):
        return _fit_tf_idf(_as_sparse(x))
    x = dense(x)
    columns = _Columns.of(x)
    if scaling in ("log", "counts") and columns.low.min() < 0:
        raise InputError(f"View {name!r} has negative values, which {scaling!r} cannot scale.")
    if scaling in ("minmax", "none"):
        return _fit_linear(x, columns, scaling)
    ties, notes = columns.ties, []
    scaling = "zscore" if scaling == "auto" and len(x) < _FEWEST_ROWS else scaling
    scaler = Scaler(pseudocount=columns.small)
    profile = columns.quantiles.mean(axis=0) * columns.amounts
    if scaling == "counts" or (scaling == "auto" and _varies_in_depth(x, columns, profile)):
        scaler.profile, scaler.log = profile, columns.amounts
        x = scaler._per_depth(x)
        columns = _Columns.of(x)
        notes.append("Divided each sample by its depth, the overall size of its values.")
    elif (transform := _least_skewed(columns) if scaling == "auto" else scaling) == "log":
        scaler.log = columns.amounts
    elif transform == "root":
        scaler.root = columns.amounts
    for chosen, what in ((scaler.log, "logarithm"), (scaler.root, "square root")):
        if chosen is not None:
            notes.append(f"Took the {what} of {chosen.sum():,} of {len(chosen):,} columns.")
    _fit_z_scores(scaler, x, columns)
    return scaler, ties, [*notes, "Scaled each column to z-scores, with far values held in bounds."]


def _fit_z_scores(scaler: Scaler, x: np.ndarray, columns: _Columns) -> None:
    """Set the offset, gain, bounds and radius. Moments are those of the bounded values."""
    marks = np.stack([columns.low, *columns.quantiles[[0, -1]], columns.high])
    lowest, low, high, highest = scaler._straightened(marks)
    # A column that is nearly constant has no middle to judge its other values by.
    low, high = np.where(high > low, [low, high], [lowest, highest])
    # Bounds lie the middle's own width beyond it: 4.9 standard deviations for normal values.
    unit = _inverse(high - low)
    with np.errstate(over="ignore"):
        values = ((scaler._straightened(x) - low) * unit).astype(np.float32, copy=False)
    mean, spread = _moments(values.clip(-1, 2))
    # A z-score would make a rare category outweigh every measurement.
    gain = _inverse(np.where(columns.two_valued, np.float32(0.5), spread))
    scaler.offset, scaler.gain = low + mean * (high - low), gain * unit
    scaler.bounds = (np.array([[-1], [2]], dtype=np.float32) - mean) * gain
    scaler.radius = _typical(_lengths((values - mean) * gain))


def _fit_linear(
    x: np.ndarray, columns: _Columns, scaling: str
) -> tuple[Scaler, np.ndarray, list[str]]:
    span = columns.high - columns.low
    gain = _inverse(span if scaling == "minmax" else np.full_like(span, span.max()))
    scaler = Scaler(offset=columns.low, gain=gain)
    values = scaler.unbounded(x)
    scaler.fill, scaler.radius = _moments(values)[0].astype(np.float32), _typical(_lengths(values))
    what = "each column" if scaling == "minmax" else "all columns by one factor"
    return scaler, columns.ties, [f"Scaled {what} to lie between 0 and 1."]


def _fit_tf_idf(x: sparse.csr_array) -> tuple[Scaler, np.ndarray, list[str]]:
    filled = _count_columns(x, abs(x.data) > 0)
    # A word that one document alone uses says nothing about which documents belong together.
    idf = (np.log((x.shape[0] + 1) / np.maximum(filled, 1)) * (filled > 1)).astype(np.float32)
    note = "Weighted the values by log TF-IDF, and scaled each row to length 1."
    scaler = Scaler(idf=idf, radius=np.asarray(np.median(_tf_idf(x, idf)[1])))
    return scaler, np.ones(len(idf), dtype=np.float32), [note]


def _least_skewed(columns: _Columns) -> str:
    """Which of "zscore", "root" and "log" leaves the amounts most symmetric.

    One choice serves the view: a single column's skew may be that of the clusters themselves.
    """
    values = columns.quantiles[:, columns.amounts].astype(float)
    options = np.stack([values, np.sqrt(values), np.log1p(values / columns.small[columns.amounts])])
    options -= options.mean(axis=1, keepdims=True)
    options *= _inverse(abs(options).max(axis=1, keepdims=True))
    squares = options * options
    skew = (squares * options).mean(axis=1) * _inverse(squares.mean(axis=1) ** 1.5)
    return ("zscore", "root", "log")[(abs(skew).sum(axis=1) * _PRICE_OF_TRANSFORM).argmin()]


def _varies_in_depth(x: np.ndarray, columns: _Columns, profile: np.ndarray) -> bool:
    """Counts or intensities whose columns rise and fall together, by one factor a sample."""
    used = profile > 0
    if used.sum() < _COLUMNS_FOR_COUNTS or columns.amounts.mean() < 0.5:
        return False
    quantiles = columns.quantiles[:, used].astype(float)
    if (quantiles % 1).any():
        if used.sum() < _COLUMNS_FOR_AMOUNTS or _least_skewed(columns) != "log":
            return False
    # Scores and pixels share a ceiling, and vary less than counts do.
    elif (columns.high[used] == columns.high[used].max()).mean() > 0.5 or (
        np.median(quantiles.var(axis=0) / profile[used]) < 0.5
    ):
        return False
    depths = _depths(x, profile, columns.small)
    low, middle, high = np.quantile(depths, [0.16, 0.5, 0.84])
    if high - low < 2 * _LEAST_DEPTH_SPREAD * middle:
        return False
    values = np.minimum(x[:, used], columns.quantiles[-1, used]) / profile[used]
    deep, shallow = (_moments(values[half])[0] for half in (depths > middle, depths <= middle))
    return bool((deep > shallow).mean() > _SHARE_RISING)


def _depths(x: np.ndarray, profile: np.ndarray, small: np.ndarray) -> np.ndarray:
    """Each row's size against ``profile``. Unlike in a total, no abundant feature decides it."""
    weights = (profile > 0) / (profile + small)
    ratios = np.fmax(x * weights, 0)
    per_expected = _inverse(~np.isnan(x) @ (profile * weights))
    ceiling = _MOST_ENRICHMENT * ratios.sum(axis=1) * per_expected
    return np.minimum(ratios, ceiling.clip(min=1)[:, None]).sum(axis=1) * per_expected


def _as_sparse(x: View) -> sparse.csr_array:
    """Several times as fast as SciPy's own conversion."""
    if not isinstance(x, np.ndarray):
        return x
    cells = np.flatnonzero(x != 0)
    starts = np.searchsorted(cells, np.arange(len(x) + 1) * x.shape[1])
    return sparse.csr_array((x.ravel()[cells], cells % x.shape[1], starts), shape=x.shape)


def _is_mostly_zero(x: View) -> bool:
    """Mostly zeros, and not merely because of yes/no columns, whose rare answers are noise."""
    n_rows, width = x.shape
    most = (1 - _MOSTLY_ZERO) * n_rows
    if isinstance(x, np.ndarray) and np.count_nonzero((x > 0) | (x < 0)) > most * width:
        return False
    x = _as_sparse(x)
    filled = _count_columns(x, abs(x.data) > 0)
    if filled.mean() > most or filled.max() < 2:
        return False
    measured = _count_columns(x, x.data == 1) < filled
    return width > _VOCABULARY or bool(measured.any() and filled[measured].mean() <= most)


def _count_columns(x: sparse.csr_array, chosen: np.ndarray) -> np.ndarray:
    return np.bincount(x.indices[chosen], minlength=x.shape[1])


def _tf_idf(x: View, idf: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Unit rows of weighted log counts, and their lengths before that."""
    counts = _as_sparse(x)
    logs = np.copysign(np.log1p(abs(counts.data)), counts.data)
    weights = (logs * idf[counts.indices]).astype(np.float32)
    row = np.repeat(np.arange(x.shape[0]), np.diff(counts.indptr))
    lengths = np.sqrt(np.bincount(row, np.nan_to_num(weights) ** 2, x.shape[0]))
    weights /= lengths.clip(min=1e-12)[row]
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=x.shape), lengths


def _moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, leaving NaN cells out."""
    gaps = np.isnan(x)
    if not gaps.any():
        return x.mean(axis=0), x.std(axis=0)
    counts = np.maximum(len(x) - gaps.sum(axis=0), 1).astype(x.dtype)
    mean = np.where(gaps, 0, x).sum(axis=0) / counts
    return mean, np.sqrt(np.square(np.where(gaps, 0, x - mean)).sum(axis=0) / counts)


def _lengths(z: np.ndarray) -> np.ndarray:
    """Row lengths, NaN cells counting as zero."""
    squares = np.einsum("ij,ij->i", z, z)
    if (gaps := np.isnan(squares)).any():
        with np.errstate(over="ignore"):
            squares[gaps] = np.nansum(np.square(z[gaps]), axis=1)
    return np.sqrt(squares)


def _typical(lengths: np.ndarray) -> np.ndarray:
    return np.asarray(np.quantile(lengths, _QUANTILES[-1], method="lower").clip(min=1e-6))


def _inverse(spread: np.ndarray) -> np.ndarray:
    tiny = np.finfo(spread.dtype).tiny
    return np.divide(1, spread, out=np.zeros_like(spread), where=spread > tiny)
