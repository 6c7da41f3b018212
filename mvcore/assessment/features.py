"""The features that set each cluster apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.numerics.arrays import View, row_chunks


@dataclass(frozen=True, eq=False)
class Markers:
    """The strongest features of each cluster, on a fair sample of the data."""

    rows: np.ndarray
    """The samples, sorted by cluster and then by the views that they lack."""
    features: pd.DataFrame
    """Rows of :func:`distinguishing_features`, with # before a column's number."""
    values: np.ndarray
    """Features x samples as z-scores; NaN where nothing was observed."""


def distinguishing_features(
    data: MultiViewData, clusters: np.ndarray, most: int | None = None
) -> pd.DataFrame:
    """For each cluster and view, the features by how far their mean lies from that of the rest.

    ``effect`` is that difference in standard deviations of the feature; NaN if it is constant or
    unseen on one side. Only observed values count. ``most`` keeps the strongest few.
    """
    return _ranked(data, clusters, most).reset_index(drop=True)


def find_markers(
    data: MultiViewData, clusters: np.ndarray, rows: np.ndarray, most: int = 30
) -> Markers:
    """At most ``most`` features, which the clusters choose in turn, in the samples ``rows``."""
    ranked = _ranked(data, clusters, most).reset_index(names="column")
    # With two clusters, each feature would otherwise be chosen by both.
    ranked = ranked.sort_values("effect", ascending=False, kind="stable")
    ranked["strength"] = ranked["effect"].abs().round(9)
    ranked = ranked.sort_values("strength", ascending=False, kind="stable")
    ranked = ranked.drop_duplicates(["view", "column"])
    turn = ranked.groupby("cluster").cumcount().sort_values(kind="stable")
    chosen = ranked.loc[turn.index[:most]].sort_values(
        ["cluster", "effect"], ascending=[True, False]
    )

    rows = rows[np.lexsort((*~data.observed[rows].T, clusters[rows]))]
    values = pd.DataFrame(index=rows, columns=chosen.index, dtype=float)
    for name, features in chosen.groupby("view"):
        v = data.view_names.index(name)
        block = data.views[v][rows][:, features["column"].to_numpy()]
        block = block if isinstance(block, np.ndarray) else block.toarray()
        values[features.index] = np.where(data.observed[rows, v, None], block, np.nan)
    z = (values - values.mean()) / values.std(ddof=0).replace(0, 1)
    unnamed = [v for v, names in zip(data.view_names, data.feature_names, strict=True) if not names]
    chosen.loc[chosen["view"].isin(unnamed), "feature"] = "#" + chosen["feature"]
    return Markers(rows, chosen.drop(columns=["column", "strength"]), z.to_numpy().T)


def _ranked(data: MultiViewData, clusters: np.ndarray, most: int | None) -> pd.DataFrame:
    """The index holds each feature's column in its view."""
    numbers, own = np.unique(clusters, return_inverse=True)
    parts = []
    for v, view in enumerate(data.views):
        inside, outside, spread = _means(view, data.observed[:, v], own)
        effects = (inside - outside) / spread
        ranked = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :most]
        cluster, rank = np.indices(ranked.shape).reshape(2, -1)
        column = ranked.ravel()
        names = pd.array(data.feature_names[v] or np.arange(view.shape[1]), dtype=str)
        columns = {
            "cluster": numbers[cluster],
            "view": data.view_names[v],
            "rank": rank + 1,
            "feature": names[column],
            "effect": effects[cluster, column],
            "mean_in_cluster": inside[cluster, column],
            "mean_elsewhere": outside[cluster, column],
        }
        parts.append(pd.DataFrame(columns, index=column))
    table = pd.concat(parts).sort_values("cluster", kind="stable")
    return table if most is None else table.dropna(subset="effect")


def _means(
    view: View, seen: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's mean inside and outside each cluster, and its standard deviation."""
    n_rows, width = view.shape
    members = sparse.csc_array((seen.astype(float), (clusters, np.arange(n_rows))))
    origin: Any = 0.0
    if isinstance(view, np.ndarray):
        # Measured from one of its own values, a feature with a large offset keeps its precision.
        origin = np.nan_to_num(np.fmax.reduce(view, axis=0)).astype(float)
        counts, sums = np.zeros((2, members.shape[0], width))
        squares = np.zeros(width)
        for rows in row_chunks(n_rows, width):
            values = view[rows] - origin
            known = ~np.isnan(values)
            values[~known] = 0
            counts += members[:, rows] @ known
            sums += members[:, rows] @ values
            squares += np.einsum("ij,ij->j", values, values)
    else:
        values, unknown = (
            sparse.csr_array((part.astype(float), view.indices, view.indptr), view.shape)
            for part in (np.nan_to_num(view.data), np.isnan(view.data))
        )
        counts = members.sum(axis=1)[:, None] - (members @ unknown).toarray()
        sums = (members @ values).toarray()
        squares = values.power(2).sum(axis=0)
    count, total = counts.sum(axis=0), sums.sum(axis=0)
    variance = _ratio(squares, count) - _ratio(total, count) ** 2
    varies = variance > 1e-12 * _ratio(squares, count)
    return (
        origin + _ratio(sums, counts),
        origin + _ratio(total - sums, count - counts),
        np.sqrt(np.where(varies, variance, np.nan)),
    )


def _ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return sums / np.where(counts > 0, counts, np.nan)
