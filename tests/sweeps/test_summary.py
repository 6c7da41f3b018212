import pytest

from mvcore.spec import RunSpec
from mvcore.sweeps import EXPERIMENTS, CellResult, own_experiment
from mvcore.sweeps.summary import estimates, verdict
from mvui.figures.sweeps import clicked_place, experiment_figure


def measure(experiment, value, n_seeds=3, score="acc", stop=None):
    """Points, and results whose standard deviation over three seeds is 0.01."""
    points = experiment.points(RunSpec(), range(n_seeds), [])
    results = {
        p.cell: CellResult({score: value(p) + 0.01 * (p.cell.spec.seed - 1)}) for p in points[:stop]
    }
    return points, results, score


@pytest.mark.parametrize(
    ("step", "n_seeds", "words"),
    [(0.004, 3, "Every difference"), (0.008, 3, "For 1 of"), (0.02, 3, "exceeds"), (0.1, 1, "One")],
)
def test_a_difference_is_weighed_against_the_spread(step, n_seeds, words):
    experiment = own_experiment("alpha", [0, 1, 2])
    said = verdict(experiment, *measure(experiment, lambda point: 0.5 + step * point.x, n_seeds))
    assert "alpha = 2" in said and words in said


def test_a_small_prototype_gap_is_the_best():
    experiment = own_experiment("alpha", [0, 1, 2])
    measured = measure(experiment, lambda point: 0.5 + point.x, score="prototype_gap")
    assert estimates(*measured)[0].written(4) == "0.500 ± 0.010 (3 of 4)"
    assert "Best: 0.500 at alpha = 0" in verdict(experiment, *measured)


def test_series_are_compared_at_each_value():
    experiment = EXPERIMENTS["contrastive"]
    measured = measure(experiment, lambda p: 0.9 - 0.025 * p.x * (p.series == "Contrastive loss"))
    tie, lead = verdict(experiment, *measured).split(". ")
    assert tie.endswith("within the spread over seeds at missing rate 0.1, 0.3")
    assert lead.startswith("“Sample alignment” leads") and lead.endswith("0.5, 0.7.")


def test_a_stopped_sweep_claims_only_what_its_finished_seeds_support():
    def said(name, n_seeds, stop):
        experiment = EXPERIMENTS[name]
        measured = measure(experiment, lambda p: p.x + len(p.series) / 100, n_seeds, stop=stop)
        return verdict(experiment, *measured)

    assert said("alpha-beta", 1, 4) == "Stopped, 4 of 25 runs. Too few to compare."
    assert said("ablation", 3, 2) == "Stopped, 2 of 48 runs. Too few to compare."
    assert "is ahead at missing rate 0.1. One seed" in said("ablation", 3, 6)
    assert "One seed" in said("alpha-beta", 2, 49)


def test_a_heat_map_cell_shows_and_opens_its_own_run():
    experiment = own_experiment("alpha", [0, 1, 2], "beta", [5, 7])
    found = estimates(*measure(experiment, lambda p: p.cell.spec.alpha + p.cell.spec.beta / 10))
    series = list(experiment.series)
    cells = experiment_figure(experiment, series, found[1:], "acc", {}).data[0]
    assert cells.z[0][0] is None and cells.text[1][2] == "<b>2.700 ± 0.010</b>"
    assert clicked_place(experiment, series, {"x": 2, "y": 1, "trace": 0}) == ("7", 2)
