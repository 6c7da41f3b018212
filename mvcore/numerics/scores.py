"""Scores of a clustering, with labels and without."""

import numpy as np
import pandas as pd
from scipy.special import entr

from mvcore.errors import InputError
from mvcore.numerics.arrays import label_codes


def label_scores(labels: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    """ACC, NMI, F-measure, ARI and purity over the samples whose label is known.

    ACC and F-measure (the class-weighted F1) use the best one-to-one matching of clusters to
    classes. NMI divides by the arithmetic mean of the two entropies.
    """
    table = _contingency(labels, clusters)[0].astype(float)
    total = table.sum()
    if not total:
        return {}
    class_sizes, cluster_sizes = table.sum(axis=1), table.sum(axis=0)
    weighted_f1 = (
        2 * table / np.add.outer(class_sizes, cluster_sizes) * class_sizes[:, None] / total
    )
    # F1 sums to at most 1, so it only breaks ties, which numbering would otherwise decide.
    matched = _best_pairs(table + weighted_f1 / 2)
    entropies = entr(class_sizes / total).sum() + entr(cluster_sizes / total).sum()
    scores = {
        "acc": table[matched].sum() / total,
        "nmi": np.clip(2 - 2 * entr(table / total).sum() / entropies, 0, 1) if entropies else 1,
        "f_measure": weighted_f1[matched].sum(),
        "ari": _adjusted_rand(table),
        "purity": table.max(axis=0).sum() / total,
    }
    return {name: float(value) for name, value in scores.items()}


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """The ARI alone, between two partitions whose clusters are numbered from 0."""
    return _adjusted_rand(_overlap(first, second))


def separation_scores(points: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    """Silhouette, Davies-Bouldin and Calinski-Harabasz; NaN where they are undefined.

    The silhouette holds all pairwise distances, so give a few thousand points at most. The values
    are scikit-learn's, whose import alone would take longer than a small fit.
    """
    own = np.unique(clusters, return_inverse=True)[1]
    n, k = len(own), own.max() + 1
    if not 1 < k < n:
        return dict.fromkeys(("silhouette", "davies_bouldin", "calinski_harabasz"), float("nan"))
    points = points - points.mean(axis=0, dtype=float)
    members = own[:, None] == np.arange(k)
    sizes = members.sum(axis=0)

    mean_distances = _distances(points) @ members / np.maximum(sizes - members, 1)
    within, between = mean_distances[members], np.where(members, np.inf, mean_distances).min(axis=1)
    widths = (between - within) / np.maximum(within, between).clip(min=1e-30) * (sizes[own] > 1)

    centres = members.T @ points / sizes[:, None]
    offsets = np.linalg.norm(points - centres[own], axis=1)
    radii, apart = offsets @ members / sizes, _distances(centres)
    likeness = np.add.outer(radii, radii) / np.where(apart > 0, apart, np.inf)
    scatter = offsets @ offsets / (n - k)
    explained = sizes @ np.square(centres).sum(axis=1) / (k - 1)
    return {
        "silhouette": float(widths.mean()),
        "davies_bouldin": float(likeness.max(axis=1).mean()),
        "calinski_harabasz": float(explained / scatter) if scatter else float("nan"),
    }


def confusion(labels: np.ndarray, clusters: np.ndarray) -> pd.DataFrame:
    """Counts of classes (rows) by clusters (columns), with matched pairs on the diagonal."""
    table, classes, numbers = _contingency(labels, clusters)
    matched = _best_pairs(table)[1]
    order = [*matched, *np.setdiff1d(np.arange(len(numbers)), matched)]
    return pd.DataFrame(table[:, order], index=classes, columns=numbers[order])


def match_clusters(reference: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Renumber ``clusters`` to agree with ``reference`` on as many samples as possible."""
    return _best_pairs(_overlap(clusters, reference))[1][clusters]


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    size = int(max(first.max(), second.max())) + 1
    return np.bincount(first.astype(int) * size + second, minlength=size**2).reshape(size, size)


def _adjusted_rand(table: np.ndarray) -> float:
    together, by_row, by_column, n_pairs = (
        np.sum(x * (x - 1) / 2) for x in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    by_chance = by_row * by_column / max(n_pairs, 1)
    headroom = (by_row + by_column) / 2 - by_chance
    return float((together - by_chance) / headroom) if headroom else 1.0


def _distances(points: np.ndarray) -> np.ndarray:
    products = points @ points.T
    lengths = products.diagonal()
    return np.sqrt((np.add.outer(lengths, lengths) - 2 * products).clip(min=0))


def _contingency(
    labels: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, list[str], np.ndarray]:
    if len(labels) != len(clusters):
        raise InputError(f"Got {len(labels):,} labels for {len(clusters):,} samples.")
    codes, classes = label_codes(np.asarray(labels))
    known = codes >= 0
    numbers, columns = np.unique(np.asarray(clusters)[known], return_inverse=True)
    counts = np.bincount(
        codes[known] * len(numbers) + columns, minlength=len(classes) * len(numbers)
    )
    return counts.reshape(len(classes), len(numbers)), classes, numbers


def _best_pairs(gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Slow to import, and no page's first picture needs it.
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(gains, maximize=True)
