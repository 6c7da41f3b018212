"""The features that set each cluster apart."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.numerics.arrays import View, row_chunks


def distinguishing_features(data: MultiViewData, clusters: np.ndarray, most: int) -> pd.DataFrame:
    """For each cluster and view, the ``most`` features whose mean differs most from the rest.

    ``effect`` is that difference in standard deviations of the feature. Only observed values count.
    """
    parts = []
    for v, view in enumerate(data.views):
        inside, outside, spread = _means(view, data.observed[:, v], clusters)
        effects = (inside - outside) / spread
        names = data.feature_names[v]
        for cluster, effect in enumerate(effects):
            top = np.argsort(-np.abs(effect), kind="stable")[:most]
            top = top[np.isfinite(effect[top])]
            columns = {
                "cluster": cluster,
                "view": data.view_names[v],
                "rank": np.arange(1, len(top) + 1),
                "feature": pd.Series([names[j] if names else str(j) for j in top], dtype=str),
                "effect": effect[top],
                "mean_in_cluster": inside[cluster, top],
                "mean_elsewhere": outside[cluster, top],
            }
            parts.append(pd.DataFrame(columns))
    return pd.concat(parts).sort_values("cluster", kind="stable", ignore_index=True)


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
