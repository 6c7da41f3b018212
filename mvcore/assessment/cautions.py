"""Ways in which clusters of incomplete views can mislead, each told in a sentence."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

from mvcore.assessment.space import UntrainedSpace
from mvcore.data import MultiViewData
from mvcore.errors import name_some

# The absence of a view from fewer samples than this shows nothing.
_FEWEST_LACKING = 5
_FEWEST_LINKS = 30
_LINKS_A_CLUSTER = 10
# Links are few only if they are also a small share of the samples that they have to join.
_SMALL_SHARE = 0.25
# Fits of real data keep far more of each sample's neighbours together, beyond chance.
_LEAST_TOGETHER = 0.2
_NEIGHBORS = 5


def find_cautions(
    data: MultiViewData, space: UntrainedSpace, labels: np.ndarray
) -> tuple[str, ...]:
    clusters = np.unique(labels, return_inverse=True)[1]
    found = (
        _follows_missing_views(data, clusters),
        _views_disagree(data.view_names, space),
        _few_links(data, int(clusters.max()) + 1),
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
    from mvcore.partition.agreement import BY_CHANCE, FEWEST_SHARED, view_dependence

    shared = space.observed.T.astype(int) @ space.observed
    untested = (shared > 0) & (shared < FEWEST_SHARED)
    related = view_dependence(space.views, space.observed) > BY_CHANCE
    n_groups, group = connected_components(related | untested)
    if n_groups == 1:
        return ""
    if n_groups == len(names):
        return "The views disagree: samples that are alike in one are not alike in any other."
    apart = group != np.bincount(group).argmax()
    return (
        f"The views disagree: samples that are alike in {_listed(names, apart)} are not alike in "
        "the others."
    )


def _few_links(data: MultiViewData, n_clusters: int) -> str:
    observed = data.observed
    shared = observed.T.astype(np.float32) @ observed
    sizes = shared.diagonal()
    enough = max(_FEWEST_LINKS, _LINKS_A_CLUSTER * n_clusters)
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
