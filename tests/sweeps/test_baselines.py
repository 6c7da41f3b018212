import numpy as np
import pytest

from mvcore import CPSPAN, MultiViewData, hide_views, sweep
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.scores import label_scores
from mvcore.sweeps import baselines
from mvcore.sweeps.baselines import BASELINES


@pytest.fixture(scope="module")
def clear():
    return make_mixture(300, 4, (8, 8, 8), separation=10, random_state=1)


def accuracy(name, data):
    found = BASELINES[name].partitions(data, 4, 0)
    return max(label_scores(data.labels, clusters)["acc"] for clusters in found)


def test_filling_from_neighbours_copes_where_no_single_view_does(clear):
    assert all(accuracy(name, clear) > 0.97 for name in BASELINES)
    partial = hide_views(clear, 0.9, random_state=0)
    assert accuracy("knn_fill_spectral", partial) > 0.97
    assert accuracy("best_single_view", partial) < 0.8


def test_the_starting_groups_are_those_of_the_tuned_recipe(data):
    partial = hide_views(data, 0.6, random_state=0)
    (groups,) = BASELINES["starting_groups"].partitions(partial, 3, 4)
    np.testing.assert_array_equal(groups, CPSPAN(3, random_state=4).fit(partial).groups_)


def test_samples_beyond_the_landmarks_are_clustered_too(clear, monkeypatch):
    monkeypatch.setattr(baselines, "_LANDMARKS", 120)
    assert accuracy("knn_fill_spectral", hide_views(clear, 0.5, random_state=0)) > 0.95


@pytest.mark.parametrize("name", BASELINES)
def test_neither_labels_nor_row_order_matter(name, data):
    partial = hide_views(data, 0.5, random_state=0)
    backwards = MultiViewData([view[::-1] for view in partial.views])
    first, second = (np.array(BASELINES[name].partitions(x, 3, 0)) for x in (partial, backwards))
    np.testing.assert_array_equal(first, second[:, ::-1])


def test_without_labels_only_the_best_single_view_is_left_out(clear, quick):
    table = sweep(clear.views, baselines=True, **quick | {"k": 4})
    assert set(BASELINES) - set(table["method"]) == {"best_single_view"}
    # All find the same clusters, so they score alike only if they are scored in one space.
    assert table["silhouette"].min() > 0.2 and np.ptp(table["silhouette"]) < 1e-6


def test_baselines_run_once_a_mask(data, quick):
    table = sweep(data, alpha=[0, 1], missing_rate=0.3, baselines=True, jobs=1, **quick)
    assert sorted(table["method"]) == sorted(["cpspan", "cpspan", *BASELINES])
    assert table["alpha"].isna().sum() == 4 and table["error"].isna().all()
