import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import mvcore
from benchmarks import clouds
from mvcore import InputError, MultiViewData
from mvcore.assessment import Assessment, find_structure, label_free_scores
from mvcore.data.catalogue import make_mixture
from mvcore.runs import fit_run
from mvcore.spec import RunSpec


def judged(data, labels=None):
    return mvcore.assess(SimpleNamespace(labels_=data.labels if labels is None else labels), data)


def blobs(n=240, widths=(12, 9), seed=0):
    return make_mixture(n, 3, widths, separation=7, random_state=seed)


def test_few_single_clouds_are_called_clustered():
    kinds = (*clouds.DESIGN_KINDS, *clouds.HELD_OUT_KINDS)
    found = [find_structure(clouds.draw(k, 70, seed)).clustered for seed, k in enumerate(kinds)]
    assert sum(found) <= 1


def test_a_flat_cloud_is_one_cloud_but_two_bumps_are_two():
    rng = np.random.default_rng(0)
    flat, bumps = rng.uniform(-2, 2, (300, 1)), rng.choice([-1.0, 1.0], (300, 1))
    for line, clustered in ((flat, False), (bumps, True)):
        views = [line * rng.normal(size=10) + rng.normal(size=(300, 10)) for _ in range(2)]
        assert find_structure(MultiViewData(views)).clustered == clustered


def test_unrelated_yes_no_columns_are_not_taken_for_clusters():
    views = clouds.with_clinic(np.random.default_rng(0), 200, (0, 40, 30))
    assert not find_structure(MultiViewData(views)).clustered


def test_clusters_are_found_beneath_strong_nuisance_directions():
    rng = np.random.default_rng(0)
    faces = make_mixture(240, 8, (30, 30), separation=9, random_state=0)
    lights = 10 * rng.normal(size=(240, 3))
    views = [x + lights @ rng.normal(size=(3, 30)) for x in faces.views]
    found = find_structure(MultiViewData(views))
    assert found.clustered and "toned down" in found.statement


def test_clusters_are_found_when_no_two_samples_lack_the_same_views():
    data = blobs(150, (4,) * 12)
    observed = np.random.default_rng(0).random((150, 12)) < 0.6
    assert find_structure(MultiViewData(data.views, observed=observed)).clustered


def test_noise_scores_badly_however_hard_training_squeezes_it():
    noise = clouds.independent(np.random.default_rng(0), 120, (40, 30))
    run = fit_run(RunSpec(k=4, beta=10, pretrain_epochs=1, align_epochs=4), noise)
    assert run.scores["silhouette"] < 0.1
    assert run.scores.items() >= label_free_scores(run.data, run.model.labels_).items()
    assert not run.assessment.clustered
    assert run.assessment.statement == mvcore.assess(run.model, noise).statement


def test_the_verdict_ignores_the_order_of_the_rows_and_survives_json():
    data = mvcore.hide_views(blobs(), 0.5, random_state=0)
    report = judged(data)
    assert report.clustered and not report.cautions
    assert judged(data.subset(slice(None, None, -1))).statement == report.statement
    restored = Assessment.from_document(json.loads(json.dumps(report.to_document())))
    assert repr(restored) == repr(report) and len(repr(report)) < 200
    with pytest.raises(InputError, match="its data"):
        restored.stability  # noqa: B018


def lacking_by_class(data):
    return MultiViewData(data.views, observed=np.c_[np.ones(240), data.labels > 0])


def with_other_groups(data):
    return MultiViewData([*data.views, blobs(seed=1).views[0]])


def with_twelve_links(data):
    observed = np.ones((240, 2))
    observed[12::2, 0] = observed[13::2, 1] = 0
    return MultiViewData(data.views, observed=observed)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lacking_by_class, "'view_1' is missing for 100% of one cluster and 0% of another"),
        (with_other_groups, "alike in 'view_2' are not alike in the others"),
        (with_twelve_links, "12 of 240 join 'view_0' to 'view_1'"),
    ],
)
def test_each_caution_is_given_alone_where_it_is_due(change, words):
    data = blobs()
    report = judged(change(data), data.labels)
    assert len(report.cautions) == 1 and words in report.statement


def test_clusters_that_ignore_the_structure_get_no_credit_for_it():
    assert "This fit does not follow them" in judged(blobs(), np.arange(240) % 3).statement


def test_a_model_that_does_not_fit_the_data_is_refused():
    with pytest.raises(InputError, match="Fit the model"):
        mvcore.assess(mvcore.CPSPAN(3), blobs())
    with pytest.raises(InputError, match="fitted to 2 samples"):
        judged(blobs(), [0, 1])


def test_the_verdict_needs_no_slow_library():
    script = (
        "import sys, types, mvcore; data = mvcore.load_sample('plane');"
        "mvcore.assess(types.SimpleNamespace(labels_=data.labels), data);"
        "sys.exit(sorted({'sklearn', 'scipy.stats', 'statsmodels'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
