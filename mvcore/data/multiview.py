"""MultiViewData: the views of one set of samples, and which of them each sample has."""

import hashlib
import warnings
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mvcore.data.gaps import without_gap_codes, zero_filled_rows
from mvcore.errors import InputError, name_some
from mvcore.numerics.arrays import View, row_chunks
from mvcore.tables.frames import align_frames
from mvcore.tables.join import DistinctIds
from mvcore.tables.roles import repeated


class MultiViewData:
    """Two or more views (samples x features each) of the same samples.

    A sample lacks a view where its row is all NaN or ``observed`` is False. Such rows hold NaN in
    dense views and nothing in sparse ones. Float arrays are not copied.

    Masked cells, gap codes such as -999, and rows of zeros among dense rows that are far from zero
    are missing too. ``notes`` lists what was read so, by view name, and a warning says it.

    DataFrames are joined by their index, or by a column such as ``sample_id``, where that holds
    IDs. Their column names are kept, and each category becomes a feature ``column=value``.
    """

    def __init__(
        self,
        views: Sequence[Any],
        *,
        labels: Any = None,
        observed: Any = None,
        sample_ids: Any = None,
        view_names: Sequence[str] | None = None,
        feature_names: Sequence[Sequence[str] | None] | None = None,
    ) -> None:
        if not isinstance(views, list | tuple):
            raise InputError(f"Give the views as a list of tables, not as {type(views).__name__}.")
        if len(views) < 2:
            raise InputError(f"At least two views are needed; got {len(views)}.")
        names = [f"view_{v}" for v in range(len(views))] if view_names is None else view_names
        self.view_names = _unique_names(names, len(views), "view names")
        if any(isinstance(view, pd.DataFrame) for view in views):
            aligned = align_frames(views, labels, self.view_names)
            views, labels = aligned.views, aligned.labels
            sample_ids = aligned.sample_ids if sample_ids is None else sample_ids
            feature_names = feature_names or aligned.feature_names
        matrices = [_as_matrix(x, name) for x, name in zip(views, self.view_names, strict=True)]
        n_samples = _shared_length(matrices, self.view_names)
        ids = range(n_samples) if sample_ids is None else sample_ids
        self.sample_ids = np.array(_unique_names(ids, n_samples, "sample IDs"), dtype=object)
        self.feature_names = _feature_names(feature_names, matrices)
        self.labels = None if labels is None else _as_labels(labels, n_samples)
        self.observed = _as_mask(observed, n_samples, len(views))
        self.views: list[View] = [self._blank_missing(x, v) for v, x in enumerate(matrices)]
        self.notes: dict[str, list[str]] = {}
        self.gap_codes: dict[str, list[float]] = {}
        self._blank_coded_gaps()
        if len(empty := self.sample_ids[~self.observed.any(axis=1)]):
            raise InputError(f"These samples have no view at all: {name_some(list(empty))}.")

    def __len__(self) -> int:
        return self.n_samples

    def __getitem__(self, rows: Any) -> MultiViewData:
        """As :meth:`subset`; one index gives a data set of one sample."""
        return self.subset([rows] if isinstance(rows, Integral) else rows)

    @property
    def n_samples(self) -> int:
        return len(self.observed)

    @property
    def n_views(self) -> int:
        return len(self.views)

    @property
    def missing_rate(self) -> float:
        """The share of samples that lack at least one view."""
        return float((~self.observed.all(axis=1)).mean())

    @property
    def missing_pair_rate(self) -> float:
        """The share of (sample, view) pairs that are missing."""
        return float((~self.observed).mean())

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the observed values and the mask. Labels and names do not count."""
        digest = hashlib.sha256(self.observed.tobytes())
        for view in self.views:
            digest.update(repr(view.shape).encode())
            if isinstance(view, np.ndarray):
                for rows in row_chunks(*view.shape):
                    digest.update(np.nan_to_num(view[rows], nan=np.inf).tobytes())
            else:
                for part in (
                    view.indptr.astype(np.int64),
                    view.indices.astype(np.int64),
                    view.data,
                ):
                    digest.update(part.tobytes())
        return digest.hexdigest()

    def subset(self, rows: Any) -> MultiViewData:
        """The samples at ``rows`` (indices, a slice or a boolean mask), in that order."""
        ids = self.sample_ids[rows]
        if ids.ndim != 1 or not len(ids):
            raise InputError("Choose at least one sample, by a list, a slice or a mask of rows.")
        part = self._copy()
        part.views, part.observed = [view[rows] for view in self.views], self.observed[rows]
        part.labels = None if self.labels is None else self.labels[rows]
        part.sample_ids = np.array(_unique_names(ids, len(ids), "sample IDs"), dtype=object)
        return part

    def keeping(self, observed: np.ndarray) -> MultiViewData:
        """A copy that has only the views marked in ``observed``, and shares no values with this."""
        part = self._copy()
        part.observed = self.observed & observed
        erased = [part._blank_missing(view, v) for v, view in enumerate(self.views)]
        part.views = [x.copy() if x is y else x for x, y in zip(erased, self.views, strict=True)]
        return part

    def require_linked_views(self) -> None:
        """Refuse views that cannot be aligned. Fits need this; new samples to predict do not."""
        names = np.array(self.view_names)
        if len(unseen := names[~self.observed.any(axis=0)]):
            raise InputError(f"No sample has the view {name_some(list(unseen))}.")
        n_groups, group = connected_components(self.observed.T @ self.observed, directed=False)
        if n_groups > 1:
            raise InputError(
                f"No chain of shared samples links the view {name_some(list(names[group == 0]))} "
                f"to {name_some(list(names[group != 0]))}."
            )

    def __repr__(self) -> str:
        widths = ", ".join(str(view.shape[1]) for view in self.views)
        return (
            f"MultiViewData({self.n_samples} samples, views of {widths} features, "
            f"{self.missing_rate:.0%} incomplete)"
        )

    def _copy(self) -> MultiViewData:
        """Not through the constructor: what counts as a gap was decided on all the samples."""
        part = copy(self)
        vars(part).pop("fingerprint", None)
        return part

    def _blank_coded_gaps(self) -> None:
        zero_rows = np.column_stack(zero_filled_rows(self.views))
        # A sample of nothing but zeros would be left with no view.
        zero_rows &= (self.observed & ~zero_rows).any(axis=1, keepdims=True)
        self.observed &= ~zero_rows
        for v, (name, count) in enumerate(zip(self.view_names, zero_rows.sum(axis=0), strict=True)):
            view, codes = without_gap_codes(
                self._blank_missing(self.views[v], v) if count else self.views[v]
            )
            notes = [
                f"Read the code {str(code).removesuffix('.0')} as missing, in {n:,} of its cells."
                for code, n in codes.items()
            ]
            if count:
                notes.append(f"Read rows of zeros as a missing view, in {count:,} of the samples.")
            if notes:
                self.views[v], self.notes[name] = self._blank_missing(view, v), notes
                self.gap_codes[name] = list(codes)
                warnings.warn(f"View {name!r}: {' '.join(notes)}", stacklevel=3)

    def _blank_missing(self, view: View, v: int) -> View:
        """Mark all-NaN rows as missing, erase missing rows and refuse infinite values."""
        all_nan, has_inf = _row_flags(view)
        seen = self.observed[:, v] = self.observed[:, v] & ~all_nan
        if len(infinite := self.sample_ids[has_inf & seen]):
            raise InputError(
                f"View {self.view_names[v]!r} has infinite values in sample "
                f"{name_some(list(infinite))}."
            )
        if isinstance(view, np.ndarray):
            return view if (seen | all_nan).all() else np.where(seen[:, None], view, np.nan)
        lengths = np.diff(view.indptr)
        if not lengths[~seen].any():
            return view
        kept = np.repeat(seen, lengths)
        starts = np.concatenate([[0], np.cumsum(lengths * seen)])
        return sparse.csr_array((view.data[kept], view.indices[kept], starts), shape=view.shape)


def as_data(data: Any) -> MultiViewData:
    """Accept MultiViewData, or a list of arrays, DataFrames or sparse matrices."""
    return data if isinstance(data, MultiViewData) else MultiViewData(data)


def missing_rows(view: Any, name: str) -> np.ndarray:
    """Which rows of a matrix are all NaN."""
    as_is = isinstance(view, np.ndarray) and view.dtype.kind in "biu" and view.size
    return np.zeros(len(view), dtype=bool) if as_is else _row_flags(_as_matrix(view, name))[0]


def _as_matrix(view: Any, name: str) -> View:
    try:
        matrix = sparse.csr_array(view) if sparse.issparse(view) else np.asarray(view)
        if matrix.dtype.kind == "c":
            raise ValueError("the values are complex")
        if matrix.dtype not in (np.float32, np.float64):
            matrix = matrix.astype(np.float32 if matrix.dtype.itemsize <= 2 else np.float64)
        if np.ma.is_masked(view):
            matrix = np.where(view.mask, np.nan, matrix)
    except (TypeError, ValueError) as error:
        raise InputError(f"View {name!r} is not a table of numbers: {error}.") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"View {name!r} must be samples x features, not of shape {matrix.shape}.")
    if not isinstance(matrix, np.ndarray) and not matrix.has_canonical_format:
        matrix = matrix.copy()  # so that equal matrices have equal fingerprints
        matrix.sum_duplicates()
    return matrix


def _shared_length(views: list[View], names: list[str]) -> int:
    if len({view.shape[0] for view in views}) > 1:
        counts = ", ".join(f"{n!r} has {x.shape[0]:,}" for n, x in zip(names, views, strict=True))
        raise InputError(f"Every view needs one row a sample, but {counts}.")
    return views[0].shape[0]


def _unique_names(names: Any, expected: int, what: str) -> list[str]:
    if isinstance(names, DistinctIds):
        return names
    texts = list(map(str, names))
    if len(texts) != expected:
        raise InputError(f"Expected {expected:,} {what}; got {len(texts):,}.")
    if len(set(texts)) < expected:
        raise InputError(f"Duplicate {what}: {name_some(repeated(texts))}.")
    return texts


def _feature_names(given: Any, views: list[View]) -> list[list[str] | None]:
    lists = [None if n is None else [str(name) for name in n] for n in given or [None] * len(views)]
    if len(lists) != len(views) or any(
        names is not None and len(names) != view.shape[1]
        for names, view in zip(lists, views, strict=True)
    ):
        raise InputError("feature_names needs, for each view, None or one name a column.")
    return lists


def _as_labels(labels: Any, n_samples: int) -> np.ndarray:
    values = np.asarray(labels)
    if values.size != n_samples:
        raise InputError(f"Expected {n_samples:,} labels, one a sample; got {values.size:,}.")
    return values.ravel()


def _as_mask(observed: Any, n_samples: int, n_views: int) -> np.ndarray:
    if observed is None:
        return np.ones((n_samples, n_views), dtype=bool)
    mask = np.asarray(observed)
    if mask.shape != (n_samples, n_views) or not np.isin(mask, (0, 1)).all():
        raise InputError(
            f"The mask must hold 0 or 1 for {n_samples:,} samples x {n_views} views; "
            f"its shape is {mask.shape}."
        )
    return mask.astype(bool)


def _row_flags(view: View) -> tuple[np.ndarray, np.ndarray]:
    """For each row: is it all NaN, and does it hold an infinity?"""
    n_rows, width = view.shape
    if isinstance(view, np.ndarray):
        all_nan, has_inf = np.zeros((2, n_rows), dtype=bool)
        for rows in row_chunks(n_rows, width):
            if not np.isfinite(chunk := view[rows]).all():
                all_nan[rows], has_inf[rows] = (
                    np.isnan(chunk).all(axis=1),
                    np.isinf(chunk).any(axis=1),
                )
        return all_nan, has_inf
    row = np.repeat(np.arange(n_rows), np.diff(view.indptr))
    return (
        np.bincount(row[np.isnan(view.data)], minlength=n_rows) == width,
        np.bincount(row[np.isinf(view.data)], minlength=n_rows) > 0,
    )
