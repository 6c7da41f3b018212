from dataclasses import dataclass

import numpy as np
import pytest

import mvcore
from mvcore import InputError, MultiViewData
from mvcore.data.catalogue import make_mixture
from mvcore.numerics.kmeans import kmeans


@dataclass
class Concatenating:
    n_clusters: int

    def get_params(self, deep=True):
        return {"n_clusters": self.n_clusters}

    def fit(self, data):
        points = np.nan_to_num(np.hstack(data.views))
        self.labels_ = kmeans(points, self.n_clusters, np.random.default_rng(0))[0]
        return self


def test_a_real_cluster_is_stable_and_the_parts_of_a_cloud_are_not():
    rng = np.random.default_rng(0)
    views = [rng.normal(size=(90, 15)) for _ in range(2)]
    views[0][:30], views[1][:30] = views[0][:30] / 9 + 9, 0
    data = MultiViewData([np.vstack([x, x[-1:]]) for x in views])
    model = Concatenating(4).fit(data)
    stability = mvcore.assess(model, data).stability

    real = stability.clusters["cluster"] == model.labels_[0]
    assert stability.clusters["jaccard"][real].item() == 1
    assert stability.clusters["jaccard"][~real].max() < 0.75
    assert stability.statement.startswith("1 of 4 clusters")
    agreement = stability.samples["agreement"].to_numpy()
    assert agreement[:30].min() == 1 and agreement[30:].mean() < 0.8
    assert agreement[-1] == agreement[-2]
    assert ((stability.refits < 0).mean(axis=0) == 0.2).all()
    consensus, inside = stability.consensus(), stability.rows < 30
    assert consensus[inside][:, inside].min() == 1 and consensus[inside][:, ~inside].max() == 0


def test_the_view_that_carries_the_clusters_is_found_out():
    signal = make_mixture(90, 3, (6, 6), separation=9, random_state=0).views[0]
    noise = np.random.default_rng(0).normal(size=(90, 6))
    data = MultiViewData([signal, noise], view_names=["rna", "noise"])
    settings = {"view_weights": {"rna": 3}, "pretrain_epochs": 1, "align_epochs": 1}
    report = mvcore.assess(mvcore.CPSPAN(3, random_state=0, **settings).fit(data), data)
    views = report.views.set_index("view")
    assert views["explained"]["rna"] > 0.5 and views["explained"]["noise"] < 0.05
    assert views["moved_without"]["rna"] > 0.4 and views["moved_without"]["noise"] < 0.05
    assert report.stability.clusters["jaccard"].min() > 0.9


def test_too_few_samples_to_subsample_are_refused():
    data = MultiViewData([np.eye(3), np.eye(3)])
    with pytest.raises(InputError, match="too few"):
        mvcore.assess(Concatenating(2).fit(data), data).stability  # noqa: B018
