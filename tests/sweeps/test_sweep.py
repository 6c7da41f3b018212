import numpy as np
import pandas as pd
import pytest

from mvcore import BanditClustering, InputError, MultiViewData, sweep
from mvcore.runs import fit_run, values_in_use
from mvcore.spec import RunSpec
from mvcore.sweeps import EXPERIMENTS, cells


@pytest.fixture
def fits(monkeypatch):
    """For each fit: its spec, the checkpoints that it was handed and those that it added."""
    seen = []

    def watched(spec, data, checkpoints, warn):
        before = dict(checkpoints)
        run = fit_run(spec, data, checkpoints=checkpoints, warn=warn)
        added = {key for key, value in checkpoints.items() if before.get(key) is not value}
        seen.append((spec, set(before), added))
        return run

    monkeypatch.setattr(cells, "fit_run", watched)
    return seen


def test_shared_stages_are_computed_once_and_change_no_result(data, quick, fits):
    choices = {"alpha": np.array([0, 1]), "donor_rank": (1, 9)}
    table = sweep(data, missing_rate=0.5, seeds=2, jobs=1, **choices, **quick)

    assert table[["seed", "alpha", "donor_rank"]].to_numpy().tolist() == [
        [seed, alpha, rank] for seed in (0, 1) for alpha in (0, 1) for rank in (1, 9)
    ]
    all_stages = len(fits[0][2])
    for (spec, handed, added), row in zip(fits, table.to_dict("records"), strict=True):
        if spec.donor_rank == 9:
            assert handed and not added
        elif spec.alpha == 1:
            assert handed and 0 < len(added) < all_stages
        alone = fit_run(spec, data).scores
        assert {name: row[name] for name in alone} == alone


def test_k_is_searched_once_a_mask(data, quick, monkeypatch):
    searches, search = [], BanditClustering.fit
    monkeypatch.setattr(BanditClustering, "fit", lambda *both: searches.append(1) or search(*both))
    table = sweep(data, **quick | {"k": None}, latent_dim=[4, 8], baselines=True, jobs=1)
    assert len(table) == 5 and table["k"].nunique() == len(searches) == 1


def test_the_table_shows_the_values_that_were_used(data, quick, fits):
    usual = values_in_use(RunSpec())["alpha"]
    table = sweep(data, alpha=[None, usual], **quick)
    assert table["alpha"].tolist() == [usual, usual] and len(fits) == 1
    assert table["incomplete_samples"].tolist() == [0, 0]


def test_a_journal_saves_finished_runs_for_the_same_data_only(data, quick, fits, tmp_path):
    settings = {"journal": tmp_path / "journal", "jobs": 1, **quick}
    first = sweep(data, beta=[0, 1], **settings)
    pd.testing.assert_frame_equal(sweep(data, beta=[0, 1], **settings), first)
    assert len(fits) == 2

    settings["journal"].write_bytes(settings["journal"].read_bytes()[:-20])
    for _ in range(2):
        sweep(data, beta=[0, 1, 2], **settings)
    assert [spec.beta for spec, *_ in fits[2:]] == [1, 2]

    sweep(MultiViewData(data.views, labels=data.labels[::-1]), beta=0, **settings)
    assert len(fits) == 5


def test_another_file_is_not_taken_for_a_journal(data, quick, tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not the journal"):
        sweep(data, journal=path, **quick)
    assert path.read_text() == "mine"


def test_a_failed_cell_loses_no_other_and_is_tried_again(data, quick, monkeypatch, tmp_path):
    def failing(spec, *arguments, **keywords):
        if spec.alpha == 0:
            raise RuntimeError("out of\nluck")
        return fit_run(spec, *arguments, **keywords)

    settings = {"alpha": [0, 1, 2], "journal": tmp_path / "journal", "jobs": 1, **quick}
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="1 of 3 runs failed"):
        patch.setattr(cells, "fit_run", failing)
        table = sweep(data, **settings)
    assert table["error"][0] == "RuntimeError: out of luck"
    assert table["acc"].notna().tolist() == [False, True, True]
    assert sweep(data, **settings)["acc"].notna().all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gamma": 1}, "gamma"),
        ({"alpha": []}, "alpha"),
        ({"alpha": [1, -1]}, "alpha"),
        ({"k": 500}, "500"),
        ({"seeds": 0}, "seeds"),
        ({"seed": [1, 2], "seeds": 2}, "not both"),
        ({"jobs": 0}, "jobs"),
        ({"alpha": range(200), "beta": range(200)}, "40,000"),
        ({"experiment": "magic"}, "ablation"),
        ({"experiment": "ablation", "k": [2, 3]}, "one value"),
        ({"experiment": "donor-rank"}, "missing rate"),
    ],
)
def test_impossible_sweeps_are_refused(data, settings, message):
    with pytest.raises(InputError, match=message):
        sweep(data, **settings)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_runs_on_any_data(data, quick, name):
    experiment = EXPERIMENTS[name]
    rate = {} if experiment.x == "missing_rate" else {"missing_rate": 0.5}
    table = sweep(data, experiment=name, seeds=1, jobs=1, **rate, **quick)
    model = table[table["method"] == "cpspan"]
    assert len(model) == len(experiment.values) * len(experiment.series)
    assert table["acc"].between(1 / 3, 1).all()
    assert model["calinski_harabasz"].nunique() > len(model) / 2
    assert (table.groupby("missing_rate")["missing_pairs"].nunique() == 1).all()
    assert table["method"].nunique() == (4 if experiment.baselines else 1)


def test_published_figures_belong_to_handwritten_only():
    experiment, base = EXPERIMENTS["missing-rate"], RunSpec(sample="handwritten", k=10)
    assert experiment.published_for(base, "acc")["CPSPAN"] == (0.934, 0.940, 0.936, 0.917)
    for changes in ({"sample": "digits"}, {"sample": None}, {"k": 5}, {"mechanism": "class"}):
        assert not experiment.published_for(base.replace(**changes), "acc")
    ablation = EXPERIMENTS["ablation"]
    assert set(ablation.published_for(base, "acc")) == set(ablation.series)
