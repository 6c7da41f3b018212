import dataclasses

import numpy as np
import pytest
import torch

from mvcore import MultiViewData
from mvcore.cpspan.embedder import Moment
from mvcore.runs import fit_run
from mvcore.runs.shift import ShiftMeter


@dataclasses.dataclass
class Squeeze:
    """An embedder that draws the one feature toward 0 or 10, whichever is nearer."""

    factor: float

    def inputs(self, data, rows):
        return torch.tensor(np.float32(data.views)[:, rows]), None

    def embed(self, x, _):
        centres = (x / 10).round() * 10
        return (centres + self.factor * (x - centres)).numpy()


def reading(factor, donors=None):
    values = np.array([[-1.0], [1], [3], [9], [11]])
    observed = np.array([[1, 1], [1, 1], [0, 1], [1, 1], [1, 1]])
    full, shown = MultiViewData([values] * 2), MultiViewData([values] * 2, observed=observed)
    moment = Moment(Squeeze(factor), np.float32([[[0], [10]]] * 2), np.arange(5))
    return ShiftMeter(moment, full, shown, donors).read(moment)


def test_tightening_shortens_the_arrows_but_not_the_shift():
    # One of four prototypes is 1 away from the full data's, whose prototypes are 9 apart.
    for factor in (1, 0.1):
        shift, full_prototypes = reading(factor)
        assert shift == pytest.approx(1 / 4 / 9)
        assert full_prototypes[0].ravel() == pytest.approx([factor, 10])


@pytest.mark.parametrize(("donor", "distance"), [(1, 2 / 3), (0, 4 / 3)])
def test_a_good_donor_lessens_the_shift_and_a_bad_one_adds_to_it(donor, distance):
    donors = np.full((5, 2, 1), -1)
    donors[2, 0] = donor
    assert reading(1, donors)[0] == pytest.approx(distance / 4 / 9)


def test_the_shift_is_zero_when_nothing_is_hidden_and_rises_with_the_rate(spec, mixture):
    scores = [fit_run(spec.replace(missing_rate=r), mixture).scores for r in (0, 0.1, 0.7)]
    for name in ("shift_before", "shift_after"):
        none, some, much = (one[name] for one in scores)
        assert 0 == none < some < much / 1.5


def test_the_steps_read_what_the_scores_say(run):
    pretrained = [step for step in run.steps if step.frame.stage == "pretrain"][-1]
    assert pretrained.shift == pytest.approx(run.scores["shift_before"])
    assert run.steps[-1].shift == pytest.approx(run.scores["shift_after"])
