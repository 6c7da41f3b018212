"""Structure embedding imputation (section 3.4): borrow a missing view from similar samples."""

import numpy as np
import torch
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.numerics.arrays import dense, row_chunks
from mvcore.numerics.neighbors import join_views, nearest_holders, unit_rows

# Bounding the donors keeps imputation linear in the number of samples.
MOST_DONORS = 10_000


def impute(
    embeddings: np.ndarray,
    observed: np.ndarray,
    pool: np.ndarray,
    pool_observed: np.ndarray,
    weights: np.ndarray,
    *,
    n_donors: int,
    donor_rank: int,
    device: torch.device,
) -> tuple[np.ndarray, np.ndarray]:
    """Fill each missing embedding with the mean of its donors' embeddings in that view.

    Donors are the samples of ``pool`` that have the view, ranked by cosine in the views that both
    have; the ranks from ``donor_rank`` on are used, or the last ones if there are too few.
    Embeddings are (V, n, d), zero where missing. Returns the filled embeddings and the donors
    (n, V, n_donors), with -1 where there is none.
    """
    filled = embeddings.copy()
    donors = np.full((*observed.shape, n_donors), -1, dtype=np.int32)
    queries, references = (join_views(unit_rows(x), weights) for x in (embeddings, pool))
    last_rank = donor_rank - 1 + n_donors
    for chunk in row_chunks(len(observed), last_rank * queries.shape[1]):
        seen = observed[chunk]
        found = nearest_holders(
            queries[chunk], seen * weights, references, pool_observed, last_rank, device
        )
        for v, (ranked, similarity) in enumerate(zip(*found, strict=True)):
            rows = chunk.start + np.flatnonzero(~seen[:, v])
            comparable = np.isfinite(similarity).sum(axis=1, keepdims=True)
            ranks = np.clip(comparable - n_donors, 0, donor_rank - 1) + np.arange(n_donors)
            chosen = np.take_along_axis(ranked, ranks.clip(max=ranked.shape[1] - 1), axis=1)
            valid = ranks < comparable
            donors[rows, v] = np.where(valid, chosen, -1)
            totals = (pool[v, chosen] * valid[..., None]).sum(axis=1)
            counts = valid.sum(axis=1, keepdims=True)
            # With no comparable donor, the sample's other views stand in: training aligned them.
            own = embeddings[:, rows].sum(axis=0) / observed[rows].sum(axis=1, keepdims=True)
            filled[v, rows] = np.where(counts, totals / np.maximum(counts, 1), own)
    return filled, donors


def borrow_values(data: MultiViewData, lenders: MultiViewData, donors: np.ndarray) -> MultiViewData:
    """``data`` with each missing view set to the mean of its ``donors``' rows in ``lenders``."""
    views = []
    for v, (own, lent) in enumerate(zip(data.views, lenders.views, strict=True)):
        takers, ranks = np.nonzero(donors[:, v] >= 0)
        links = np.ones(len(takers), dtype=own.dtype), (takers, donors[takers, v, ranks])
        chosen = sparse.csr_array(links, shape=(len(data), len(lenders)))
        if sparse.issparse(own) and sparse.issparse(lent):
            views.append(own + chosen.multiply(1 / chosen.sum(axis=1).clip(1)[:, None]) @ lent)
            continue
        lent = dense(lent)
        with np.errstate(invalid="ignore"):  # A cell that no donor has stays NaN.
            means = chosen @ np.nan_to_num(lent) / (chosen @ ~np.isnan(lent))
        views.append(np.where(data.observed[:, [v]], dense(own), means))
    return MultiViewData(
        views,
        labels=data.labels,
        observed=data.observed | (donors >= 0).any(axis=2),
        sample_ids=data.sample_ids,
        view_names=data.view_names,
        feature_names=data.feature_names,
    )
