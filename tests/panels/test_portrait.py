import dataclasses

import numpy as np
from bs4 import BeautifulSoup
from scipy import sparse
from sklearn.datasets import load_digits

from mvcore import MultiViewData
from mvcore.runs import Samples
from mvcore.runs.portrait import images, portrait
from mvui.figures.portrait import portrait_card


def card(run, row, pictures=None):
    found = portrait(run.samples, row, run.data, run)
    return BeautifulSoup(portrait_card(found, row, run.samples.sample_ids, pictures), "html.parser")


def test_a_missing_view_names_the_donors_that_it_is_the_mean_of(run):
    row, v = np.argwhere(~run.samples.observed)[0]
    found = portrait(run.samples, row, run.data, run)
    missing, kept = found.views[v], found.views[1 - v]
    embeddings = run.model.view_embeddings_[v]
    np.testing.assert_allclose(embeddings[missing.donors].mean(axis=0), embeddings[row], atol=1e-5)
    assert not missing.observed and missing.profile is None
    assert kept.observed and not kept.donors
    assert (found.cluster, found.label) == (run.model.labels_[row], run.samples.labels[row])


def test_the_feature_that_stands_out_is_judged_in_its_own_units():
    values = np.random.default_rng(0).normal(size=(50, 3)) * [1000, 1, 1]
    values[7] = [1000, 9, np.nan]
    data = MultiViewData([values, sparse.csr_array(values)], feature_names=[list("abc"), None])
    dense, thin = portrait(Samples.of(data), 7, data, None).views
    assert dense.unusual == [("b", 9), ("a", 1000)]
    assert thin.unusual == [("#1", 9), ("#0", 1000)]


def test_users_text_stays_text_on_the_card(run):
    row = np.flatnonzero(~run.samples.observed[:, 1])[0]
    shown = card(run, row)
    donor = run.samples.sample_ids[run.model.donors_[row, 1, 0]]
    for words in (run.samples.sample_ids[row], run.samples.labels[row], "<u>rna</u>", donor):
        assert words in shown.text
    assert not shown.select("u, a, script")
    assert all(image["src"].startswith("data:") for image in shown.select("img"))


def test_a_run_without_values_or_labels_still_has_a_card(run):
    samples = dataclasses.replace(run.samples, labels=np.full(60, np.nan))
    shown = card(dataclasses.replace(run, data=None, samples=samples), 0)
    assert "Cluster" in shown.text and "Label" not in shown.text and not shown.select("img")


def test_digits_have_their_own_images_and_other_data_none():
    np.testing.assert_allclose(images("digits"), load_digits().images / 16)
    assert images("blobs") is None and images(None) is None
