"""What MultiViewData reads as missing, and what it leaves alone."""

import numpy as np
import pytest

from mvcore import InputError, MultiViewData, hide_views

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
VALUES = RNG.normal(20, 2, (200, 12))
GAPS = RNG.random(VALUES.shape) < 0.05


@pytest.mark.parametrize("code", [-999, 9999, 99, -1, -99.9, 123456, 0])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_gap_codes_are_missing_and_reported(code, dtype):
    view = np.where(GAPS, code, VALUES).astype(dtype)
    with pytest.warns(UserWarning, match=f"'view_0': Read the code {code} .* {GAPS.sum()} of"):
        data = MultiViewData([view, VALUES])
    assert np.array_equal(np.isnan(data.views[0]), GAPS) and not np.isnan(view).any()
    assert list(hide_views(data, 0.5)[:3].notes) == ["view_0"]


@pytest.mark.parametrize(("code", "scales"), [(-999, 1e5), (9999, np.geomspace(1, 1e5, 12))])
def test_gap_codes_among_values_of_their_own_size_or_more(code, scales):
    amounts = np.random.default_rng(1).exponential(size=GAPS.shape) * scales
    with pytest.warns(UserWarning, match=str(code)):
        data = MultiViewData([np.where(GAPS, code, amounts), VALUES])
    assert np.array_equal(np.isnan(data.views[0]), GAPS)


def test_a_row_of_gap_codes_is_a_missing_view():
    with pytest.warns(UserWarning, match="-999"):
        data = MultiViewData([np.vstack([np.full(12, -999), VALUES[1:]]), VALUES])
    assert data.observed.sum() == 399 and not data.observed[0, 0]


@pytest.mark.parametrize(
    "view",
    [
        np.round(np.exp(RNG.normal(RNG.normal(3, 2, 2000), 1, (200, 2000)))),
        RNG.poisson(RNG.gamma(0.1, 3, (200, 500))),
        RNG.choice([-1, 0, 1], (200, 30), p=[0.02, 0.96, 0.02]),
        RNG.choice([-1, 1], (200, 30)),
        RNG.integers(60, 100, (200, 3)),
        np.where(RNG.random((200, 1)) < 0.3, [0, 1, 1], 1) * VALUES[:, :3],
        np.where(RNG.random((200, 1)) < 0.3, 0, RNG.exponential(size=(200, 2))),
        np.where(RNG.random((200, 1)) < 0.1, 0, RNG.poisson(4, (200, 20))),
    ],
    ids=["deep", "shallow", "copies", "signs", "ages", "dose", "non-smokers", "empty counts"],
)
def test_real_values_are_not_taken_for_gaps(view):
    data = MultiViewData([view, VALUES])
    assert data.observed.all() and np.array_equal(data.views[0], view) and not data.notes


def test_masked_cells_are_missing():
    data = MultiViewData([np.ma.array(VALUES.astype(int), mask=GAPS), VALUES])
    assert np.array_equal(np.isnan(data.views[0]), GAPS)


def test_zero_filled_views_are_missing_and_give_away_those_of_counts():
    lacks = np.arange(200)[:, None] % 4
    views = [VALUES * (lacks != 0), RNG.poisson(4, (200, 20)) * (lacks != 1)]
    with pytest.warns(UserWarning, match="rows of zeros .* in 50 of"):
        data = MultiViewData(views)
    assert np.array_equal(data.observed, lacks != [0, 1])


def test_length_and_row_indexing():
    data = MultiViewData([VALUES, VALUES[:, :2]], labels=np.arange(200))
    assert (len(data), len(data[10:20]), len(data[data.labels > 196])) == (200, 10, 3)
    assert data[-1].sample_ids.tolist() == ["199"] and data[[5, 2]].labels.tolist() == [5, 2]
    assert data[:5].fingerprint != data.fingerprint != data[5:].fingerprint
    with pytest.raises(InputError, match="at least one sample"):
        data[:0]
