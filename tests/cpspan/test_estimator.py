import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from mvcore import CPSPAN, InputError, MultiViewData, hide_views
from mvcore.cpspan import algorithm
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.arrays import dense
from mvcore.numerics.scores import label_scores

FULL = make_mixture(150, 3, (6, 9, 4), separation=7, random_state=0)
DATA = hide_views(FULL, 0.5, random_state=0)


def model(k=3, **options):
    return CPSPAN(k, **{"random_state": 0, "align_epochs": 6, "device": "cpu", **options})


def accuracy(labels, data=DATA):
    return label_scores(data.labels, labels)["acc"]


@pytest.fixture(scope="module")
def fitted():
    return model(np.int64(3)).fit(DATA)


def test_results_have_the_documented_shapes_and_numbering(fitted):
    assert accuracy(fitted.labels_) > 0.97
    assert fitted.embedding_.shape == (150, 3 * 16)
    for v, seen in enumerate(DATA.observed.T):
        means = [
            fitted.view_embeddings_[v, seen & (fitted.labels_ == j)].mean(axis=0) for j in range(3)
        ]
        assert fitted.prototypes_[v] == pytest.approx(np.array(means), abs=0.1)
        donors = fitted.donors_[~seen, v]
        assert seen[donors].all() and (fitted.donors_[seen, v] == -1).all()
        borrowed = fitted.view_embeddings_[v, donors].mean(axis=1)
        assert fitted.view_embeddings_[v, ~seen] == pytest.approx(borrowed, abs=1e-5)


def test_hidden_values_and_labels_cannot_change_a_result(fitted):
    views = [
        np.where(seen[:, None], x, 3 * x + 1)
        for x, seen in zip(FULL.views, DATA.observed.T, strict=True)
    ]
    tampered = hide_views(MultiViewData(views, labels=FULL.labels[::-1]), 0.5, random_state=0)
    assert np.array_equal(model().fit(tampered, FULL.labels).embedding_, fitted.embedding_)


def test_row_order_cannot_change_a_result(fitted):
    order = np.argsort(DATA.labels)
    assert np.array_equal(model().fit(DATA.subset(order)).embedding_, fitted.embedding_[order])


def test_the_seed_alone_decides_even_with_other_fits_running(fitted):
    before = torch.get_rng_state()
    with ThreadPoolExecutor(2) as pool:
        same, other = pool.map(lambda seed: model(random_state=seed).fit(DATA.views), [0, 1])
    assert np.array_equal(same.embedding_, fitted.embedding_)
    assert not np.array_equal(other.embedding_, fitted.embedding_)
    assert torch.equal(before, torch.get_rng_state())


def test_iter_fit_equals_fit_and_leaks_nothing(fitted):
    stepped, frames = model(), []
    for frame in stepped.iter_fit(DATA):
        assert torch.is_grad_enabled()
        embedder = stepped.moment().embedder
        now = embedder.embed(*embedder.inputs(DATA, frame.rows))
        seen = DATA.observed[frame.rows].T
        assert frame.embeddings[seen] == pytest.approx(now[seen], abs=1e-4)
        assert np.isnan(frame.embeddings[~seen]).all() == (frame.stage != "done")
        frames.append(frame)
    assert [f.stage for f in frames] == ["pretrain"] * 3 + ["align"] * 6 + ["done"]
    assert np.array_equal(stepped.embedding_, fitted.embedding_)
    assert np.array_equal(frames[-1].labels, fitted.labels_[frames[-1].rows])
    cost, matching = frames[-1].cost(0, 1), frames[-1].matching(0, 1)
    assert np.array_equal(cost.argmin(axis=1), matching.argmax(axis=1))


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"alpha": 2}, ["align"]),
        ({"donor_rank": 3}, []),
        ({"pretrain_epochs": 1}, ["pretrain", "align"]),
    ],
)
def test_checkpoints_skip_shared_stages_and_change_nothing(change, stages, monkeypatch):
    checkpoints, ran, run = {}, [], algorithm.train
    model().fit(DATA, checkpoints=checkpoints)
    alone = model(**change).fit(DATA)
    monkeypatch.setattr(
        algorithm, "train", lambda training, stage: ran.append(stage) or run(training, stage)
    )
    assert np.array_equal(
        model(**change).fit(DATA, checkpoints=checkpoints).embedding_, alone.embedding_
    )
    assert ran == stages


