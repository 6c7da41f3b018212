import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from mvcore import MultiViewData
from mvcore.data.preprocess import Preprocessor


def features(view, **options):
    data = MultiViewData([view, np.arange(view.shape[0])[:, None]])
    return Preprocessor(**options).fit(data, np.random.default_rng(0)).transform(data)[0]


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
