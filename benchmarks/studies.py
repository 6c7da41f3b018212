"""Ordinary study data with its usual blemishes, each beside the same data without them.

python -m benchmarks.studies      (mean ARI of the starting groups over five seeds)
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_wine

from benchmarks.timing import print_table
from mvcore import MultiViewData
from mvcore.data.preprocess import Preprocessor
from mvcore.numerics.scores import label_scores
from mvcore.partition import best_partition

type Rng = np.random.Generator
# The blemished views, the clean ones, and the true groups.
type Study = tuple[list[Any], list[Any], np.ndarray]


def starting_groups(data: MultiViewData, k: int, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    preprocessor = Preprocessor().fit(data, rng)
    views = preprocessor.transform(data)
    return best_partition(views, data.observed, k, rng, floors=preprocessor.noise_floors)[0]


def agreement(views: list[Any], groups: np.ndarray) -> float:
    """The ARI of the starting groups."""
    return label_scores(groups, starting_groups(MultiViewData(views), len(set(groups))))["ari"]


def assays(
    rng: Rng, widths: tuple[int, ...] = (20, 15), spread: float = 1, n: int = 300
) -> tuple[list[np.ndarray], np.ndarray]:
    groups = rng.integers(3, size=n)
    centres = [spread * rng.normal(size=(3, width)) for width in widths]
    return [x[groups] + rng.normal(size=(n, x.shape[1])) for x in centres], groups


def clinic(rng: Rng, n: int) -> np.ndarray:
    """Age, two yes/no answers and one of three sites."""
    site = np.eye(3)[rng.integers(3, size=n)]
    return np.column_stack([rng.integers(20, 80, n), rng.integers(2, size=(n, 2)), site])


def _beside(assay: np.ndarray, table: np.ndarray, groups: np.ndarray) -> Study:
    return [assay, table], [assay, assay], groups


def weak_assay_and_clinic(rng: Rng) -> Study:
    views, groups = assays(rng, (50,), 0.5)
    return _beside(views[0], clinic(rng, 300), groups)


def narrow_assay_and_coded_categories(rng: Rng) -> Study:
    views, groups = assays(rng, (5,), 2)
    return _beside(views[0], rng.integers(3, size=(300, 3)), groups)


def breast_cancer_and_one_category(rng: Rng) -> Study:
    x, groups = load_breast_cancer(return_X_y=True)
    return _beside(x, np.eye(2)[rng.integers(2, size=len(x))], groups)


def assay_and_mutations(rng: Rng) -> Study:
    views, groups = assays(rng, (50,), 0.6)
    return _beside(views[0], rng.random((300, 80)) < np.geomspace(0.4, 0.01, 80) ** 1.3, groups)


def assay_and_wide_mutations(rng: Rng) -> Study:
    views, groups = assays(rng, (50,), 0.6)
    rates = np.append([0.4, 0.3, 0.2], np.full(1200, 0.004))
    return _beside(views[0], rng.random((300, len(rates))) < rates, groups)


def assay_and_two_related_clinics(rng: Rng) -> Study:
    views, groups = assays(rng, (50,), 0.7)
    table = clinic(rng, 300)
    return [views[0], table, table[:, 2:] * 1.0], views * 2, groups


def sites_that_lean_to_a_group(rng: Rng) -> Study:
    views, groups = assays(rng, (50,), 0.6)
    site = np.where(rng.random(300) < 0.3, groups, rng.integers(3, size=300))
    return _beside(views[0], np.eye(3)[site], groups)


def categories_inside_the_assays(rng: Rng) -> Study:
    views, groups = assays(rng, spread=0.8)
    table = clinic(rng, 300)
    return [np.hstack([view, table]) for view in views], views, groups


def answers_beside_noise(rng: Rng) -> Study:
    groups = rng.integers(3, size=300)
    answers = rng.random((300, 30)) < rng.choice([0.1, 0.9], (3, 30))[groups]
    return _beside(answers, rng.normal(size=(300, 20)), groups)


def rows_in_other_units(rng: Rng) -> Study:
    x, groups = load_wine(return_X_y=True)
    blemished = x.copy()
    blemished[rng.choice(len(x), 3, replace=False)] *= np.array([[1e3], [1e6], [1e-3]])
    return np.hsplit(blemished, [6]), np.hsplit(x, [6]), groups


def typos(rng: Rng) -> Study:
    views, groups = assays(rng)
    return [x * np.where(rng.random(x.shape) < 0.01, 1000, 1) for x in views], views, groups


def _coded(rng: Rng, codes: list[float], share: float, offset: float = 0) -> Study:
    views, groups = assays(rng)
    gaps = [np.where(rng.random(x.shape) < share, np.nan, x + offset) for x in views]
    return [np.where(np.isnan(x), rng.choice(codes, x.shape), x) for x in gaps], gaps, groups


def many_gap_codes(rng: Rng) -> Study:
    return _coded(rng, [9999], 0.3)


def two_gap_codes(rng: Rng) -> Study:
    return _coded(rng, [-999, -888], 0.2)


def an_unusual_gap_code(rng: Rng) -> Study:
    return _coded(rng, [-1e30], 0.1)


def zero_for_undetected_proteins(rng: Rng) -> Study:
    return _coded(rng, [0], 0.15, offset=25)


def missing_views_as_zeros(rng: Rng) -> Study:
    views, groups = assays(rng, (20, 4))
    lacks = rng.integers(3, size=(300, 1))
    gaps = [np.where(lacks == v, np.nan, x + 8) for v, x in enumerate(views)]
    return [np.nan_to_num(x) for x in gaps], gaps, groups


def _counts(rng: Rng, depth: np.ndarray, level: float, widths: tuple[int, ...]) -> Study:
    groups = rng.integers(3, size=len(depth))
    rates = []
    for width in widths:
        change = 0.7 * rng.normal(size=(3, width)) * (rng.random(width) < 0.25)
        noise = rng.gamma(10, 0.1, (len(depth), width))
        rates.append(np.exp(rng.normal(level, 1.5, width) + change[groups]) * noise)
    uneven = [rng.poisson(rate * depth[:, None]) for rate in rates]
    return uneven, [rng.poisson(rate) for rate in rates], groups


def counts_of_uneven_depth(rng: Rng) -> Study:
    return _counts(rng, np.exp(rng.normal(0, 0.8, 300)), 3, (200, 40))


def counts_from_two_runs(rng: Rng) -> Study:
    return _counts(rng, rng.choice([0.5, 3], 300), 2, (200, 40))


def shallow_counts_from_two_runs(rng: Rng) -> Study:
    return _counts(rng, rng.choice([0.6, 3], 300), -0.5, (400, 200))


def intensities_of_uneven_loading(rng: Rng) -> Study:
    views, groups = assays(rng, (150, 120), 0.3)
    loading = np.exp(rng.normal(0, 0.7, (300, 1)))
    clean = [np.exp(14 + x / 2) for x in views]
    return [x * loading for x in clean], clean, groups


def batches_lack_columns(rng: Rng) -> Study:
    views, groups = assays(rng, (40, 30), 1.5)
    batch = rng.integers(2, size=(300, 1))
    lacking = [np.arange(x.shape[1]) % 5 // 2 == batch for x in views]
    return (
        [np.where(gaps, np.nan, x) for gaps, x in zip(lacking, views, strict=True)],
        views,
        groups,
    )


def a_batch_lacks_genes(rng: Rng) -> Study:
    views, clean, groups = counts_of_uneven_depth(rng)
    batch = rng.random((300, 1)) < 0.5
    gaps = [np.where(batch & (rng.random(x.shape[1]) < 0.4), np.nan, x) for x in views]
    return gaps, clean, groups


def a_class_lacks_a_view(rng: Rng) -> Study:
    views, groups = assays(rng, (12, 40))
    return [views[0], np.where(groups[:, None] == 0, np.nan, views[1])], [views[0]] * 2, groups


def each_class_lacks_a_view(rng: Rng) -> Study:
    views, groups = assays(rng, (15, 15, 15))
    gaps = [np.where(groups[:, None] == v, np.nan, x) for v, x in enumerate(views)]
    return gaps, [views[0]] * 2, groups


def timestamps(rng: Rng) -> Study:
    views, groups = assays(rng)
    return [x + 1.7e12 for x in views], views, groups


STUDIES: list[Callable[[Rng], Study]] = [
    weak_assay_and_clinic,
    narrow_assay_and_coded_categories,
    breast_cancer_and_one_category,
    assay_and_mutations,
    assay_and_wide_mutations,
    assay_and_two_related_clinics,
    sites_that_lean_to_a_group,
    categories_inside_the_assays,
    answers_beside_noise,
    rows_in_other_units,
    typos,
    many_gap_codes,
    two_gap_codes,
    an_unusual_gap_code,
    zero_for_undetected_proteins,
    missing_views_as_zeros,
    counts_of_uneven_depth,
    counts_from_two_runs,
    shallow_counts_from_two_runs,
    intensities_of_uneven_loading,
    batches_lack_columns,
    a_batch_lacks_genes,
    a_class_lacks_a_view,
    each_class_lacks_a_view,
    timestamps,
]


def row(study: Callable[[Rng], Study]) -> list[str]:
    scores = []
    for seed in range(5):
        blemished, clean, groups = study(np.random.default_rng(seed))
        scores.append([agreement(blemished, groups), agreement(clean, groups)])
    worst = np.min(np.subtract(*np.transpose(scores)))
    return [study.__name__, *(f"{x:.2f}" for x in np.mean(scores, axis=0)), f"{worst:+.2f}"]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "View .* as (a )?missing")
    print_table(["Study", "ARI", "Without the blemish", "Worst difference"], map(row, STUDIES))
