"""The default recipe on data that defeats simpler methods."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons

from benchmarks import cases, studies
from mvcore import CPSPAN, MultiViewData, hide_views, load_sample
from mvcore.numerics.scores import label_scores


def fit(data, rate=0.5, **options):
    partial = hide_views(data, rate, random_state=0)
    model = CPSPAN(len(set(data.labels)), random_state=0, **options).fit(partial)
    return model, label_scores(data.labels, model.labels_)["acc"]


def test_both_recipes_cluster_handwritten_as_well_as_the_paper_prints():
    data = load_sample("handwritten")
    assert fit(data)[1] > 0.955
    plain = CPSPAN.plain(10, random_state=0).fit(hide_views(data, 0.5, random_state=0))
    assert label_scores(data.labels, plain.labels_)["acc"] > 0.93
    assert plain.groups_ is None and plain.losses_.pull == 0


@pytest.mark.parametrize(("case", "least"), [(cases.lit_faces, 0.85), (cases.tight_clumps, 0.99)])
def test_hard_cases(case, least):
    assert fit(case(0))[1] > least


@pytest.mark.parametrize("case", [cases.useless_view, cases.wide_noise])
def test_a_view_that_says_nothing_is_muted(case):
    model, accuracy = fit(case(0), rate=0)
    assert accuracy > 0.97
    assert model.view_weights_[2] < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_prototypes_meet_in_the_plane_when_views_are_hidden_by_value(seed):
    partial = hide_views(load_sample("plane"), 0.5, mechanism="value", random_state=seed)
    assert CPSPAN(4, latent_dim=2, random_state=seed).fit(partial).prototype_gap_ < 0.2


def test_crescents_are_not_sliced():
    points, labels = make_moons(400, noise=0.04, random_state=0)
    assert fit(MultiViewData([points, points[:, ::-1]], labels=labels), rate=0.3)[1] > 0.97


def test_clusters_along_a_line():
    rng, labels = np.random.default_rng(0), np.arange(400) % 5
    views = [np.outer(labels, rng.normal(size=20)) * 1.5 + rng.normal(size=(400, 20)) for _ in "ab"]
    assert fit(MultiViewData(views, labels=labels), rate=0.3)[1] > 0.95


def test_sparse_counts_of_100000_features():
    rng, labels = np.random.default_rng(0), np.arange(150) % 3

    def documents():
        on_topic = labels[:, None] * 100 + rng.integers(100, size=(150, 15))
        words = np.hstack([on_topic, rng.integers(100_000, size=(150, 200))])
        places = (np.repeat(np.arange(150), words.shape[1]), words.ravel())
        return sparse.csr_array((np.ones(words.size), places), shape=(150, 100_000))

    assert fit(MultiViewData([documents(), documents()], labels=labels))[1] > 0.95


def test_a_class_that_lacks_a_view_does_not_follow_its_donors():
    views, _, labels = studies.a_class_lacks_a_view(np.random.default_rng(1))
    assert fit(MultiViewData(views, labels=labels), rate=0)[1] > 0.96
