"""The picture before training."""

import numpy as np
import pytest
from scipy import sparse

from mvcore import MultiViewData, hide_views
from mvcore.data.catalogue import load_sample, make_mixture
from mvcore.layout.shift import FullViews


@pytest.fixture(scope="module")
def blobs():
    return load_sample("blobs")


@pytest.mark.parametrize("mechanism", ["random", "class", "value"])
def test_the_shift_is_zero_at_rate_zero_and_rises_from_markers_that_stay(blobs, mechanism):
    views = FullViews(blobs, 6)
    shifts = [
        views.shift(hide_views(blobs, rate, mechanism=mechanism, random_state=0).observed)
        for rate in (0, 0.2, 0.5, 0.9)
    ]
    assert shifts[0].mean == 0 and np.all(np.diff([shift.mean for shift in shifts]) > 0)
    for shift in shifts:
        np.testing.assert_array_equal(shift.after.full_prototypes, shifts[0].after.prototypes)


def test_a_star_is_the_mean_of_the_dots_that_are_left_and_labels_play_no_part():
    data = make_mixture(200, 3, (5, 2), random_state=0)
    observed = hide_views(data, 0.8, mechanism="value", random_state=0).observed
    picture = FullViews(data, 3).shift(observed).after
    for v, j in np.ndindex(2, 3):
        dots = picture.points[v, observed[:, v] & (picture.members[v] == j)]
        np.testing.assert_allclose(picture.prototypes[v, j], dots.mean(axis=0), atol=1e-5)
    unlabelled = FullViews(MultiViewData(data.views), 3).shift(observed).after
    np.testing.assert_array_equal(unlabelled.prototypes, picture.prototypes)


def test_a_cluster_that_a_view_loses_whole_moves_its_prototype_far():
    data = make_mixture(200, 3, (5, 5), separation=15, random_state=0)
    observed = np.column_stack([data.labels != 0, np.ones(200, dtype=bool)])
    first, second = FullViews(data, 3).shift(observed).by_view
    assert first > 0.15 and second == 0


@pytest.mark.parametrize(
    "view",
    [
        np.ones((40, 3)),
        np.arange(40.0)[:, None],
        np.random.default_rng(0).normal(size=(40, 300)),
        sparse.random_array((40, 300), density=0.05, rng=0),
        np.where(np.arange(40)[:, None] > 0, np.nan, np.ones(2)),
    ],
    ids=["constant", "one column", "wide", "sparse", "one sample"],
)
@pytest.mark.parametrize("k", [3, 100])
def test_any_view_gets_a_picture(view, k):
    data = MultiViewData([np.random.default_rng(1).normal(size=(40, 4)), view])
    shift = FullViews(data, k).shift(hide_views(data, 1, random_state=0).observed)
    assert np.isfinite(shift.after.prototypes).all() and np.isfinite(shift.mean)
    assert np.isfinite(shift.after.points[data.observed.T]).all()
