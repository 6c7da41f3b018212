import pytest

from mvcore.spec import RunSpec
from mvcore.sweeps import EXPERIMENTS, Outcome, own_experiment
from mvcore.sweeps.summary import estimates, verdict
from mvui.figures.sweeps import clicked_place, experiment_figure


def measure(experiment, value, n_seeds=3, score="acc"):
    """Estimates whose standard deviation over three seeds is 0.01."""
    points = experiment.points(RunSpec(), range(n_seeds), False)
    outcomes = {p.cell: Outcome({score: value(p) + 0.01 * (p.cell.spec.seed - 1)}) for p in points}
    return estimates(points, outcomes, score)


@pytest.mark.parametrize(
    ("step", "n_seeds", "words"),
    [(0.004, 3, "Every difference"), (0.008, 3, "For 1 of"), (0.02, 3, "exceeds"), (0.1, 1, "One")],
)
def test_a_difference_is_weighed_against_the_spread(step, n_seeds, words):
    experiment = own_experiment("alpha", [0, 1, 2])
    found = measure(experiment, lambda point: 0.5 + step * point.x, n_seeds)
    assert "alpha = 2" in verdict(experiment, found, "acc")
    assert words in verdict(experiment, found, "acc")


def test_a_small_prototype_gap_is_the_best():
    experiment = own_experiment("alpha", [0, 1, 2])
    found = measure(experiment, lambda point: 0.5 + point.x, score="prototype_gap")
    assert (found[0].mean, found[0].spread) == pytest.approx((0.5, 0.01))
    assert "Best: 0.500 at alpha = 0" in verdict(experiment, found, "prototype_gap")


def test_series_are_compared_at_each_value():
    experiment = EXPERIMENTS["contrastive"]
    found = measure(experiment, lambda p: 0.9 - 0.025 * p.x * (p.series == "Contrastive loss"))
    tie, lead = verdict(experiment, found, "acc").split(". ")
    assert tie.endswith("within the spread over seeds at missing rate 0.1, 0.3")
    assert lead.startswith("“Sample alignment” leads") and lead.endswith("0.5, 0.7.")


def test_a_heat_map_cell_shows_and_opens_its_own_run():
    experiment = own_experiment("alpha", [0, 1, 2], "beta", [5, 7])
    found = measure(experiment, lambda p: p.cell.spec.alpha + p.cell.spec.beta / 10)
    series = list(experiment.series)
    cells = experiment_figure(experiment, series, found[1:], "acc", {}).data[0]
    assert cells.z[0][0] is None and cells.text[1][2] == "<b>2.700 ± 0.010</b>"
    assert clicked_place(experiment, series, {"x": 2, "y": 1, "trace": 0}) == ("7", 2)
