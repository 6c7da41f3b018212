"""Structure embedding imputation (section 3.4): borrow a missing view from similar samples."""

import numpy as np
import torch

from mvcore.data import row_chunks
from mvcore.neighbors import join_views, nearest, unit_rows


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
    for v in range(len(embeddings)):
        lacking, having = np.flatnonzero(~observed[:, v]), np.flatnonzero(pool_observed[:, v])
        for chunk in row_chunks(len(lacking), (donor_rank + n_donors) * embeddings.shape[2]):
            rows = lacking[chunk]
            ranked, similarity = nearest(
                queries[rows],
                references[having],
                donor_rank - 1 + n_donors,
                query_views=observed[rows] * weights,
                reference_views=pool_observed[having],
                device=device,
            )
            comparable = np.isfinite(similarity).sum(axis=1, keepdims=True)
            ranks = np.clip(comparable - n_donors, 0, donor_rank - 1) + np.arange(n_donors)
            chosen = np.take_along_axis(ranked, ranks.clip(max=ranked.shape[1] - 1), axis=1)
            valid = ranks < comparable
            donors[rows, v] = np.where(valid, having[chosen], -1)
            totals = (pool[v, having[chosen]] * valid[..., None]).sum(axis=1)
            # With no comparable donor, the sample's other views stand in: training aligned them.
            own = embeddings[:, rows].sum(axis=0) / observed[rows].sum(axis=1, keepdims=True)
            counts = valid.sum(axis=1, keepdims=True)
            filled[v, rows] = np.where(counts, totals / np.maximum(counts, 1), own)
    return filled, donors