def test_predict_and_transform_take_any_number_of_incomplete_rows(fitted):
    restored = CPSPAN.from_arrays(fitted.get_params(), fitted.to_arrays())
    for rows in (slice(None), np.flatnonzero(DATA.observed.sum(axis=1) == 1)[:1]):
        new = [view[rows] for view in DATA.views]
        assert np.array_equal(restored.predict(new), fitted.labels_[rows])
        assert fitted.transform(new) == pytest.approx(fitted.embedding_[rows], abs=1e-4)
    with pytest.raises(InputError, match="'view_1' was fitted with 9 features"):
        fitted.predict([DATA.views[0], DATA.views[1][:, :5], DATA.views[2]])
    with pytest.raises(InputError, match="has 3 views"):
        fitted.predict(FULL.views[:2])


def test_predict_matches_columns_and_categories_by_name():
    left, right = (pd.DataFrame(x).add_prefix("x") for x in FULL.views[:2])
    left["site"] = np.array(["north", "south", "west"])[FULL.labels]
    fitted = model().fit([left, right])
    new = [left[:2].iloc[:, ::-1], right[:2].iloc[:, ::-1]]
    assert fitted.transform(new) == pytest.approx(fitted.embedding_[:2], abs=1e-4)
    with pytest.raises(InputError, match="lacks the column 'x3'"):
        fitted.predict([left, right.drop(columns="x3")])
    names = [["x0"] * 6, [f"x{j}" for j in range(9)]]
    with pytest.raises(InputError, match="repeated name 'x0'"):
        fitted.predict(MultiViewData(FULL.views[:2], feature_names=names))


def test_samples_beyond_max_samples_and_duplicates_are_assigned():
    doubled = MultiViewData([np.vstack([x, x]) for x in DATA.views])
    fitted = model(max_samples=80).fit(doubled)
    assert np.array_equal(fitted.labels_[:150], fitted.labels_[150:])
    assert np.array_equal(fitted.labels_, fitted.predict(doubled))
    assert accuracy(fitted.labels_[:150]) > 0.95


def test_scikit_learn_conventions(fitted):
    copy = clone(fitted).set_params(alpha=3)
    assert copy.get_params() == fitted.get_params() | {"alpha": 3}
    with pytest.raises(NotFittedError):
        copy.predict(DATA)


def test_the_paper_recipe_has_the_papers_settings_and_runs():
    paper = CPSPAN.paper(3, random_state=0)
    assert (paper.hidden_sizes, paper.latent_dim, paper.batch_size) == ((500, 500, 2000), 10, 256)
    assert (paper.pretrain_epochs, paper.align_epochs, paper.alpha, paper.beta) == (
        200,
        50,
        1e-3,
        1e-3,
    )
    paper.set_params(hidden_sizes=(32, 32), pretrain_epochs=60, align_epochs=5)
    frames = list(paper.iter_fit(DATA))
    assert accuracy(paper.labels_) > 0.8
    assert frames[-1].losses.reconstruction < frames[0].losses.reconstruction


@pytest.mark.parametrize(
    "options", [{"sample_loss": "contrastive"}, {"matching": "projection"}, {"latent_dim": 2}]
)
def test_the_alternatives_cluster_too(options):
    assert accuracy(model(**options).fit_predict(DATA)) > 0.95


@pytest.mark.parametrize(
    "views",
    [
        [np.array([[0.0], [1], [9]]), np.array([[0.0], [1], [9]])],
        [np.array([[0.0], [1], [9]]), np.array([[3.0], [np.nan], [np.nan]])],
        [np.array([[0.0], [1], [9]]), np.zeros((3, 4))],
        [np.array([[0.0], [0], [9]]), sparse.csr_array((3, 4))],
    ],
)
def test_three_samples_and_degenerate_views(views):
    labels = model(2).fit_predict(views)
    assert labels[0] == labels[1] != labels[2]


