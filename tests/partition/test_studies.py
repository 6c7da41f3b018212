import numpy as np
import pytest

from benchmarks.studies import STUDIES, agreement


@pytest.mark.filterwarnings("ignore:View .* missing")
@pytest.mark.parametrize("study", STUDIES)
def test_a_blemish_of_ordinary_study_data_costs_nothing(study):
    blemished, clean, groups = study(np.random.default_rng(7))
    assert agreement(blemished, groups) > max(agreement(clean, groups) - 0.07, 0.5)
