"""What each lesson says, on the scene that it shows and on others like it."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from mvcore.lessons import greed, imputation, matching, shift, weights
from mvcore.numerics.scores import label_scores

SEEDS = range(3)


def test_hiding_by_value_shifts_prototypes_and_hiding_at_random_hardly_does():
    def distances(mechanism, seed):
        return np.array([shift.shifts(rate, seed)[mechanism].distance for rate in shift.RATES])

    for seed in SEEDS:
        at_random, by_value = distances("random", seed), distances("value", seed)
        assert by_value[0] == at_random[0] == 0 and at_random.max() < 0.2
        assert (by_value >= at_random).all() and by_value[8] > 2 * at_random[8]


@pytest.mark.parametrize("seed", SEEDS)
def test_nearness_matches_wrongly_and_the_projections_match_rightly(seed):
    scene = matching.matching(seed)
    steps = {step.name: step.matrix for step in scene.steps}
    assert scene.right(steps["nearest"]) < 4
    assert {0, 2} <= set(steps["nearest"].sum(axis=0))
    assert scene.right(steps["end"]) == 4
    exact = np.eye(4)[linear_sum_assignment(scene.cost)[1]]
    np.testing.assert_allclose(steps["end"], exact, atol=0.005)


def test_prototypes_with_the_same_number_are_seldom_the_same_group():
    scenes = [matching.matching(seed) for seed in SEEDS]
    right = [scene.right(scene.steps[0].matrix) for scene in scenes]
    assert right[0] < 4 and np.mean(right) < 2.5


@pytest.mark.parametrize("seed", SEEDS)
def test_each_projection_restores_its_own_constraint(seed):
    steps = matching.matching(seed).steps
    broken = {
        "Eq. 9": lambda p: -p.min(),
        "Eq. 10": lambda p: abs(p.sum(axis=1) - 1).max(),
        "Eq. 11": lambda p: abs(p.sum(axis=0) - 1).max(),
    }
    assert len(steps) == len(matching.STEPS)
    assert set(broken) <= {step.name for step in steps}
    for before, step in pairwise(steps):
        if by_how_much := broken.get(step.name):
            assert by_how_much(step.matrix) < 1e-9
            assert step.name == "Eq. 9" or by_how_much(before.matrix) > 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_alpha_brings_a_samples_views_together_and_incomplete_samples_follow(seed):
    before, after = weights.alignment(0.0, 0.0, seed), weights.alignment(1.0, 0.0, seed)
    assert after.angle < min(20, before.angle / 2)

    def distance_between_the_lone_samples_of_a_group(result):
        lone = ~result.observed.all(axis=1)
        means = [
            [points[lone & seen & (result.labels == g)].mean(axis=0) for g in range(3)]
            for points, seen in zip(result.embeddings, result.observed.T, strict=True)
        ]
        return np.linalg.norm(np.subtract(*means), axis=1).mean()

    apart = distance_between_the_lone_samples_of_a_group
    assert apart(after) < apart(before) / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_beta_closes_the_gap_and_leaves_the_accuracy_as_it_was(seed):
    none, much = (weights.alignment(0.0, beta, seed) for beta in (0.0, 3.0))
    assert much.gap < min(0.2, none.gap) and abs(much.acc - none.acc) < 0.04


@pytest.mark.parametrize("seed", SEEDS)
def test_near_donors_are_mostly_the_same_digit_and_far_ones_mislead(seed):
    near, middling, far = (imputation.imputation(rank, seed) for rank in (1, 40, 80))
    assert near.same_digit > 0.65 > middling.same_digit > far.same_digit
    assert far.same_digit < 0.2
    assert near.similarity > 0.6 and far.similarity < 0.2
    assert not np.isin(near.donors, near.rows).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_too_large_a_k_cuts_edges_and_too_small_a_k_earns_less(seed):
    landscape, true_k = greed.landscape(seed), greed.GROUPS
    groups = landscape.data.labels[landscape.scene.rows]
    assert label_scores(groups, landscape.labels(true_k))["acc"] > 0.97
    few = 0.02 * len(landscape.scene.edges)
    for k in greed.KS:
        assert (
            landscape.n_cut(k) > landscape.n_cut(true_k) if k > true_k else landscape.n_cut(k) < few
        )
    assert greed.KS[landscape.comparison.reward.argmax()] == true_k


@pytest.mark.parametrize("seed", SEEDS)
def test_greed_keeps_its_first_k_and_exploration_finds_the_right_one(seed):
    explorer = greed.landscape(seed).explorer
    assert explorer.k == greed.GROUPS and explorer.pulls.all()
    for k in (2, 4, 7):
        greedy = greed.greedy(k, seed)
        assert greedy.k == k
        assert np.flatnonzero(greedy.pulls).tolist() == [greed.KS.index(k)]
