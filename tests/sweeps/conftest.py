import pytest

from mvcore.data.catalogue import make_mixture


@pytest.fixture(scope="session")
def data():
    return make_mixture(90, 3, (5, 4, 6), separation=3, random_state=0)


@pytest.fixture(scope="session")
def quick():
    return {"k": 3, "pretrain_epochs": 2, "align_epochs": 2}
