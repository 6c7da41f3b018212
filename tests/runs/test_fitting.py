import numpy as np
import pandas as pd
import pytest

from mvcore import CPSPAN, InputError, MultiViewData
from mvcore.io import load, load_call
from mvcore.numerics.scores import label_scores
from mvcore.runs import Step, as_python, data_key, fit_run, iter_run, values_in_use
from mvcore.spec import RunSpec


def test_watching_a_run_does_not_change_it(run, spec, mixture):
    plain = fit_run(spec, mixture)
    assert plain.steps == () and run.frames[-1].stage == "done"
    np.testing.assert_array_equal(plain.model.embedding_, run.model.embedding_)
    assert plain.scores == run.scores and run.scores["acc"] > 0.9


def test_steps_are_scored_on_their_own_rows(run, mixture):
    for step in run.steps:
        labels = mixture.labels[step.frame.rows]
        start = {"groups_acc": label_scores(labels, step.frame.groups)["acc"]}
        assert step.scores == label_scores(labels, step.frame.labels) | start


def test_hidden_values_move_the_arrows_and_nothing_else(run, spec, mixture):
    seen = run.samples.observed
    views = [np.where(seen[:, [v]], x, x + 3) for v, x in enumerate(mixture.views)]
    *_, other = iter_run(spec, MultiViewData(views))
    np.testing.assert_array_equal(other.model.embedding_, run.model.embedding_)
    assert not np.allclose(other.steps[-1].full_prototypes, run.steps[-1].full_prototypes)
    assert other.steps[-1].scores == {} and "acc" not in other.scores


def test_nothing_is_hidden_and_k_is_found_unless_the_spec_says_otherwise(mixture):
    events = list(iter_run(RunSpec(pretrain_epochs=1, align_epochs=1), mixture))
    assert events[-1].k == 3 and events[-1].samples.observed.all()
    assert all(event.full_prototypes is None for event in events if isinstance(event, Step))


def test_settings_come_from_the_recipe_then_the_scene_then_the_spec():
    assert values_in_use(RunSpec(recipe="paper"))["beta"] == CPSPAN.paper(2).beta
    assert values_in_use(RunSpec(sample="plane"))["latent_dim"] == 2
    assert values_in_use(RunSpec(sample="plane", latent_dim=5))["latent_dim"] == 5


def test_a_run_needs_data():
    with pytest.raises(InputError, match="data"):
        fit_run(RunSpec(k=3))


def test_the_data_key_tells_labels_apart(mixture):
    relabelled = MultiViewData(mixture.views, labels=mixture.labels[::-1])
    assert relabelled.fingerprint == mixture.fingerprint
    assert data_key(relabelled) != data_key(mixture)


def execute(script):
    names = {}
    exec(script, names)
    return names["model"]


def test_the_script_repeats_a_run_on_a_sample(spec):
    run = fit_run(spec.replace(sample="plane", k=5, mechanism="value", alpha=0.3, n_donors=2))
    model = execute(as_python(run))
    np.testing.assert_array_equal(model.labels_, run.model.labels_)
    np.testing.assert_array_equal(model.embedding_, run.model.embedding_)


def test_the_script_repeats_a_run_on_files(spec, mixture, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = ['it\'s "a".csv', "b.csv"]
    ids = pd.Index(mixture.sample_ids, name="sample_id")
    for name, view in zip(names, mixture.views, strict=False):
        pd.DataFrame(view, ids).add_prefix("x").to_csv(name)
    run = fit_run(spec.replace(k=None), load(*names))
    script = as_python(run, load_call(names, {}))
    np.testing.assert_array_equal(execute(script).labels_, run.model.labels_)
    assert "differ" not in capsys.readouterr().out

    pd.DataFrame(mixture.views[2], ids).add_prefix("x").to_csv("b.csv")
    execute(script)
    assert "differ" in capsys.readouterr().out
