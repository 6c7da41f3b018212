"""Each equation of the paper against a value worked out without the code under test."""

from copy import deepcopy
from itertools import combinations, permutations
from math import exp, log, sqrt

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mvcore.cpspan import matching
from mvcore.cpspan.imputation import impute
from mvcore.cpspan.losses import (
    contrastive_loss,
    cosine_loss,
    prototype_loss,
    pull_loss,
    reconstruction_loss,
)
from mvcore.cpspan.networks import Network, encode
from mvcore.cpspan.optimiser import Adam
from mvcore.cpspan.prototypes import find_prototypes, live_centres, prototype_gap, sample_angle
from mvcore.cpspan.pruning import prune

CPU = torch.device("cpu")


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def everywhere(embeddings):
    return torch.ones(embeddings.shape[:2], dtype=torch.bool)


def test_eq_1_counts_observed_rows_and_own_columns_only():
    x = tensor([[[1, 2], [3, 4]], [[5, 0], [9, 0]]])
    rebuilt = tensor([[[0, 2], [3, 1]], [[3, 7], [0, 7]]])
    present = torch.tensor([[True, True], [True, False]])
    loss = reconstruction_loss(x, rebuilt, present, tensor([[[1, 1]], [[1, 0]]]))
    assert float(loss) == pytest.approx((1 + 9) / 4 + 4 / 1)


def test_the_batched_encoder_equals_one_network_a_view():
    rng = np.random.default_rng(0)
    layers = Network.random([[4, 5, 3], [2, 5, 3]], rng)
    x, present = tensor(rng.normal(size=(2, 9, 4))), torch.tensor(rng.random((2, 9)) < 0.6)
    codes = encode(layers, x, present)
    for v, width in enumerate((4, 2)):
        hidden = (x[v, :, :width] @ layers.weights[0][v, :width] + layers.biases[0][v]).relu()
        expected = (hidden @ layers.weights[1][v] + layers.biases[1][v]) * present[v, :, None]
        assert torch.allclose(codes[v], expected, atol=1e-6)


def test_the_optimiser_equals_torchs_adam():
    start = Network.random([[3, 2]], np.random.default_rng(0))
    ours, theirs = start, deepcopy(start)
    optimiser, reference = Adam(ours), torch.optim.Adam(theirs.parameters(), lr=0.1)
    for _ in range(3):
        optimiser.step(ours(torch.ones(1, 4, 3)).square().sum(), 0.1)
        reference.zero_grad()
        theirs(torch.ones(1, 4, 3)).square().sum().backward()
        reference.step()
    assert torch.allclose(ours.weights[0], theirs.weights[0], atol=1e-6)


def test_dropping_silent_units_changes_no_output_and_training_goes_on():
    rng = np.random.default_rng(0)
    x = tensor(rng.random((2, 12, 3)))
    networks = [Network.random([n] * 2, rng) for n in ([3, 90, 99, 2], [2, 99, 90, 3])]
    optimiser = Adam(*networks)

    def error(encoder, decoder):
        return (decoder(encoder(x)) - x).square().mean()

    optimiser.step(error(*networks), 1e-3)
    size = sum(p.numel() for p in optimiser.parameters)
    whole = deepcopy(networks)
    prune(*networks, optimiser, x, everywhere(x))
    assert sum(p.numel() for p in optimiser.parameters) < 0.7 * size
    with torch.no_grad():
        assert torch.allclose(error(*networks), error(*whole))
    for _ in range(5):
        optimiser.step(error(*networks), 1e-3)
    assert error(*networks) < 0.99 * error(*whole)


def test_eq_2_and_8_find_each_views_means_and_match_them():
    points = tensor([[[0], [2], [10], [12], [0]], [[13], [11], [3], [1], [2]]])
    present = torch.tensor([[True] * 4 + [False], [True] * 5])
    seeds = torch.tensor([[0, 1, 1, 1, 0], [0, 0, 0, 1, 1]])
    found = find_prototypes(points, present, seeds, None, 2, "hungarian")
    assert found.centres.squeeze().tolist() == [[1, 11], [12, 2]]
    assert found.matched.squeeze().tolist() == [[1, 11], [2, 12]]
    assert found.matched_members[1].tolist() == [1, 1, 0, 0, 0]


def test_eq_3_and_4():
    embeddings = tensor([[[2, 0], [0, 1]], [[1, 0], [3, 4]]])
    # Cosines: 1 and 0.8 for the two samples' own pairs; 0.6 and 0 across samples.
    terms = [(1, 0.6), (1, 0), (0.8, 0), (0.8, 0.6)]
    expected = sum(-log(exp(own / 0.5) / exp(other / 0.5)) for own, other in terms) / 2
    assert float(contrastive_loss(embeddings, everywhere(embeddings))) == pytest.approx(expected)


