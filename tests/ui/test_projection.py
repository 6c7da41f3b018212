from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from mvcore.errors import InputError
from mvcore.layout import projection
from mvcore.layout.projection import SteadyLayout, drawn_rows, project

METHODS = ["tsne", "umap", "pca"]


def blobs(n=150, spread=10.0):
    rng = np.random.default_rng(0)
    labels = np.arange(n) % 3
    return spread * np.eye(3, 8)[labels] + rng.normal(size=(n, 8)), labels


def neighbours_agree(positions, labels):
    distances = cdist(positions, positions) + 9 * np.eye(len(labels))
    return (labels[distances.argmin(axis=1)] == labels).mean()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("spread", [10, 1e6], ids=["near", "disconnected"])
def test_clusters_stay_apart_inside_the_square(method, spread):
    points, labels = blobs(spread=spread)
    positions = project(points, method)
    assert np.abs(positions).max() == pytest.approx(1)
    assert neighbours_agree(positions, labels) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "points",
    [
        np.ones((1, 4)),
        np.eye(3, 5),
        np.ones((40, 4)),
        np.repeat(np.random.default_rng(0).normal(size=(9, 4)), 60, axis=0),
        np.arange(30.0)[:, None],
    ],
    ids=["one", "three", "all equal", "duplicates", "a line"],
)
def test_awkward_points_get_finite_positions(method, points):
    layout = SteadyLayout(method)
    for _ in range(2):
        positions = layout.update(points)
        assert positions.shape == (len(points), 2)
        assert np.isfinite(positions).all()
        assert np.isfinite(layout.place(points[:1])).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_first_column_does_not_change_the_method(method):
    points, _ = blobs(60)
    padded = np.column_stack([np.zeros(60), points])
    is_pca = np.allclose(project(padded, method), project(padded, "pca"))
    assert is_pca == (method == "pca")


@pytest.mark.parametrize("method", METHODS)
def test_a_layout_is_steady_when_the_space_turns_and_the_points_hardly_move(method):
    points, _ = blobs()
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(8, 8)))[0]
    layout = SteadyLayout(method)
    nudge = np.random.default_rng(2).normal(scale=0.02, size=points.shape)
    before, after = layout.update(points), layout.update((points + nudge) @ turn)
    assert np.linalg.norm(after - before, axis=1).mean() < 0.1


@pytest.mark.parametrize("method", METHODS)
def test_a_steady_layout_still_follows_clusters_that_merge(method):
    points, labels = blobs()
    layout = SteadyLayout(method)
    for merged in np.minimum(np.linspace(0, 2, 13), 1):
        shift = np.outer(labels == 2, 10 * (np.eye(8)[1] - np.eye(8)[2]))
        positions = layout.update(points + merged * shift)
    middles = [positions[labels == c].mean(axis=0) for c in range(3)]
    apart, _, together = pdist(middles)
    assert together < 0.1 * apart


@pytest.mark.parametrize("method", METHODS)
def test_a_mean_is_placed_inside_its_cluster(method):
    points, labels = blobs()
    layout = SteadyLayout(method)
    positions = layout.update(points)
    means = [*(points[labels == c].mean(axis=0) for c in range(3)), np.full(8, np.nan)]
    placed = layout.place(np.array(means))
    assert labels[cdist(placed[:3], positions).argmin(axis=1)].tolist() == [0, 1, 2]
    assert np.isnan(placed[3]).all()


def test_two_visitors_at_once_get_the_layout_that_they_would_get_alone():
    points, _ = blobs()
    methods = ["umap", "umap", "tsne", "tsne"]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda method: project(points, method), methods))
    for method, positions in zip(methods, together, strict=True):
        np.testing.assert_array_equal(positions, project(points, method))


def test_no_projection_keeps_the_shape():
    points = np.random.default_rng(0).normal(size=(20, 2))
    ratios = pdist(project(points, "none")) / pdist(points)
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)
    with pytest.raises(InputError, match="3 dimensions"):
        project(np.eye(3), "none")


def test_nan_is_refused_rather_than_drawn_blank():
    with pytest.raises(InputError, match="finite"):
        project(np.array([[0, 1], [np.nan, 2]]))


def test_many_points_are_placed_around_a_sample(monkeypatch):
    monkeypatch.setattr(projection, "_LIMIT", 100)
    points, labels = blobs(600)
    assert neighbours_agree(project(points), labels) == 1


def test_drawn_rows_are_spread_over_the_whole_table():
    rows = drawn_rows(100_000)
    assert len(np.unique(rows)) == projection.MOST_POINTS
    assert np.histogram(rows, 4, (0, 100_000))[0].min() > 300


def test_a_smaller_choice_of_rows_lies_within_a_larger_one_and_named_rows_come_first():
    assert set(drawn_rows(5_000, 250)) < set(drawn_rows(5_000))
    assert set(drawn_rows(5_000, 100, first=range(40))) > set(range(40))
