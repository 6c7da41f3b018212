import numpy as np
import pytest

from mvcore import MultiViewData
from mvcore.data.catalogue import make_mixture
from mvcore.runs import iter_run
from mvcore.spec import RunSpec


@pytest.fixture(scope="session")
def mixture():
    data = make_mixture(90, 3, (5, 4, 6), separation=9, random_state=0)
    return MultiViewData(
        data.views,
        labels=np.array(["north", "south", "west"], dtype=object)[data.labels],
        sample_ids=[f"{i:04}" for i in range(90)],
        view_names=["mrna", "protein", "lipid"],
        feature_names=[[f"g{j}" for j in range(5)], [f"p{j}" for j in range(4)], None],
    )


@pytest.fixture(scope="session")
def spec():
    return RunSpec(missing_rate=0.4, k=3, seed=1, pretrain_epochs=4, align_epochs=4)


@pytest.fixture(scope="session")
def run(spec, mixture):
    *_, finished = iter_run(spec, mixture)
    return finished
