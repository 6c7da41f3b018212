"""The consensus graph, rewards, policies and replicas, each against values worked out by hand."""

import numpy as np
import pytest
from scipy import sparse

from mvcore.bandit.consensus import Edges, mutual_graph, vote
from mvcore.bandit.policy import Arms, EpsilonGreedy, UpperConfidenceBound
from mvcore.bandit.replicas import FusionReplica, SpectralReplica
from mvcore.bandit.rewards import connectivity_reward, contrast_reward, scatter
from mvcore.bandit.spectrum import Spectrum

TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
HALVES = np.array([0, 0, 0, 1, 1, 1])


def graph_of(pairs, n=6):
    matrix = np.zeros((n, n))
    matrix[tuple(np.transpose(pairs))] = 1
    return sparse.csr_array(matrix + matrix.T)


def listed(edges):
    return dict(zip(zip(edges.heads, edges.tails, strict=True), edges.weights, strict=True))


def spectrum_of(graph, k_max):
    spectrum = Spectrum(graph, np.random.default_rng(0))
    spectrum.extend(k_max)
    return spectrum


def test_an_edge_needs_both_ends_to_choose_each_other():
    # Samples 1, 3 and 4 have the view. 4 chooses 3, who chooses 1.
    graph = mutual_graph(np.array([[1], [0], [1]]), np.array([1, 3, 4]), 5)
    assert listed(Edges.of(graph)) == {(1, 3): 1}


def test_only_views_that_observe_both_ends_vote():
    graphs = [graph_of([(0, 1), (1, 2), (2, 3)], 4), graph_of([(0, 1)], 4), graph_of([(0, 1)], 4)]
    observed = np.array([[1, 1, 1], [1, 1, 1], [1, 1, 1], [1, 0, 0]], dtype=bool)
    trust = np.ones(3)
    assert listed(vote(graphs, observed, trust, 1)) == {(0, 1): 3, (1, 2): 1 / 3, (2, 3): 1}
    assert listed(vote(graphs, observed, trust, 2)) == {(0, 1): 3, (2, 3): 1}


def test_rewards_of_two_triangles_and_a_bridge():
    graph = graph_of([*TRIANGLES, (2, 3)])
    edges = Edges.of(graph)
    assert edges.cut_share(HALVES) == pytest.approx(1 / 7)
    assert edges.below_chance(HALVES) == pytest.approx(1 / 2 - 1 / 7)
    assert connectivity_reward(edges, HALVES, 2, alpha=5) == pytest.approx(1 - 1 / 7 - 0.25)

    scale = np.array([2, 2, 3, 3, 2, 2]) ** -0.5
    values, vectors = np.linalg.eigh(np.eye(6) - graph.toarray() * np.outer(scale, scale))
    rows = vectors[:, :2] / np.linalg.norm(vectors[:, :2], axis=1, keepdims=True)
    spread = (rows[:3].var(axis=0).sum() + rows[3:].var(axis=0).sum()) / 2
    gap = min(1, values[2:4] @ [0.6, 0.4] - values[1])
    expected = 5 / 14 * gap ** (1 / 6) / (1 + 100 * spread) ** (1 / 3)
    assert contrast_reward(edges, HALVES, 2, spectrum_of(graph, 2)) == pytest.approx(expected, 1e-3)


def test_scatter_is_zero_only_for_the_pieces_of_a_graph():
    vectors = spectrum_of(graph_of(TRIANGLES), 2).vectors[:, :2]
    assert scatter(vectors, HALVES) == pytest.approx(0, abs=1e-6)
    assert scatter(vectors, np.array([0, 0, 1, 1, 1, 1])) == pytest.approx(1 / 4)


def test_optimism_fades_by_steps_and_ends_with_convergence():
    arms = Arms(range(2, 5), 1.0)
    arms.record(0, 0.2, converged=False)
    arms.record(1, 0.3, converged=True)
    assert arms.values == pytest.approx([0.44, 0.3, 1])
    assert arms.leader == 1
    arms.widen(6)
    assert arms.ks.tolist() == [2, 3, 4, 5, 6]
    assert arms.values == pytest.approx([0.44, 0.3, 1, 1, 1])


def test_epsilon_is_the_share_of_random_pulls():
    arms = Arms(range(2, 6), 0.0)
    arms.record(2, 0.5, converged=True)
    policy = EpsilonGreedy(0.25, np.random.default_rng(0))
    chosen, explored = np.transpose([policy.choose(arms) for _ in range(2000)])
    assert explored.mean() == pytest.approx(0.25, abs=0.03)
    assert set(chosen[explored == 0]) == {2}
    assert set(chosen[explored == 1]) == {0, 1, 2, 3}


def test_ucb_tries_every_arm_then_doubts_only_unfinished_ones():
    arms, policy = Arms(range(2, 5), 1.0), UpperConfidenceBound()
    arms.record(0, 0.50, converged=True)
    arms.record(1, 0.48, converged=False)
    assert policy.choose(arms) == (2, True)
    arms.record(2, 0.1, converged=False)
    assert policy.choose(arms) == (1, True)
    arms.record(1, 0.48, converged=True)
    assert policy.choose(arms) == (0, False)


def test_a_spectral_iteration_is_a_lloyd_step():
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(200, 4)))[0].astype(np.float32)
    rows = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    replica = SpectralReplica(4, vectors)
    replica.advance()
    first = replica.labels
    replica.advance()
    centres = np.array([rows[first == j].mean(axis=0) for j in range(4)])
    assert (replica.labels == np.linalg.norm(rows[:, None] - centres, axis=2).argmin(axis=1)).all()
    assert not replica.converged


def test_fusion_weighs_a_view_by_its_distance_from_the_consensus():
    odd_one = [(0, 3), (1, 4), (3, 1), (2, 5)]
    spectra = [spectrum_of(graph_of(pairs), 4) for pairs in (TRIANGLES, TRIANGLES, odd_one)]
    replica = FusionReplica(2, [(s.eigenvalues, s.vectors) for s in spectra], gamma=0)
    while not replica.converged:
        replica.advance()
    assert (replica.labels == replica.labels[0]).tolist() == (HALVES == 0).tolist()
    consensus, odd = replica.consensus, spectra[2].vectors[:, :2]
    distance = np.linalg.norm(consensus @ consensus.T - odd @ odd.T)
    assert replica.weights[2] == pytest.approx(1 / (2 * distance), 1e-3)
    assert replica.weights[2] < replica.weights[0]
