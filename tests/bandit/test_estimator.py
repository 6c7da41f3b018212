import dataclasses

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from benchmarks.cases import lit_faces
from mvcore import BanditClustering, InputError, MultiViewData, hide_views, load_sample
from mvcore.assessment import find_structure
from mvcore.bandit.replicas import SpectralReplica
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.scores import label_scores


@pytest.fixture(scope="module")
def data():
    full = make_mixture(300, 5, separation=7, imbalance=2, random_state=0)
    return hide_views(full, 0.3, random_state=0)


@pytest.fixture(scope="module")
def watched(data):
    model = BanditClustering(random_state=3)
    return model, list(model.iter_fit(data))


def search(data, **settings):
    return BanditClustering(**{"random_state": 0, **settings}).fit(data)


def test_handwritten_has_ten_clusters_even_when_half_is_incomplete():
    full = load_sample("handwritten")
    model = search(full)
    assert model.n_clusters_ == 10
    assert label_scores(full.labels, model.labels_)["acc"] >= 0.975
    assert search(hide_views(full, 0.5, random_state=0)).n_clusters_ == 10


@pytest.mark.parametrize("k", [2, 3, 7, 12, 25])
def test_finds_k_in_uneven_incomplete_mixtures(k):
    full = make_mixture(150 + 35 * k, k, separation=7, imbalance=3, random_state=k)
    model = search(hide_views(full, 0.3, random_state=k))
    assert model.n_clusters_ == k
    assert model.evidence_.stands_out
    assert adjusted_rand_score(full.labels, model.labels_) > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        {"policy": "ucb"},
        {"epsilon": 0},
        {"reward": "connectivity"},
        {"replica": "fusion"},
        {"replica": KMeans(n_init=2)},
        {"replica": AgglomerativeClustering()},
        {"replica": GaussianMixture(covariance_type="spherical")},
        {"min_votes": 2},
        {"n_landmarks": 120},
        {"k_min": np.int64(3), "k_max": np.int32(8), "random_state": np.int64(1)},
    ],
    ids=str,
)
def test_every_variant_finds_the_clusters(data, settings):
    model = search(data, **{"k_max": 7, "budget": 14, **settings})
    assert model.n_clusters_ == 5
    assert type(model.n_clusters_) is int
    assert adjusted_rand_score(data.labels, model.labels_) > 0.9


def test_a_clusterer_can_run_on_an_embedding(data):
    merged = np.minimum(data.labels, 2)
    embedding = np.eye(3)[merged] + np.random.default_rng(0).normal(0, 0.05, (300, 3))
    model = BanditClustering(k_max=3, replica=KMeans(), n_landmarks=200, random_state=0)
    assert adjusted_rand_score(merged, model.fit_predict(data, embedding=embedding)) == 1
    with pytest.raises(InputError, match="10 rows for 300"):
        model.fit(data, embedding=embedding[:10])


def test_pulls_are_noisy_and_q_is_their_mean_and_picks_the_winner(watched):
    model, frames = watched
    table = model.evidence_.table().set_index("k")
    for k, row in table.iterrows():
        rewards = [frame.reward for frame in frames if frame.k == k]
        assert len(set(rewards)) == len(rewards) == row.pulls
        assert row.q == pytest.approx(np.mean(rewards))
    first, second = table.nlargest(2, "q").itertuples()
    assert model.n_clusters_ == first.Index == frames[-1].leader == 5
    assert model.evidence_.runner_up == second.Index
    assert model.evidence_.margin == pytest.approx(first.q - second.q)
    assert model.evidence_.statement.startswith("k = 5 stands out")
    assert first.pulls == table.pulls.max() and table.pulls.median() == 1
    assert [frame.after.settled for frame in frames] == [False] * (len(frames) - 1) + [True]


