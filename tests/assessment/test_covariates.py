from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from mvcore import InputError
from mvcore.assessment import relate_covariates
from mvcore.assessment.survival import compare_survival
from mvcore.cli import app

IDS = pd.Index([f"p{i}" for i in range(60)], name="patient")
CLUSTERS = np.arange(60) % 3


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    columns = {
        "age": rng.normal(size=60) + 2 * CLUSTERS,
        "stage": np.array(["I", "II", "<u>III</u>"])[CLUSTERS],
        "weight": np.arange(60) // 3,
        "rare": np.arange(60) == 59,
        "site": "liver",
        "note": [f"seen by {i}" for i in range(60)],
        "days": rng.exponential(size=60) * 10.0**CLUSTERS,
        "status": np.where(rng.random(60) < 0.8, "1:DECEASED", "0:LIVING"),
    }
    return pd.DataFrame(columns, IDS)


def test_columns_are_joined_by_id_tested_by_kind_and_corrected(table):
    some = table[5:].sample(frac=1, random_state=0)
    found = relate_covariates(some, IDS, CLUSTERS, "days", "status").associations
    found = found.set_index("covariate")
    assert set(found.index[found["q"] < 0.05]) == {"age", "stage", "days"}
    assert set(found.index[found["q"].isna()]) == {"site", "note"}
    assert found["strength"]["stage"] == pytest.approx(1) and (found["samples"] == 55).all()
    groups = [group for _, group in table["age"][5:].groupby(CLUSTERS[5:])]
    assert found["p"]["age"] == pytest.approx(stats.kruskal(*groups).pvalue)


def test_a_rare_category_gets_an_exact_p_value(table):
    clusters = (np.arange(60) > 57).astype(int)
    found = relate_covariates(table[["rare", "age"]], IDS, clusters).associations
    # The one case falls in the cluster of two with a chance of 1 in 30. Chi-square says 6e-8.
    assert found["p"][0] == pytest.approx(1 / 30, abs=0.005)
    assert found["q"][0] == 2 * found["p"][0]


def test_survival_matches_the_published_figures_of_the_6_mp_trial():
    """Freireich et al. (1963), the worked example of most textbooks. Negative is censored."""
    treated = [
        6,
        6,
        6,
        -6,
        7,
        -9,
        10,
        -10,
        -11,
        13,
        16,
        -17,
        -19,
        -20,
        22,
        23,
        -25,
        -32,
        -32,
        -34,
        -35,
    ]
    placebo = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]
    weeks = pd.Series(treated + placebo, name="weeks")
    survival = compare_survival(weeks.abs(), weeks > 0, np.repeat([0, 1], 21))
    assert survival.chi_square == pytest.approx(16.79, abs=0.005)
    assert survival.p == pytest.approx(4.17e-5, rel=0.01)
    steps = survival.curves.query("cluster == 0 and events > 0")
    assert steps["survival"].round(3).tolist() == [0.857, 0.807, 0.753, 0.69, 0.627, 0.538, 0.448]
    assert steps["at_risk"].tolist() == [21, 17, 15, 12, 11, 7, 6]
    assert survival.clusters["median"].tolist() == [23, 8]


def test_three_groups_match_the_published_figure_for_bone_marrow_transplants():
    """The 137 patients of Klein and Moeschberger, which statsmodels ships."""
    bmt = pd.read_csv(files("statsmodels") / "duration/tests/results/bmt.csv")
    survival = compare_survival(bmt["T"], bmt["Status"], pd.factorize(bmt["Group"])[0])
    assert (round(survival.chi_square, 2), survival.degrees_of_freedom) == (13.8, 2)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda t: t.rename(index="x{}".format), "ID"),
        (lambda t: t.assign(days=t["days"].mask(t.index == "p7", -1)), "negative times, for 'p7'"),
        (lambda t: t.assign(days=t["stage"]), "must be numbers"),
        (lambda t: t.assign(status=1 + CLUSTERS % 2), "not '2'"),
        (lambda t: t.assign(status=0), "No sample has both"),
        (lambda t: t[CLUSTERS == 0], "one group"),
        (lambda t: t.assign(days=t["days"].where(CLUSTERS == 0)), "one group"),
        (lambda t: t.drop(columns="days"), "no column 'days'"),
    ],
)
def test_bad_covariates_are_refused_with_their_cause(table, spoil, words):
    with pytest.raises(InputError, match=words):
        relate_covariates(spoil(table), IDS, CLUSTERS, "days", "status")


def test_the_command_reports_on_covariates_and_keeps_the_run_if_they_are_bad(
    table, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for name in "ab":
        values = 5 * rng.normal(size=(3, 6))[CLUSTERS] + rng.normal(size=(60, 6))
        pd.DataFrame(values, IDS).add_prefix(name).to_csv(f"{name}.csv")
    table.to_csv("good.csv")
    table.assign(days=-1).to_csv("bad.csv")
    command = "cluster a.csv b.csv --k 3 --align-epochs 1 --time days --event status --covariates"

    good = CliRunner().invoke(app, f"{command} good.csv --report report.html")
    assert good.exit_code == 0, good.output
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for words in ("The data has clusters", "3 of 5 covariates", "Survival differs"):
        assert words in good.stderr and words in report
    assert (
        "<u>III" not in report and "\\u003cu\\u003eIII" not in report and 'id="survival"' in report
    )

    bad = CliRunner().invoke(app, f"{command} bad.csv")
    assert bad.exit_code == 2 and "negative times" in bad.stderr
    assert bad.stdout == good.stdout and len(bad.stdout.splitlines()) == 61
