"""Ways in which clusters of incomplete views can mislead, each told in a sentence."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

from mvcore.assessment.space import UntrainedSpace
from mvcore.data import MultiViewData
from mvcore.errors import name_some

# Below this many samples, a pattern of missing views or a pair of views shows nothing.
_FEWEST_LACKING = 5
_FEWEST_SHARED = 30
_LINKS_A_CLUSTER = 10
# Links are few only if they are also a small share of the samples that they have to join.
_SMALL_SHARE = 0.25
# Fits of real data keep far more of each sample's neighbours together, beyond chance.
_LEAST_TOGETHER = 0.2
_NEIGHBORS = 5
_BEYOND_CHANCE = 3
_LEAST_CORRELATION = 0.02


def find_cautions(
    data: MultiViewData, space: UntrainedSpace, labels: np.ndarray
) -> tuple[str, ...]:
    clusters = np.unique(labels, return_inverse=True)[1]
    found = (
        _follows_missing_views(data, clusters),
        _views_disagree(data.view_names, space),
        _few_links(data, clusters.max() + 1),
    )
    return tuple(filter(None, found))


def cuts_across(space: UntrainedSpace, labels: np.ndarray) -> tuple[str, ...]:
    """A caution if the data's clusters, where it has any, are not those of ``labels``."""
    from mvcore.numerics.neighbors import nearest

    own = np.unique(labels, return_inverse=True)[1][space.rows]
    neighbors = nearest(space.points, space.points, _NEIGHBORS, exclude_self=True)[0]
    together = (own[neighbors] == own[:, None]).mean()
    by_chance = np.square(np.bincount(own) / len(own)).sum()
    if together - by_chance >= _LEAST_TOGETHER * (1 - by_chance):
        return ()
    return (
        f"This fit does not follow them: {together:.0%} of nearest neighbours share a cluster, "
        f"where chance gives {by_chance:.0%}.",
    )


def view_correlations(space: UntrainedSpace) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of views: are samples that are alike in one alike in the other?

    Returns Mantel's correlation between their similarities, and the samples that they share.
    """
    from mvcore.numerics.neighbors import unit_rows

    observed = space.observed
    shared = observed.T.astype(int) @ observed
    units = [unit_rows(x) for x in space.views]
    correlations = np.eye(len(units))
    for i, j in zip(*np.nonzero(np.triu(shared, 1)), strict=True):
        both = observed[:, i] & observed[:, j]
        a, b = (x - x.mean(axis=0) for x in (units[i][both], units[j][both]))
        scale = np.sqrt(max(_over_pairs(a, a) * _over_pairs(b, b), 1e-30))
        correlations[i, j] = correlations[j, i] = _over_pairs(a, b) / scale
    return correlations, shared


def _over_pairs(a: np.ndarray, b: np.ndarray) -> float:
    """The sum over pairs of distinct samples of their product in ``a`` times that in ``b``."""
    return float(np.square(a.T @ b).sum() - np.square(a).sum(axis=1) @ np.square(b).sum(axis=1))


def _follows_missing_views(data: MultiViewData, clusters: np.ndarray) -> str:
    lacking = ~data.observed
    views = np.flatnonzero(
        np.minimum(lacking.sum(axis=0), (~lacking).sum(axis=0)) >= _FEWEST_LACKING
    )
    if not len(views):
        return ""
    shares = [_shared_information(lacking[:, v].astype(int), clusters) for v in views]
    v = views[np.argmax(shares)]
    patterns = np.unique(np.packbits(lacking, axis=1), axis=0, return_inverse=True)[1].ravel()
    if max(*shares, _shared_information(patterns, clusters)) < 0.5:
        return ""
    rates = np.bincount(clusters, lacking[:, v]) / np.bincount(clusters)
    return (
        f"The clusters mostly follow which views are missing: {data.view_names[v]!r} is missing "
        f"for {rates.max():.0%} of one cluster and {rates.min():.0%} of another."
    )


def _shared_information(first: np.ndarray, second: np.ndarray) -> float:
    """Mutual information beyond what chance gives, as a share of the smaller entropy."""
    joint = first * (second.max() + 1) + second
    counts = [np.bincount(x) for x in (first, second, joint)]
    a, b, both = (entr(x / len(first)).sum() for x in counts)
    by_chance = first.max() * second.max() / (2 * len(first))
    return float((a + b - both - by_chance) / min(a, b)) if min(a, b) > 0 else 0.0


def _views_disagree(names: list[str], space: UntrainedSpace) -> str:
    correlations, shared = view_correlations(space)
    # Between independent views the correlation has a standard deviation of about sqrt(2) / n.
    needed = np.maximum(_BEYOND_CHANCE * 2**0.5 / shared.clip(min=1), _LEAST_CORRELATION)
    tested = shared >= _FEWEST_SHARED
    n_groups, group = connected_components((correlations > needed) | (~tested & (shared > 0)))
    if n_groups == 1:
        return ""
    if n_groups == len(names):
        return "The views disagree: samples that are alike in one are not alike in any other."
    apart = group != np.bincount(group).argmax()
    return (
        f"The views disagree: samples that are alike in {_listed(names, ~apart)} are not alike "
        f"in {_listed(names, apart)}."
    )


def _few_links(data: MultiViewData, n_clusters: int) -> str:
    observed = data.observed
    shared = observed.T.astype(np.float32) @ observed
    sizes = shared.diagonal()
    enough = max(_FEWEST_SHARED, _LINKS_A_CLUSTER * n_clusters)
    linked = shared >= np.minimum(enough, _SMALL_SHARE * np.minimum.outer(sizes, sizes))
    n_groups, group = connected_components(linked)
    if n_groups == 1:
        return ""
    apart = group == np.bincount(group).argmin()
    links = (observed[:, apart].any(axis=1) & observed[:, ~apart].any(axis=1)).sum()
    return (
        f"Few samples link the views: {links:,} of {len(observed):,} join "
        f"{_listed(data.view_names, apart)} to {_listed(data.view_names, ~apart)}, so clusters "
        "may be matched wrongly across them."
    )


def _listed(names: list[str], chosen: np.ndarray) -> str:
    return name_some([names[v] for v in np.flatnonzero(chosen)], 3)
