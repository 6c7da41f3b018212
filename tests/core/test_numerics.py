import numpy as np
import pytest
from scipy import sparse

from mvcore import MultiViewData
from mvcore.data.catalogue import CATALOGUE, load_sample
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.numerics.arrays import label_codes
from mvcore.numerics.graph import spectral_embedding
from mvcore.numerics.kmeans import kmeans
from mvcore.numerics.neighbors import nearest, nearest_holders
from mvcore.numerics.scores import label_scores


@pytest.mark.parametrize("n", [5, 1203])
def test_nearest_equals_a_full_sort(n):
    x = np.random.default_rng(0).normal(size=(n, 6)).astype(np.float32)
    products = x @ x.T
    np.fill_diagonal(products, -np.inf)
    indices, similarities = nearest(x, x, 7, exclude_self=True)
    expected = -np.sort(-products)[:, : min(7, n - 1)]
    assert similarities == pytest.approx(expected, abs=1e-4)
    assert np.take_along_axis(products, indices, axis=1) == pytest.approx(expected, abs=1e-4)


def test_holders_must_have_the_view_and_share_another():
    held = np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1], [1, 1, 1]], dtype=bool)
    references = held * np.array([[0.5], [1], [1], [0.9]])
    query = np.array([[1.0, 0, 0]])
    indices, similarities = nearest_holders(query, query, references, held, 3)
    assert len(indices[0]) == 0
    assert indices[1][0, :2].tolist() == [3, 0]
    assert similarities[1][0].tolist() == pytest.approx([0.9 / 1.5, 0.5 / 1.5, -np.inf])


def test_spectral_embedding_finds_every_piece_of_a_disconnected_graph():
    rng = np.random.default_rng(0)
    pieces = sparse.block_diag([sparse.csr_array(rng.random((50, 50)) < 0.2) for _ in range(8)])
    graph = sparse.csr_array(pieces + pieces.T, dtype=np.float32)
    values, vectors = spectral_embedding(graph, 9, rng)
    degrees = graph.sum(axis=1)
    exact = np.linalg.eigvalsh(graph.toarray() / np.sqrt(np.outer(degrees, degrees)))[::-1]
    assert values == pytest.approx(exact[:9], abs=1e-3)
    assert label_scores(np.arange(400) // 50, kmeans(vectors[:, :8], 8, rng)[0])["acc"] == 1


def test_distinct_rows_follow_content_and_not_position():
    x = np.array([[0, 1], [2, 0], [0, 1], [-0.0, 1], [5, 5]])
    order = [4, 2, 0, 3, 1]
    plain = MultiViewData([x, x])
    shuffled = MultiViewData([sparse.csr_array(x[order]), x[order]])
    rows, position = distinct_rows(plain, np.random.default_rng(0))
    assert len(rows) == 3 and np.array_equal(x[rows][position], x)
    assert np.array_equal(x[order][distinct_rows(shuffled, np.random.default_rng(0))[0]], x[rows])


def test_timestamps_are_distinct_samples():
    x = 1.7e12 + np.arange(20.0).reshape(10, 2)
    assert len(distinct_rows(MultiViewData([x, x]), np.random.default_rng(0))[0]) == 10


def test_landmarks_include_a_view_that_few_samples_have():
    observed = np.ones((1000, 2), dtype=bool)
    observed[:997, 1] = False
    rows = landmark_rows(np.arange(1000), observed, 100)
    assert len(rows) == 100 and observed[rows, 1].sum() == 3


@pytest.mark.parametrize("name", CATALOGUE)
def test_samples_are_as_the_catalogue_says(name):
    data, sample = load_sample(name), CATALOGUE[name]
    assert len(label_codes(data.labels)[1]) == sample.n_clusters
    assert data.fingerprint == load_sample(name).fingerprint
    if sample.image:
        view, (height, width) = sample.image
        assert data.views[view].shape[1] == height * width