def test_frames_are_frozen_and_end_where_fit_does(data, watched):
    model, frames = watched
    again = clone(model).fit(data)
    assert np.array_equal(model.labels_, again.labels_)
    assert [frame.reward for frame in frames] == [frame.reward for frame in again.history_]
    assert [frame.step for frame in frames] == list(range(1, len(frames) + 1))
    assert frames[0].labels.shape == frames[0].scene.rows.shape
    assert np.array_equal(model.scene(data).edges.weights, frames[0].scene.edges.weights)
    with pytest.raises(dataclasses.FrozenInstanceError):
        frames[0].reward = 3
    with pytest.raises(ValueError, match="read-only"):
        frames[0].values[0] = 0


def test_the_comparison_tries_every_k_on_the_same_trials(watched):
    model, frames = watched
    comparison = model.compare(2)
    assert comparison.rewards[3].tolist() == [frame.reward for frame in frames if frame.k == 5][:2]
    assert comparison.picks == dict.fromkeys(["reward", "silhouette", "elbow", "eigengap"], 5)


def test_the_papers_pull_advances_its_own_replica_once(data, monkeypatch):
    advanced, advance = [], SpectralReplica.advance
    monkeypatch.setattr(SpectralReplica, "advance", lambda r: (advanced.append(r.k), advance(r)))
    model = BanditClustering(k_max=8, trial="iteration", epsilon=0.5, random_state=0)
    for frame in model.iter_fit(data):
        assert advanced == [frame.k] or (not advanced and frame.pulls[frame.k - 2] > 2)
        advanced.clear()
    assert model.n_clusters_ == 5


def test_a_reward_and_a_policy_of_ones_own(data):
    def near_three(trial):
        return 1 / (1 + abs(len(set(trial.labels)) - 3))

    def downward(arms, rng):
        return arms.ks[-1] - arms.pulls.sum() % len(arms.ks)

    model = search(data, k_max=6, reward=near_three, policy=downward, budget=7)
    assert [frame.k for frame in model.history_] == [6, 5, 4, 3, 2, 6, 5]
    assert model.n_clusters_ == 3


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"epsilon": 0, "initial_value": 0, "budget": 5}, "7 of 8 arms were never pulled"),
        ({"budget": 6}, "2 of 8 arms were never pulled"),
        ({"reward": "connectivity", "alpha": 100}, "none earned any reward"),
    ],
    ids=str,
)
def test_a_search_that_learnt_too_little_says_so(data, settings, cause):
    evidence = search(data, k_max=9, **settings).evidence_
    assert evidence.clustered and not evidence.stands_out
    assert evidence.statement.startswith(f"No k stands out: {cause}")


@pytest.mark.parametrize("n_factors", [0, 2])
def test_noise_and_one_cloud_have_no_clusters_as_assess_says(n_factors):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(200, n_factors))
    views = [
        factors @ rng.normal(size=(n_factors, d)) + rng.normal(size=(200, d)) for d in (60, 30)
    ]
    evidence = search(views, budget=25).evidence_
    assert not evidence.stands_out and not evidence.clustered
    assert "no clusters" in evidence.statement
    assert evidence.structure == find_structure(MultiViewData(views), 0)
    assert evidence.arms.ks[-1] <= 20


@pytest.mark.parametrize("spread", [0.2, 0.35])
def test_groups_within_groups_are_both_named(spread):
    rng, groups = np.random.default_rng(0), np.arange(360) % 9
    centres = [
        rng.normal(size=(3, 30))[np.arange(9) % 3] + spread * rng.normal(size=(9, 30)) for _ in "ab"
    ]
    views = [c[groups] + 0.25 * rng.normal(size=(360, 30)) for c in centres]
    evidence = search(views, k_max=12).evidence_
    assert {evidence.k, evidence.families, evidence.subgroups} == {3, 9, None}
    assert "3" in evidence.statement and "9" in evidence.statement


def test_two_moons_and_faces_under_strong_light():
    points, moons = make_moons(600, random_state=0)
    noise = np.random.default_rng(0).normal(0, 0.05, (2, 600, 2))
    assert adjusted_rand_score(moons, search(list(points + noise)).labels_) == 1
    assert search(lit_faces(0)).n_clusters_ == 12


