import numpy as np
import pandas as pd
import pytest

from mvcore import BanditClustering, InputError, MultiViewData, hide_views, load_sample, sweep
from mvcore.runs import fit_run, values_in_use
from mvcore.spec import RunSpec
from mvcore.sweeps import EXPERIMENTS, computing
from mvcore.sweeps.datasets import Dataset
from mvcore.sweeps.values import parse_values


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

    monkeypatch.setattr(computing, "fit_run", watched)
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
        assert {name: row[name] for name in alone if name in row}.items() <= alone.items()
        assert row["shift_before"] == alone["shift_before"] > 0


def test_k_is_searched_once_a_mask(data, quick, monkeypatch):
    searches, search = [], BanditClustering.fit
    monkeypatch.setattr(BanditClustering, "fit", lambda *both: searches.append(1) or search(*both))
    table = sweep(data, **quick | {"k": None}, latent_dim=[4, 8], baselines=True, jobs=1)
    assert len(table) == 6 and table["k"].nunique() == len(searches) == 1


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
        patch.setattr(computing, "fit_run", failing)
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
        ({"baselines": {"mine": object()}}, "methods="),
        ({"methods": {"mine": object()}}, "fit_predict"),
        ({"methods": {"cpspan": BanditClustering()}}, "built-in"),
        ({"methods": [BanditClustering()]}, "their names"),
        ({"masks": [np.ones((90, 2))]}, "90 samples x 3 views"),
        ({"masks": [np.zeros((90, 3))]}, "no view"),
        ({"k": {"other": 3}}, "other"),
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
    table = sweep(data, experiment=name, seeds=1, jobs=1, **rate, **quick | {"align_epochs": 7})
    model = table[table["method"] == "cpspan"]
    assert len(model) == len(experiment.values) * len(experiment.series)
    assert table["acc"].between(1 / 3, 1).all()
    assert len(model[["prototype_gap", "shift_after"]].drop_duplicates()) > len(model) / 2
    assert set(model["recipe"]) == {"plain"}
    assert (table.groupby("missing_rate")["missing_pairs"].nunique() == 1).all()
    assert table["method"].nunique() == (5 if experiment.baselines else 1)


def test_printed_figures_belong_to_the_papers_problem_only(data):
    experiment, base = EXPERIMENTS["missing-rate"], RunSpec(k=10)
    digits = Dataset(load_sample("handwritten"))
    assert experiment.printed_for(digits, base, "acc")["CPSPAN"] == (0.934, 0.940, 0.936, 0.917)
    for changes in ({"k": 5}, {"mechanism": "class"}):
        assert not experiment.printed_for(digits, base.replace(**changes), "acc")
    for other in (data, hide_views(digits.full, 0.1)):
        assert not experiment.printed_for(Dataset(other), RunSpec(), "acc")
    ablation = EXPERIMENTS["ablation"]
    assert set(ablation.printed_for(digits, base, "acc")) == set(ablation.series)


def test_every_row_ran_at_the_rate_that_it_states(data, quick):
    half = hide_views(data, 0.5, random_state=0)
    with pytest.warns(UserWarning, match="0.1, 0.3 cannot be reached: 50% of the samples"):
        table = sweep(half, missing_rate=[0, 0.1, 0.3, 0.5, 0.7], **quick)
    assert table["missing_rate"].tolist() == table["incomplete_samples"].tolist() == [0.5, 0.7]
    with pytest.raises(InputError, match="cannot be reached"):
        sweep(half, missing_rate=[0.1, 0.3], **quick)


def test_one_sweep_covers_data_sets_and_folds(data, quick):
    masks = [hide_views(data, rate, random_state=0).observed for rate in (0.2, 0.6)]
    pair = data[data.labels < 2]
    table = sweep({"all": data, "pair": pair}, masks={"all": masks}, **quick | {"k": "classes"})
    assert table["data"].tolist() == ["all", "all", "pair"] and table["k"].tolist() == [3, 3, 2]
    assert table["fold"].fillna(-1).tolist() == [0, 1, -1]
    assert table["incomplete_samples"].tolist() == [0.2, 0.6, 0]
    alone = fit_run(RunSpec(**quick), MultiViewData(data.views, observed=masks[1]))
    assert table["prototype_gap"][1] == alone.scores["prototype_gap"]


def test_decimal_commas_are_not_taken_for_separators():
    for text in ("0,1 0,5", "0,1;0,5", "0,1, 0,5", "0,1,0,5", "0,05"):
        with pytest.raises(InputError, match="decimal marks"):
            parse_values("beta", text)
    for text in ("0,1,5", "0, 1, 5", "0 1 5", "0;1;5", "0,1.0, 5"):
        assert parse_values("beta", text) == [0, 1, 5]
