import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from mvcore import InputError, MultiViewData, hide_views, load_sample
from mvcore.data.catalogue import make_mixture
from mvcore.data.hiding import MECHANISMS


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    n=st.integers(4, 80),
    n_views=st.integers(2, 6),
    rates=st.tuples(st.floats(0, 1), st.floats(0, 1)).map(sorted),
    mechanism=st.sampled_from(MECHANISMS),
    seed=st.integers(0, 99),
)
def test_masks_hit_the_rate_nest_and_erase(n, n_views, rates, mechanism, seed):
    data = make_mixture(n, 3, [3] * n_views, random_state=seed)
    low, high = (hide_views(data, rate, mechanism=mechanism, random_state=seed) for rate in rates)
    for partial, rate in zip((low, high), rates, strict=True):
        assert (~partial.observed.all(axis=1)).sum() == round(rate * n)
        assert partial.observed.any(axis=1).all()
        for full, view, seen in zip(data.views, partial.views, partial.observed.T, strict=True):
            assert np.isnan(view[~seen]).all()
            assert np.array_equal(view[seen], full[seen])
            assert not np.shares_memory(view, full)
    assert (high.observed <= low.observed).all()
    assert data.observed.all()


def test_half_of_six_view_samples_lose_three_tenths_of_the_pairs():
    partial = hide_views(make_mixture(6000, 2, [1] * 6, random_state=0), 0.5, random_state=0)
    assert partial.missing_pair_rate == pytest.approx(0.5 * (1 - (5 / 6) ** 5), abs=0.005)


def test_natural_gaps_count_toward_the_rate():
    gappy = hide_views(make_mixture(100, 2, random_state=0), 0.3, random_state=0)
    assert hide_views(gappy, 0.5, random_state=1).missing_rate == 0.5
    assert np.array_equal(hide_views(gappy, 0.1, random_state=1).observed, gappy.observed)


def test_sparse_views_stay_sparse_and_lose_their_values():
    data = MultiViewData([sparse.csr_array(np.ones((40, 3)))] * 2)
    partial = hide_views(data, 0.5, mechanism="value", random_state=0)
    for view, seen in zip(partial.views, partial.observed.T, strict=True):
        assert np.array_equal(np.diff(view.indptr), 3 * seen)


def test_hiding_by_value_moves_the_mean_and_hiding_at_random_does_not():
    data = load_sample("plane")

    def shift(mechanism):
        partial = hide_views(data, 0.7, mechanism=mechanism, random_state=0)
        return np.linalg.norm(np.nanmean(partial.views[0], axis=0) - data.views[0].mean(axis=0))

    assert shift("value") > 4 * shift("random")


def test_hiding_by_class_hits_classes_unequally():
    data = load_sample("blobs")
    incomplete = ~hide_views(data, 0.5, mechanism="class", random_state=0).observed.all(axis=1)
    shares = np.bincount(data.labels, incomplete) / np.bincount(data.labels)
    assert shares.min() < 0.1 and shares.max() > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": 1.5}, "from 0 to 1"),
        ({"rate": float("nan")}, "finite"),
        ({"rate": 0.5, "mechanism": "size"}, "'size'"),
        ({"rate": 0.5, "mechanism": "class"}, "needs labels"),
        ({"rate": 0.5, "random_state": -1}, "seed"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        hide_views([np.eye(4), np.eye(4)], **options)
