"""Confidence is the chance of being in the right cluster."""

import numpy as np
import pytest

from mvcore import CPSPAN, hide_views
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.scores import match_clusters


def fit(separation, n=900, k=4):
    full = make_mixture(n, k, separation=separation, random_state=7)
    data = hide_views(full, 0.4, random_state=7)
    model = CPSPAN(k, random_state=0).fit(data[:600])
    return model, data, match_clusters(data.labels, model.predict(data)) == data.labels


@pytest.mark.parametrize("separation", [2, 2.5, 3.5])
def test_its_mean_is_the_accuracy_for_fitted_and_new_samples(separation):
    model, data, right = fit(separation)
    chances = model.predict_proba(data)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(chances.argmax(axis=1), model.predict(data))
    confidence = chances.max(axis=1)
    assert confidence[:600] == pytest.approx(model.confidence_, abs=1e-3)
    for rows in (slice(600), slice(600, None)):
        assert confidence[rows].mean() == pytest.approx(right[rows].mean(), abs=0.07)
    assert confidence[right].mean() > confidence[~right].mean() + 0.15


@pytest.mark.parametrize(("n", "widths"), [(200, (500, 300, 100)), (600, (20, 15))])
def test_noise_gives_little(n, widths):
    views = [np.random.default_rng(d).normal(size=(n, d)) for d in widths]
    assert np.median(CPSPAN(4, random_state=0).fit(views).confidence_) <= 0.6


def test_it_falls_with_imputed_views_and_far_from_the_fitted_data():
    model, data, _ = fit(3.5)
    confidence, n_views = model.predict_proba(data).max(axis=1), data.observed.sum(axis=1)
    assert confidence[n_views == 1].mean() < confidence[n_views == 3].mean() - 0.1
    assert model.predict_proba([1000 * x for x in data.views]).max() < 0.4
