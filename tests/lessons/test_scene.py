import pytest

from mvcore.data.catalogue import SHIFT_SCENE
from mvcore.runs import fit_run
from mvcore.spec import RunSpec


@pytest.mark.parametrize("seed", [0, 7])
def test_the_shift_costs_accuracy_and_alignment_wins_it_back(seed):
    scene, shared = RunSpec(**SHIFT_SCENE, seed=seed), {}
    unaligned = scene.replace(alpha=0, beta=0)
    full, at_random, shifted, aligned = (
        fit_run(spec, checkpoints=shared).scores
        for spec in (
            unaligned.replace(missing_rate=0),
            unaligned.replace(mechanism="random"),
            unaligned,
            scene,
        )
    )
    assert min(full["acc"], aligned["acc"]) > 0.93 and shifted["acc"] < 0.8
    # As many samples lose views at random, with less shift and at little cost.
    assert at_random["acc"] > 0.85
    assert shifted["shift_before"] > 1.5 * at_random["shift_before"] > 0 == full["shift_before"]
