import dataclasses

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from mvcore import BanditClustering, InputError, MultiViewData, hide_views, load_sample
from mvcore.bandit.replicas import SpectralReplica
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.scores import label_scores


@pytest.fixture(scope="module")
def data():
    full = make_mixture(300, 5, separation=7, imbalance=2, random_state=0)
    return hide_views(full, 0.3, random_state=0)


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
        {"epsilon": 1},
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
    model = search(data, **{"k_max": 9, **settings})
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


def test_a_pull_advances_its_own_replica_once(data, monkeypatch):
    advanced, advance = [], SpectralReplica.advance
    monkeypatch.setattr(SpectralReplica, "advance", lambda r: (advanced.append(r.k), advance(r)))
    model, expected = BanditClustering(k_max=15, random_state=0), []
    for frame in model.iter_fit(data):
        expected += [frame.k] * frame.iterated
        assert advanced == expected
    comparison = model.compare()
    assert len(expected) == model.evidence_.n_iterations < comparison.n_iterations == len(advanced)
    assert comparison.picks == dict.fromkeys(["reward", "silhouette", "elbow", "eigengap"], 5)


def test_frames_are_frozen_and_end_where_fit_does(data):
    model = BanditClustering(random_state=3)
    frames = list(model.iter_fit(data))
    again = clone(model).fit(data)
    assert np.array_equal(model.labels_, again.labels_)
    assert np.array_equal(frames[-1].values, again.evidence_.values)
    assert [frame.pulls.sum() for frame in frames] == [frame.step for frame in frames]
    assert frames[-1].leader == again.n_clusters_ == again.evidence_.k
    with pytest.raises(dataclasses.FrozenInstanceError):
        frames[0].k = 3
    with pytest.raises(ValueError, match="read-only"):
        frames[0].values[0] = 0


def test_the_evidence_names_the_runner_up_and_margin(data):
    evidence = search(data).evidence_
    first, second = evidence.table().nlargest(2, "reward").itertuples()
    assert (evidence.k, evidence.runner_up) == (first.k, second.k)
    assert evidence.margin == pytest.approx(first.reward - second.reward)
    assert evidence.statement.startswith("k = 5 stands out")


def test_greed_without_exploration_keeps_the_first_k(data):
    evidence = search(data, epsilon=0, initial_value=0).evidence_
    assert evidence.k == 2
    assert "never pulled" in evidence.statement
    assert search(data, epsilon=0).n_clusters_ == 5


@pytest.mark.parametrize("shape", [(2, 60, 5), (3, 400, 20), (2, 500, 2), (2, 300, 1)])
def test_no_k_stands_out_in_noise(shape):
    evidence = search(list(np.random.default_rng(0).normal(size=shape))).evidence_
    assert not evidence.stands_out
    assert evidence.statement.startswith("No k stands out")
    assert evidence.ks[-1] <= 20


def test_the_range_widens_only_when_it_was_left_open():
    many = make_mixture(680, 34, separation=7, random_state=0)
    assert search(many).n_clusters_ == 34
    assert search(many, k_max=12).evidence_.ks[-1] == 12


def test_a_graph_in_many_pieces_does_not_stick_at_two():
    apart = make_mixture(600, 30, separation=60, random_state=0)
    assert search(apart).n_clusters_ == 30
    capped = search(apart, k_max=10).evidence_
    assert capped.k == 10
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
    model = search(views, k_max=20, replica=replica)
    assert 2 <= model.n_clusters_ == len(set(model.labels_)) <= n_distinct
    assert (np.ptp(model.labels_.reshape(n_distinct, copies), axis=1) == 0).all()
    assert np.isfinite(model.compare().silhouette).all()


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
        ({"random_state": -1}, "seed"),
    ],
    ids=str,
)
def test_bad_settings_are_refused_by_name(data, settings, culprit):
    with pytest.raises(InputError, match=culprit):
        search(data, **settings)