def test_every_sample_may_be_incomplete():
    everyone = hide_views(FULL, 1, random_state=1)
    assert accuracy(model().fit_predict(everyone)) > 0.9
    with pytest.raises(InputError, match="No chain of shared samples"):
        model().fit(hide_views(FULL.views[:2], 1, random_state=0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 151}, "more than the 150 distinct"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"alpha": -1}, "alpha"),
        ({"align_learning_rate": 1e30}, "finite number.* in epoch 3"),
        ({"normalize": "no"}, "True or False"),
        ({"learning_rate": 1e20}, "finite number"),
        ({"view_weights": {"rna": 2}}, "names the view 'rna'"),
        ({"matching": "best"}, "'hungarian'"),
        ({"device": "cuda:99"}, "not available"),
    ],
)
def test_impossible_settings_are_refused_and_leave_the_last_fit(fitted, options, message):
    again = CPSPAN.from_arrays(fitted.get_params(), fitted.to_arrays()).set_params(**options)
    with pytest.raises(InputError, match=message):
        again.fit(DATA)
    assert np.array_equal(again.predict(DATA), fitted.labels_)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu(fitted):
    assert label_scores(fitted.labels_, model(device="cuda").fit_predict(DATA))["acc"] > 0.98


def test_an_import_loads_no_torch_and_leaves_the_environment_alone():
    code = """if True:
        import os, sys
        os.environ.pop("GOMP_SPINCOUNT", None)
        before = dict(os.environ)
        import mvcore
        assert os.environ == before
        mvcore.CPSPAN.paper(3)
        assert not {"torch", "umap"} & set(sys.modules) and "GOMP_SPINCOUNT" not in os.environ
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_fit_works_where_gradients_are_off_and_leaves_them_off(fitted, mode):
    with mode():
        stepped = model()
        assert not any(torch.is_grad_enabled() for _ in stepped.iter_fit(DATA))
        assert np.array_equal(stepped.predict(DATA), fitted.labels_)
    assert np.array_equal(stepped.embedding_, fitted.embedding_)


def test_the_default_dtype_changes_nothing(fitted):
    torch.set_default_dtype(torch.float64)
    try:
        doubled = model().fit(DATA)
        chances, plain = doubled.predict_proba(DATA), CPSPAN.plain(3, random_state=0).fit(DATA)
    finally:
        torch.set_default_dtype(torch.float32)
    assert doubled.embedding_ == pytest.approx(fitted.embedding_, abs=1e-3)
    assert chances.max(axis=1) == pytest.approx(fitted.confidence_, abs=1e-3)
    assert accuracy(plain.labels_) > 0.9


def test_a_views_weight_decides_between_two_clusterings():
    first, second = (make_mixture(120, 2, (6, 6), separation=9, random_state=s) for s in (1, 2))
    data = MultiViewData([first.views[0], second.views[0]], view_names=["a", "b"])
    for weights, followed in (({"a": 5}, first), ({"a": 0}, second)):
        for make in (CPSPAN, CPSPAN.plain):
            labels = make(2, view_weights=weights, random_state=0).fit_predict(data)
            assert accuracy(labels, followed) > 0.95


def test_one_view_gets_its_own_scaling(fitted):
    notes = model(view_scaling={"view_1": "minmax"}).fit(DATA).preprocessing_
    assert [notes[name] == fitted.preprocessing_[name] for name in notes] == [True, False, True]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_missing_views_come_back_as_their_donors_raw_means(layout):
    raw = [100 * x + 7 for x in FULL.views]
    data = MultiViewData([layout(x) for x in raw], observed=DATA.observed)
    fitted = model().fit(data)
    filled, few = fitted.impute(data), fitted.impute(data[:4], donors=data)
    for v, seen in enumerate(DATA.observed.T):
        expected = np.where(seen[:, None], raw[v], raw[v][fitted.donors_[:, v]].mean(axis=1))
        assert dense(filled.views[v]) == pytest.approx(expected, abs=1e-2)
        assert dense(few.views[v]) == pytest.approx(expected[:4], abs=1e-2)
