"""Join the views into one point a sample, filling missing views from similar samples."""

import numpy as np

from mvcore.data.shuffling import landmark_rows
from mvcore.numerics.neighbors import Device, nearest_holders, unit_rows

# A fill then hangs on no one sample, and a cluster of ten can still supply it.
_DONORS = 5
# With one direction, rows are lifted by this many standard deviations; with two, by one.
_LIFT = 4


def fuse_views(
    views: list[np.ndarray],
    observed: np.ndarray,
    weights: np.ndarray | None = None,
    device: Device = "cpu",
    most_donors: int | None = None,
) -> np.ndarray:
    """Unit rows whose dot product is the weighted mean cosine over the views.

    A missing view is first filled with its mean over five samples that are alike in other views.
    They are sought among all samples, or among ``most_donors`` evenly spaced ones.
    """
    weights = np.ones(len(views), dtype=np.float32) if weights is None else weights
    units = [
        directions(x, seen) * np.sqrt(weight)
        for x, seen, weight in zip(views, observed.T, weights, strict=True)
    ]
    # Two random rows of a view have a product of |mean|^2. Unless that is taken off, merely
    # sharing a view with a large mean would count as being alike.
    means = [x[seen].mean(axis=0) for x, seen in zip(units, observed.T, strict=True)]
    chance = observed * np.array([np.linalg.norm(mean) for mean in means])
    queries, references = (np.hstack([*units, sign * chance]) for sign in (1, -1))
    most = most_donors or len(observed)
    evenly = np.argsort(np.arange(len(observed)) % -(-len(observed) // most), kind="stable")
    pool = landmark_rows(evenly, observed, most)
    donors, similarity = nearest_holders(
        queries, observed * weights, references[pool], observed[pool], _DONORS, device
    )
    for v, x in enumerate(units):
        lacks = ~observed[:, v]
        valid = np.isfinite(similarity[v])
        shares = (valid / valid.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)
        x[lacks] = np.einsum("nj,njd->nd", shares, x[pool[donors[v]]])
    return unit_rows(np.hstack(units))


def directions(x: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Unit rows to compare by cosine; zero where not ``seen``.

    Angles alone say little when few directions hold the variance, as with clusters along a line.
    So a constant column first lifts the rows off the origin, the further the fewer these are.
    """
    variances = np.einsum("ij,ij->j", x, x).astype(float) / max(seen.sum(), 1) + 1e-30
    n_directions = variances.sum() ** 2 / np.square(variances).sum()
    lift = _LIFT / n_directions**2 * np.sqrt(variances.sum())
    return unit_rows(np.column_stack([x, (lift * seen).astype(np.float32)]))
