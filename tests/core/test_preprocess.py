import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from mvcore import InputError, MultiViewData
from mvcore.data.preprocess import WILD, Preprocessor
from mvcore.data.scaling import SCALINGS

pytestmark = pytest.mark.filterwarnings("error")


def alone(view):
    return MultiViewData([view, np.arange(view.shape[0])[:, None]], view_names=["x", "row"])


def fitted(view, **options):
    return Preprocessor(**options).fit(alone(view), np.random.default_rng(0))


def features(view, **options):
    return fitted(view, **options).transform(alone(view))[0]


def deep_counts(rng, depth_spread=0.6):
    depth = np.exp(depth_spread * rng.normal(size=(100, 1)))
    return rng.poisson(np.exp(rng.normal(4, 1, 60)) * depth).astype(float), depth


def low_rank(n_rows, width):
    rng = np.random.default_rng(0)
    signal = rng.uniform(-2, 2, (n_rows, 3)) * [9, 5, 3] @ rng.normal(size=(3, width))
    return signal + rng.uniform(-2, 2, (n_rows, width))


@pytest.mark.parametrize("shape", [(60, 10), (30, 200), (520, 540)])
def test_every_route_gives_the_principal_components_of_z_scores(shape):
    x = low_rank(*shape)
    expected = PCA(3, random_state=0).fit_transform(StandardScaler().fit_transform(x))
    assert np.abs(features(x, n_components=3)) == pytest.approx(np.abs(expected), abs=0.01)


def test_units_constant_columns_and_empty_columns_change_nothing():
    x = low_rank(50, 6)
    messy = np.column_stack(
        [x * [1e-150, 1, 1e150, 1, 3, 1], np.full(50, 0.1), np.full(50, np.nan)]
    )
    assert np.abs(features(messy)) == pytest.approx(np.abs(features(x)), abs=1e-3)


def test_missing_rows_are_zero_and_shape_nothing():
    x = low_rank(50, 6)
    result = features(np.vstack([x, np.full((20, 6), np.nan)]))
    assert result[:50] == pytest.approx(features(x), abs=1e-4)
    assert not result[50:].any()


def test_minmax_fills_a_nan_cell_with_the_mean():
    x = np.array([[2, 0], [4, 1], [np.nan, 1], [10, 0]])
    scaled = features(x, scaling="minmax", n_components=None)
    assert scaled[:, 0] == pytest.approx([0, 1 / 4, 5 / 12, 1])


def test_counts_give_the_same_features_sparse_or_dense():
    counts = np.random.default_rng(0).poisson(0.05, (60, 300)).astype(float)
    assert features(sparse.csr_array(counts)) == pytest.approx(features(counts), abs=1e-5)
    assert np.linalg.norm(features(counts, n_components=None), axis=1) == pytest.approx(1)


def test_a_measurement_beside_many_categories_keeps_its_weight():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.normal(size=200), np.eye(40)[rng.integers(40, size=200)]])
    variances = features(table, n_components=None).var(axis=0)
    assert variances[0] == pytest.approx(1) and variances[1:].max() < 0.3


def test_notes_say_what_was_done_and_survive_saving():
    rng = np.random.default_rng(0)
    views = {
        "depth": deep_counts(rng)[0],
        "logarithm": np.exp(rng.normal(size=(100, 8))),
        "TF-IDF": rng.poisson(0.1, (100, 200)),
        "Filled 1 missing": np.where(np.eye(100, 5) * np.eye(100, 1), np.nan, low_rank(100, 5)),
        "far from all others: '7'": low_rank(100, 5)
        * np.where(np.arange(100) == 7, 1e3, 1)[:, None],
    }
    data = MultiViewData(list(views.values()), view_names=list(views))
    preprocessor = Preprocessor().fit(data, rng)
    restored = Preprocessor.from_arrays(preprocessor.to_arrays(), len(views))
    assert restored.notes == preprocessor.notes
    for name in views:
        saying = {view for view, notes in restored.notes.items() if name in " ".join(notes)}
        assert saying == {name} | ({"depth"} if name == "logarithm" else set())
    for before, after in zip(preprocessor.transform(data), restored.transform(data), strict=True):
        assert np.array_equal(before, after)


def test_depth_is_removed_from_counts_but_not_from_scores_that_rise_together():
    rng = np.random.default_rng(0)
    counts, depth = deep_counts(rng)
    assert abs(np.corrcoef(features(counts)[:, 0], np.log(depth[:, 0]))[0, 1]) < 0.5
    scores = np.round(5 + 4 * np.log(depth) + rng.normal(size=(100, 20))).clip(0, 10)
    assert abs(np.corrcoef(features(scores)[:, 0], np.log(depth[:, 0]))[0, 1]) > 0.95


def test_missing_cells_are_filled_from_their_row():
    x = low_rank(200, 30)
    gaps = (np.arange(200)[:, None] < 100) & (np.arange(30) < 12)
    view = np.where(gaps, np.nan, x)
    preprocessor = fitted(view)
    filled = preprocessor.inverse_transform(preprocessor.transform(alone(view)))[0]
    assert np.std(filled[gaps] - x[gaps]) < 0.15 * np.std(x[gaps])


@pytest.mark.parametrize("scaling", ["auto", "zscore", "log", "minmax", "none"])
def test_the_inverse_gives_back_the_users_units(scaling):
    x = np.exp(np.random.default_rng(0).uniform(0, 3, (80, 6))) * [1, 10, 1e6, 1e-3, 1, 1]
    x = x if scaling != "none" else x / x.mean(axis=0)
    preprocessor = fitted(x, scaling={"x": scaling})
    restored = preprocessor.inverse_transform(preprocessor.transform(alone(x)))[0]
    assert restored == pytest.approx(x, rel=1e-3)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_every_scaling_takes_sparse_views_with_gaps_and_empty_rows(scaling):
    x = np.random.default_rng(0).poisson(1, (40, 12)).astype(float)
    x[0], x[1, 1], x[:, 2] = 0, np.nan, 0
    result = features(sparse.csr_array(x), scaling=scaling)
    assert np.isfinite(result).all() and result == pytest.approx(features(x, scaling=scaling))


@pytest.mark.parametrize(
    ("scaling", "message"),
    [("log", "'x' has negative"), ("cube", "must be one of"), ({"y": "log"}, "the view 'y'")],
)
def test_impossible_scalings_are_refused(scaling, message):
    with pytest.raises(InputError, match=message):
        fitted(low_rank(20, 3), scaling=scaling)


def test_one_new_sample_is_remote_if_out_of_range_and_not_if_it_holds_a_gap_code():
    x = low_rank(100, 8) + 200
    with pytest.warns(UserWarning, match="-12345"):
        preprocessor = fitted(np.where(np.eye(100, 8), -12345, x))
    assert np.quantile(preprocessor.remoteness(alone(x))[:, 0], 0.9) < 1.1
    assert preprocessor.remoteness(alone(1000 * x[:1]))[0, 0] > WILD
    with_nan, *coded = (alone(np.where(np.eye(1, 8), gap, x[:1])) for gap in (np.nan, -999, -12345))
    for new in coded:
        assert preprocessor.remoteness(new) == pytest.approx(preprocessor.remoteness(with_nan))
        assert preprocessor.transform(new)[0] == pytest.approx(preprocessor.transform(with_nan)[0])
