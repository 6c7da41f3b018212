"""The consensus graph, rewards, policies and replicas, each against values worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from mvcore.assessment import Structure
from mvcore.bandit import Arms, Comparison, Evidence, Scene, Trial
from mvcore.bandit.consensus import Edges, mutual_graph, vote
from mvcore.bandit.policies import contenders, epsilon_greedy, upper_confidence_bound
from mvcore.bandit.regret import replay_policies
from mvcore.bandit.replicas import FusionReplica, SpectralReplica
from mvcore.bandit.rewards import connectivity, contrast
from mvcore.bandit.subsample import Spectrum, Subsample

TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
HALVES = np.array([0, 0, 0, 1, 1, 1])


def graph_of(pairs, n=6):
    matrix = np.zeros((n, n))
    matrix[tuple(np.transpose(pairs))] = 1
    return sparse.csr_array(matrix + matrix.T)


def listed(edges):
    return dict(zip(zip(edges.heads, edges.tails, strict=True), edges.weights, strict=True))


def arms_after(*rewards):
    """Arms from k = 2, each having earned its list of rewards."""
    arms = Arms.untried(2, 1 + len(rewards), 1.0)
    for k, earned in enumerate(rewards, start=2):
        for reward in earned:
            arms = arms.after(k, reward)
    return arms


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
    scene = Scene(np.arange(6), np.eye(6), Edges.of(graph_of([*TRIANGLES, (2, 3)])))
    trial = Trial(2, HALVES, np.array([1, 1, 0, 0, 0, 0]), 0.1, scene)
    assert (trial.cut, trial.modularity) == pytest.approx((1 / 7, 1 / 2 - 1 / 7))
    assert connectivity(trial, alpha=5) == pytest.approx(1 - 1 / 7 - 0.25)
    assert trial.agreement == pytest.approx((4 - 2.8) / (6.5 - 2.8))
    assert contrast(trial) == pytest.approx(5 / 14 * 0.5 * 12 / 37, 1e-3)


def test_scatter_is_zero_only_for_the_pieces_of_a_graph():
    whole = Subsample(None, None, 0, np.arange(6), graph_of(TRIANGLES))
    assert whole.scatter(HALVES, 2, 2) == pytest.approx(0, abs=1e-6)
    assert whole.scatter(np.array([0, 0, 1, 1, 1, 1]), 2, 2) == pytest.approx(1 / 4)


def test_q_is_the_mean_and_its_interval_narrows():
    arms = arms_after([0.2], [0.3, 0.5], [])
    assert arms.values == pytest.approx([0.2, 0.4, 1])
    assert (arms.leader, arms.challenger, arms.settled) == (3, 4, False)
    assert arms.errors == pytest.approx([np.sqrt(0.02), np.sqrt(0.04) / 2, np.inf])
    assert arms.after(3, 0.4).errors[1] == pytest.approx(np.sqrt(0.03) / 3)
    assert arms.widened(6).values == pytest.approx([0.2, 0.4, 1, 1, 1])


def test_a_search_settles_once_no_other_k_can_be_much_better():
    assert arms_after([0.2], [0.5] * 3).settled
    assert not arms_after([0.2], [0.5]).settled
    assert not arms_after([0.45], [0.5] * 3).settled
    assert arms_after([0.4] * 3, [0.5] * 3).settled
    assert arms_after([0.5] * 20, [0.5] * 20).settled


def test_epsilon_is_the_share_of_random_pulls():
    arms, rng = arms_after([0.1], [0.2], [0.5], [0.3]), np.random.default_rng(0)
    choices = [epsilon_greedy(arms, rng, 0.25) for _ in range(2000)]
    drawn = [k for k, reason in choices if "random" in reason]
    assert len(drawn) == pytest.approx(500, abs=60) and set(drawn) == {2, 3, 4, 5}
    assert {k for k, reason in choices if "random" not in reason} == {4}


def test_bounds_decide_for_ucb_and_the_contenders():
    assert contenders(arms_after([0.5], []), None).k == 3
    assert upper_confidence_bound(arms_after([0.5], []), None).k == 3
    surely_ahead = arms_after([0.1], [0.5] * 4, [0.4])
    assert upper_confidence_bound(surely_ahead, None).k == 3
    assert contenders(surely_ahead, None).k == 4
    assert contenders(arms_after([0.1], [0.5], [0.45] * 2), None).k == 3


def test_a_close_race_gives_the_range_and_the_chance():
    arms = arms_after([0.1], [0.49, 0.45], [0.5, 0.46], [0.47, 0.45], [0.1], [0.44, 0.46])
    evidence = Evidence(arms, Structure(True, 3, ""), 0.9, None, None, arms.pulls > 0, False, 0)
    assert evidence.plausible == (3, 4, 5, 7)
    assert evidence.statement.endswith("3 to 5 and 7 are plausible.")
    assert 0.25 < evidence.chances[2] == evidence.chances.max() < 0.5
    assert f"{evidence.chances[2]:.0%}" in evidence.statement
    clear = replace(evidence, arms=arms_after([0.35] * 9, [0.5] * 9, [0.4] * 9))
    assert clear.statement == "k = 3 stands out, ahead of k = 4 (Q 0.500 against 0.400)."
    vague = replace(clear, agreement=0.5)
    assert vague.plausible == (3, 4) and "k is rough" in vague.statement


def test_contenders_name_the_best_arm_more_often_than_even_pulls():
    means = np.array([0.2] * 12 + [0.48, 0.5] + [0.2] * 6)
    noise = np.random.default_rng(0).normal(0, 0.04, (20, 200))
    rewards = means[:, None] + noise - noise.mean(axis=1, keepdims=True)
    replays = replay_policies(Comparison(np.arange(2, 22), None, rewards, *[None] * 3), 60, 40)
    assert replays["Contenders"].mistaken[-1] < replays["Evenly"].mistaken[-1] - 0.1
    assert replays["Greedy"].regret[-1] == pytest.approx(60 * 0.3)
    assert replays["UCB"].regret[-1] < replays["Evenly"].regret[-1] / 2


def test_a_spectral_iteration_is_a_lloyd_step():
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(200, 4)))[0].astype(np.float32)
    rows = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    replica = SpectralReplica(vectors)
    replica.advance()
    first = replica.labels
    replica.advance()
    centres = np.array([rows[first == j].mean(axis=0) for j in range(4)])
    assert (replica.labels == np.linalg.norm(rows[:, None] - centres, axis=2).argmin(axis=1)).all()
    assert not replica.converged


def test_fusion_weighs_a_view_by_its_distance_from_the_consensus():
    odd_one = [(0, 3), (1, 4), (3, 1), (2, 5)]
    spectra = [Spectrum(graph_of(pairs), 0).first(6) for pairs in (TRIANGLES, TRIANGLES, odd_one)]
    replica = FusionReplica(2, spectra, gamma=0).converge()
    assert (replica.labels == replica.labels[0]).tolist() == (HALVES == 0).tolist()
    consensus, odd = replica.consensus, spectra[2][1][:, :2]
    distance = np.linalg.norm(consensus @ consensus.T - odd @ odd.T)
    assert replica.weights[2] == pytest.approx(1 / (2 * distance), 1e-3)
    assert replica.weights[2] < replica.weights[0]
