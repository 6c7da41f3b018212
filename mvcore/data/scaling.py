"""Put the columns of one view on a common scale, whatever their units, tails or depth."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvcore.data.columns import QUANTILES, Columns, moments, reciprocal
from mvcore.data.depth import sample_depths, varies_in_depth
from mvcore.data.gaps import PLAINLY_A_CODE, is_usual_code
from mvcore.data.tf_idf import as_sparse, inverse_frequencies, is_mostly_zero, tf_idf
from mvcore.errors import InputError
from mvcore.numerics.arrays import View, dense

SCALINGS = ("auto", "zscore", "log", "counts", "tfidf", "minmax", "none")

# A row is drawn in to this multiple of the length that 95% of the rows stay within.
_LONGEST_ROW = 2.5
# The bound on a z-score where none was fitted, as in runs saved as version 1.
_LARGEST_Z = 8
# Fewer rows say nothing of skew or depth.
_FEWEST_ROWS = 10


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
            return tf_idf(x, self.idf)[0], np.zeros(x.shape[0])
        x = dense(x)
        unbounded = self.unbounded(x)
        if self.bounds is None:
            z = unbounded.clip(-_LARGEST_Z, _LARGEST_Z)
            return z, _lengths(unbounded) / (np.inf if self.radius is None else self.radius)
        z = np.minimum(np.maximum(unbounded, self.bounds[0]), self.bounds[1])
        # A few new samples cannot show by themselves that -999, or a row of zeros, is a gap.
        outside = (unbounded < z) | (unbounded > z)
        cells = np.flatnonzero(outside)
        far = x.flat[cells]
        fitted = np.empty(0) if self.gap_codes is None else self.gap_codes
        coded = cells[is_usual_code(far, PLAINLY_A_CODE) | np.isin(far, fitted)]
        z.flat[coded] = unbounded.flat[coded] = np.nan
        rows = np.flatnonzero(outside.any(axis=1))
        z[rows[~x[rows].any(axis=1)]] = np.nan
        assert self.radius is not None
        longest = np.float32(_LONGEST_ROW * self.radius)
        z *= (longest / np.maximum(_lengths(z), longest))[:, None]
        return z, _lengths(unbounded) / self.radius

    def unbounded(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            z = (self.straightened(self.per_depth(x)) - self.offset) * self.gain
            return z.astype(np.float32, copy=False)

    def inverse(self, z: np.ndarray) -> np.ndarray:
        """Raw values from scaled ones, at a typical depth or document length."""
        if self.idf is not None:
            logs = z * (1 if self.radius is None else self.radius) * reciprocal(self.idf)
            return np.expm1(logs.clip(min=0))
        assert self.gain is not None
        x = z * reciprocal(self.gain.astype(float)) + self.offset
        if self.log is not None and self.pseudocount is not None:
            x[:, self.log] = np.expm1(x[:, self.log].clip(min=0)) * self.pseudocount[self.log]
        if self.root is not None:
            x[:, self.root] = np.square(x[:, self.root].clip(min=0))
        return x

    def per_depth(self, x: np.ndarray) -> np.ndarray:
        if self.profile is None or self.pseudocount is None:
            return x
        depths = sample_depths(x, self.profile, self.pseudocount)
        return np.where(self.profile > 0, x * reciprocal(depths)[:, None], x)

    def straightened(self, x: np.ndarray) -> np.ndarray:
        # Negative values were not seen in these columns. They keep their sign, and so stand out.
        if self.log is not None and self.pseudocount is not None:
            return np.where(self.log, np.copysign(np.log1p(abs(x) / self.pseudocount), x), x)
        if self.root is not None:
            roots = np.sqrt(x.clip(min=0) if self.bounds is None else abs(x))
            return np.where(self.root, np.copysign(roots, x), x)
        return x


def fit_scaler(x: View, scaling: str, name: str) -> tuple[Scaler, np.ndarray, list[str]]:
    """A scaler for ``x``, how discrete each column is (0 to 1), and sentences on what it does."""
    if scaling == "tfidf" or (scaling == "auto" and is_mostly_zero(x)):
        return _fit_tf_idf(as_sparse(x))
    x = dense(x)
    columns = Columns.of(x)
    if scaling in ("log", "counts") and columns.low.min() < 0:
        raise InputError(f"View {name!r} has negative values, which {scaling!r} cannot scale.")
    if scaling in ("minmax", "none"):
        return _fit_linear(x, columns, scaling)
    ties, notes = columns.ties, []
    scaling = "zscore" if scaling == "auto" and len(x) < _FEWEST_ROWS else scaling
    scaler = Scaler(pseudocount=columns.small)
    profile = columns.quantiles.mean(axis=0) * columns.amounts
    if scaling == "counts" or (scaling == "auto" and varies_in_depth(x, columns, profile)):
        scaler.profile, scaler.log = profile, columns.amounts
        x = scaler.per_depth(x)
        columns = Columns.of(x)
        notes.append("Divided each sample by its depth, the overall size of its values.")
    elif (transform := columns.least_skewed() if scaling == "auto" else scaling) == "log":
        scaler.log = columns.amounts
    elif transform == "root":
        scaler.root = columns.amounts
    for chosen, what in ((scaler.log, "logarithm"), (scaler.root, "square root")):
        if chosen is not None:
            notes.append(f"Took the {what} of {chosen.sum():,} of {len(chosen):,} columns.")
    n_far = _fit_z_scores(scaler, x, columns)
    held = f", and held far-out values at their bounds ({n_far:,})" if n_far else ""
    return scaler, ties, [*notes, f"Scaled each column to z-scores{held}."]


def _fit_z_scores(scaler: Scaler, x: np.ndarray, columns: Columns) -> int:
    """Set the offset, gain, bounds and radius. Returns how many values lie out of bounds."""
    marks = np.stack([columns.low, *columns.quantiles[[0, -1]], columns.high])
    lowest, low, high, highest = scaler.straightened(marks)
    # A column that is nearly constant has no middle to judge its other values by.
    low, high = np.where(high > low, [low, high], [lowest, highest])
    # Bounds lie the middle's own width beyond it: 4.9 standard deviations for normal values.
    unit = reciprocal(high - low)
    with np.errstate(over="ignore"):
        values = ((scaler.straightened(x) - low) * unit).astype(np.float32, copy=False)
    mean, spread = moments(values.clip(-1, 2))
    # A z-score would make a rare category outweigh every measurement.
    gain = reciprocal(np.where(columns.two_valued, np.float32(0.5), spread))
    scaler.offset, scaler.gain = low + mean * (high - low), gain * unit
    scaler.bounds = (np.array([[-1], [2]], dtype=np.float32) - mean) * gain
    scaler.radius = _typical(_lengths((values - mean) * gain))
    return int(np.count_nonzero((values < -1) | (values > 2)))


def _fit_linear(
    x: np.ndarray, columns: Columns, scaling: str
) -> tuple[Scaler, np.ndarray, list[str]]:
    span = columns.high - columns.low
    gain = reciprocal(span if scaling == "minmax" else np.full_like(span, span.max()))
    scaler = Scaler(offset=columns.low, gain=gain)
    values = scaler.unbounded(x)
    scaler.fill, scaler.radius = moments(values)[0].astype(np.float32), _typical(_lengths(values))
    what = "each column" if scaling == "minmax" else "all columns by one factor"
    return scaler, columns.ties, [f"Scaled {what} to lie between 0 and 1."]


def _fit_tf_idf(x: sparse.csr_array) -> tuple[Scaler, np.ndarray, list[str]]:
    idf = inverse_frequencies(x)
    note = "Weighted the values by log TF-IDF, and scaled each row to length 1."
    scaler = Scaler(idf=idf, radius=np.asarray(np.median(tf_idf(x, idf)[1])))
    return scaler, np.ones(len(idf), dtype=np.float32), [note]


def _lengths(z: np.ndarray) -> np.ndarray:
    """Row lengths, NaN cells counting as zero."""
    squares = np.einsum("ij,ij->i", z, z)
    if (gaps := np.isnan(squares)).any():
        with np.errstate(over="ignore"):
            squares[gaps] = np.nansum(np.square(z[gaps]), axis=1)
    return np.sqrt(squares)


def _typical(lengths: np.ndarray) -> np.ndarray:
    return np.asarray(np.quantile(lengths, QUANTILES[-1], method="lower").clip(min=1e-6))