def test_eq_5_and_6_use_pair_observed_samples_of_every_pair_of_views():
    embeddings = tensor([[[1, 0], [1, 0]], [[0, 2], [3, 3]], [[-1, 0], [0, 0]]])
    present = torch.tensor([[True, True], [True, True], [True, False]])
    by_pair = [(1 + (sqrt(0.5) - 1) ** 2) / 2, 4, 1]
    assert float(cosine_loss(embeddings, present)) == pytest.approx(sum(by_pair) / 2)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(k=st.integers(2, 6), seed=st.integers(0, 999), scale=st.sampled_from([1e-6, 1, 1e6]))
def test_eq_7_both_matchers_reach_the_least_cost_of_all_permutations(k, seed, scale):
    cost = np.random.default_rng(seed).random((k, k))
    least = min(cost[range(k), order].sum() for order in permutations(range(k)))
    for match in matching.MATCHERS.values():
        found = match(torch.tensor(cost * scale)).numpy()
        assert (found * cost).sum() == pytest.approx(least, abs=0.01)
        assert found.min() >= 0
        assert [*found.sum(axis=0), *found.sum(axis=1)] == pytest.approx([1] * 2 * k, abs=0.01)


def test_eq_9_to_11():
    p = tensor([[3, 0], [1, -2]])
    assert matching.unit_row_sums(p).tolist() == [[2, -1], [2, -1]]
    assert matching.unit_column_sums(p).tolist() == [[1.5, 1.5], [-0.5, -0.5]]
    steps = dict(matching.projection_steps(tensor([[0, 1], [1, 0]]), max_cycles=1))
    assert steps["Eq. 11"].tolist() == [[1.5, -0.5], [-0.5, 1.5]]
    assert steps["Eq. 9"].tolist() == [[1.5, 0], [0, 1.5]]


def test_the_projections_are_differentiable():
    cost = torch.rand(3, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    assert torch.autograd.gradcheck(
        lambda c: list(matching.projection_steps(c, max_cycles=2))[-1][1], cost.requires_grad_()
    )


def test_eq_12_sums_over_every_pair_of_views():
    rng = np.random.default_rng(0)
    centres, orders = rng.normal(size=(3, 4, 2)), [rng.permutation(4) for _ in range(3)]
    expected = sum(
        np.square(centres[i][orders[i]] - centres[j][orders[j]]).mean()
        for i, j in combinations(range(3), 2)
    )
    loss = prototype_loss(tensor(centres), tensor(np.eye(4)[orders]))
    assert float(loss) == pytest.approx(expected)


def test_eq_12_sends_gradients_to_the_encoders():
    rng = np.random.default_rng(0)
    encoder = Network.random([[3, 2], [3, 2]], rng)
    x, members = tensor(rng.normal(size=(2, 8, 3))), torch.arange(8).repeat(2, 1) % 2
    optimiser, losses = Adam(encoder), []
    for _ in range(40):
        centres = live_centres(encoder(x), everywhere(x), members, torch.zeros(2, 2, 2))
        losses.append(prototype_loss(centres, torch.eye(2).repeat(2, 1, 1)))
        optimiser.step(losses[-1], 0.02)
    assert losses[-1] < losses[0] / 10


def test_the_pull_is_a_cross_entropy_over_cosines():
    embeddings = tensor([[[0.6, 0.8]]])
    loss = pull_loss(embeddings, everywhere(embeddings), torch.eye(2), torch.tensor([0]))
    assert float(loss) == pytest.approx(-log(exp(2) / (exp(2) + exp(0.8 / 0.3))))


def test_the_gap_is_distance_between_views_over_spread_within():
    assert prototype_gap(np.array([[[0.0, 0], [4, 0]], [[0, 1], [4, 1]]])) == pytest.approx(1 / 4)


@pytest.mark.parametrize(
    ("n_donors", "rank", "donors", "value"),
    [
        (1, 1, [2], 20),
        (1, 2, [3], 30),
        (2, 1, [2, 3], 25),
        (1, 99, [1], 10),
        (4, 1, [2, 3, 1, -1], 20),
    ],
)
def test_imputation_takes_the_view_from_the_neighbours_of_the_given_rank(
    n_donors, rank, donors, value
):
    angles = np.radians([0, 80, 10, 40])
    first = np.column_stack([np.cos(angles), np.sin(angles)])
    embeddings = np.float32([first, [[0, 0], [10, 0], [20, 0], [30, 0]]])
    observed = np.array([[True, False]] + [[True, True]] * 3)
    filled, found = impute(
        embeddings,
        observed,
        embeddings,
        observed,
        np.ones(2),
        n_donors=n_donors,
        donor_rank=rank,
        device=CPU,
    )
    assert found[0, 1].tolist() == donors
    assert filled[1, :, 0].tolist() == [value, 10, 20, 30]


def test_the_angle_is_between_observed_views_of_one_sample():
    embeddings = tensor([[[1, 0], [2, 0], [1, 0]], [[0, 3], [1, 0], [0, 0]]])
    present = torch.tensor([[True] * 3, [True, True, False]])
    assert sample_angle(embeddings, present) == pytest.approx(45)