def test_torchs_default_dtype_changes_nothing(data):
    settings = {"k_max": 6, "n_landmarks": 200, "budget": 5}
    expected = search(data, **settings).labels_
    torch.set_default_dtype(torch.float64)
    try:
        assert np.array_equal(search(data, **settings).labels_, expected)
        assert search(data, replica="fusion", **settings).n_clusters_ == 5
    finally:
        torch.set_default_dtype(torch.float32)


def test_the_range_widens_only_when_it_was_left_open():
    many = make_mixture(680, 34, separation=7, random_state=0)
    assert search(many).n_clusters_ == 34
    assert search(many, k_max=12).evidence_.arms.ks[-1] == 12


def test_a_graph_in_many_pieces_does_not_stick_at_two():
    apart = make_mixture(600, 30, separation=60, random_state=0)
    assert search(apart).n_clusters_ == 30
    capped = search(apart, k_max=10, budget=12).evidence_
    assert "wider range" in capped.statement


def test_rings_are_not_cut_through():
    points, rings = make_circles(400, noise=0.02, factor=0.4, random_state=0)
    model = search([points, points @ [[0, 1], [1, 0.3]]], k_max=2)
    assert adjusted_rand_score(rings, model.labels_) == 1


@pytest.mark.parametrize("n_landmarks", [100, 5000])
def test_row_order_and_labels_change_nothing(data, n_landmarks):
    order = np.random.default_rng(1).permutation(data.n_samples)
    shuffled = [view[order] for view in data.views]
    expected = search(data, n_landmarks=n_landmarks).labels_[order]
    assert np.array_equal(search(shuffled, n_landmarks=n_landmarks).labels_, expected)


def test_sparse_counts_beyond_the_landmarks():
    rng = np.random.default_rng(0)
    topics = np.arange(400) % 4
    rates = rng.gamma(0.1, 1, (2, 4, 300))
    views = [sparse.csr_array(rng.poisson(rate[topics])) for rate in rates]
    assert adjusted_rand_score(topics, search(views, n_landmarks=200).labels_) > 0.95


@pytest.mark.parametrize("replica", ["spectral", "fusion", KMeans()], ids=str)
@pytest.mark.parametrize(("n_distinct", "copies"), [(2, 1), (3, 1), (7, 1), (2, 30)])
def test_a_handful_of_samples(n_distinct, copies, replica):
    views = list(np.random.default_rng(0).normal(size=(2, n_distinct, 3)).repeat(copies, axis=1))
    model = search(views, k_max=20, replica=replica, budget=8)
    assert 2 <= model.n_clusters_ == len(set(model.labels_)) <= n_distinct
    assert (np.ptp(model.labels_.reshape(n_distinct, copies), axis=1) == 0).all()
    assert np.isfinite(model.compare(1).silhouette).all()


@pytest.mark.parametrize("replica", ["spectral", "fusion"])
def test_a_constant_view_and_a_view_that_one_sample_has(data, replica):
    rare = np.full((300, 2), np.nan)
    rare[0] = 1
    views = [*data.views, np.ones((300, 4)), rare]
    assert search(MultiViewData(views), k_max=8, replica=replica).n_clusters_ == 5


@pytest.mark.parametrize(
    ("settings", "culprit"),
    [
        ({"k_min": 1}, "k_min"),
        ({"k_min": 5, "k_max": 4}, "k_max"),
        ({"k_max": 7.5}, "k_max"),
        ({"k_min": 301}, "distinct samples"),
        ({"epsilon": 1.5}, "epsilon"),
        ({"alpha": float("nan")}, "alpha"),
        ({"policy": "greedy"}, "policy"),
        ({"replica": DBSCAN()}, "n_clusters"),
        ({"replica": KMeans}, "n_clusters"),
        ({"budget": 0}, "budget"),
        ({"reward": lambda trial: float("nan")}, "reward of k = 2"),
        ({"policy": lambda arms, rng: 0}, "policy's k"),
        ({"random_state": -1}, "seed"),
    ],
)
def test_bad_settings_are_refused_by_name(data, settings, culprit):
    with pytest.raises(InputError, match=culprit):
        search(data, **settings)
