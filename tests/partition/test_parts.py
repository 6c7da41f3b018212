"""The steps of the starting groups, each by itself."""

import numpy as np
import pytest
import torch
from sklearn.datasets import make_circles

from benchmarks import cases
from benchmarks.studies import agreement, assays, clinic
from mvcore import MultiViewData
from mvcore.data.preprocess import Preprocessor
from mvcore.numerics.scores import label_scores
from mvcore.partition import best_partition, choose_metric
from mvcore.partition.agreement import MUTED, view_agreement
from mvcore.partition.fusion import fuse_views
from mvcore.partition.mixture import ViewMixture
from mvcore.partition.voting import refine_partition


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def prepared(views):
    data = MultiViewData(views)
    preprocessor = Preprocessor().fit(data, np.random.default_rng(0))
    return preprocessor.transform(data), data.observed, preprocessor.noise_floors


def ari(groups, labels):
    return label_scores(groups, labels)["ari"]


def test_evidence_equals_refitting_without_the_sample():
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(20, 3)).astype(np.float32), np.arange(20) % 2
    x -= x.mean(axis=0)

    def scatter(rows, groups):
        means = np.array([rows[groups == g].mean(axis=0) for g in (0, 1)])
        return means, (rows - means[groups]).T @ (rows - means[groups]) / 20

    ridge = (0.025 * np.trace(scatter(x, labels)[1]) + 0.001 * np.trace(x.T @ x / 20)) / 3
    means, within = scatter(x[1:], labels[1:])
    precision = np.linalg.inv(within + ridge * np.eye(3))
    distances = np.array([(x[0] - mean) @ precision @ (x[0] - mean) for mean in means])
    evidence = ViewMixture([x], np.ones((20, 1), dtype=bool), 2).evidence(labels)
    assert evidence[0, 0] == pytest.approx(-distances / [1 + 1 / 9, 1 + 1 / 10] / 2, rel=1e-3)


def test_a_yes_no_column_gains_less_than_real_clusters_only_with_its_floor(rng):
    (assay,), groups = assays(rng, (20,), 0.6)
    site = rng.integers(3, size=300)
    views, observed, floors = prepared([assay, np.eye(3)[site]])
    for given, site_wins in ((None, True), (floors, False)):
        mixture = ViewMixture(views, observed, 3, given)
        assert (mixture.gains(site).sum() > mixture.gains(groups).sum()) == site_wins


def test_information_is_near_the_entropy_for_true_groups_and_not_positive_for_random_ones(rng):
    raw, groups = assays(rng, spread=2)
    mixture = ViewMixture(*prepared(raw)[:2], 3)
    assert mixture.information(groups).mean(axis=1) == pytest.approx(np.log(3), abs=0.06)
    assert mixture.information(rng.permutation(groups)).mean() < 0


def test_views_that_agree_outvote_a_clearer_loner_and_two_clear_loners_both_count(rng):
    pair, (loner,) = assays(rng)[0], assays(rng, (30,), 3)[0]
    assert view_agreement(*prepared([*pair, loner])) == pytest.approx([1, 1, MUTED])
    assert view_agreement(*prepared([pair[0], loner])) == pytest.approx([1, 1])


def test_too_few_shared_samples_mute_nothing(rng):
    (assay,), _ = assays(rng, (20,))
    table = np.where(np.arange(300)[:, None] < 30, clinic(rng, 300), np.nan)
    assert view_agreement(*prepared([assay, table])) == pytest.approx([1, 1])


def test_a_missing_view_is_filled_from_the_own_cluster(rng):
    raw, groups = assays(rng, spread=2)
    whole = fuse_views(*prepared(raw)[:2])
    raw[1][:50] = np.nan
    filled = fuse_views(*prepared(raw)[:2])[:, 21:]
    centres = np.array([filled[50:][groups[50:] == g].mean(axis=0) for g in range(3)])
    assert np.array_equal((filled[:50] @ centres.T).argmax(axis=1), groups[:50])
    assert np.linalg.norm(whole, axis=1) == pytest.approx(1)


def test_votes_move_misplaced_samples_back(rng):
    raw, groups = assays(rng, spread=1.5)
    start = np.where(rng.random(300) < 0.2, rng.integers(3, size=300), groups)
    labels, weights = refine_partition(ViewMixture(*prepared(raw)[:2], 3), start)
    assert np.array_equal(labels, groups) and weights == pytest.approx(1)


def test_the_metric_is_flattened_under_a_moving_lamp_only(rng):
    for raw, flattened in ((cases.lit_faces(0).views, True), (assays(rng)[0], False)):
        views, observed, floors = prepared(raw)
        scale = choose_metric(views, observed, rng, floors=floors).scales[0]
        assert (scale[0] < 0.5 * scale[-1]) == flattened


def test_rings_are_not_sliced():
    points, groups = make_circles(300, noise=0.04, factor=0.4, random_state=0)
    assert agreement([points, points[:, ::-1]], groups) == 1


def test_unrelated_views_may_each_part_some_of_the_clusters(rng):
    first, second = rng.integers(2, size=(2, 300))
    views = [3 * x[:, None] + rng.normal(size=(300, 6)) for x in (first, second)]
    assert agreement(views, 2 * first + second) > 0.97


def test_given_weights_decide_between_views_even_for_a_muted_one(rng):
    (assay,), groups = assays(rng, (20,))
    site = rng.integers(3, size=300)
    views, observed, floors = prepared([assay, np.eye(3)[site]])
    for weights, wanted in (([1, 1], groups), ([0.01, 1], site), ([1, 0], groups)):
        labels = best_partition(views, observed, 3, rng, weights=np.array(weights), floors=floors)[
            0
        ]
        assert ari(wanted, labels) > 0.95


def test_double_precision_defaults_and_no_grad_change_nothing(rng):
    views, observed, floors = prepared([*assays(rng)[0], clinic(rng, 300)])

    def labels():
        return best_partition(views, observed, 3, np.random.default_rng(0), floors=floors)[0]

    expected = labels()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            assert np.array_equal(labels(), expected)
    finally:
        torch.set_default_dtype(torch.float32)


def test_a_rare_cluster_is_set_apart_and_the_large_one_left_whole(rng):
    groups = (np.arange(400) < 12).astype(int)
    views = [4 * groups[:, None] + rng.normal(size=(400, width)) for width in (10, 6)]
    assert agreement(views, groups) == 1
