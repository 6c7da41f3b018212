import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from mvcore.numerics.algebra import NUMPY, TORCH
from mvcore.numerics.pca import principal_axes


@pytest.mark.parametrize("algebra", [NUMPY, TORCH])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(60, 10), (30, 200), (520, 540)])
def test_every_route_gives_the_axes_of_scikit_learn(shape, kind, algebra):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(shape[0], 3)) * [9, 5, 3] @ rng.normal(size=(3, shape[1]))
    x += rng.normal(5, 1, shape)
    expected = PCA(3, random_state=0).fit(x).components_.T
    assert principal_axes(kind(x), 3, algebra=algebra) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("shape", [(9, 4), (4, 9)])
def test_axes_without_variance_are_left_out(shape):
    assert principal_axes(np.ones(shape), 2).shape == (shape[1], 0)
    line = np.outer(np.arange(shape[0]), np.ones(shape[1]))
    assert principal_axes(line, 2).shape == (shape[1], 1)


@pytest.mark.filterwarnings("error")
def test_torch_multiplies_reversed_read_only_and_mixed_arrays():
    reversed_rows, frozen = np.arange(6.0).reshape(3, 2)[::-1], np.ones((2, 1), dtype=np.float32)
    frozen.flags.writeable = False
    assert TORCH.product(reversed_rows, frozen).tolist() == [[9], [5], [1]]
