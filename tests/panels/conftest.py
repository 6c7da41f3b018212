import numpy as np
import pytest

from mvcore import MultiViewData
from mvcore.data.catalogue import make_mixture
from mvcore.runs import iter_run
from mvcore.spec import RunSpec

QUICK = RunSpec(missing_rate=0.5, k=3, pretrain_epochs=1, align_epochs=2)


@pytest.fixture(scope="session")
def fit():
    def fit(data=None, **settings):
        *_, run = iter_run(QUICK.replace(**settings), data)
        return run

    return fit


@pytest.fixture(scope="session")
def marked_up():
    """Data in which every name would do something if it were not kept as text."""
    data = make_mixture(60, 3, (3, 4), separation=9, random_state=0)
    classes = np.array(["=1+1", "<u>tag</u>", "[link](x) **bold**"], dtype=object)
    return MultiViewData(
        data.views,
        labels=classes[data.labels],
        sample_ids=[f"=A{i}&</script><u>{i}</u>" for i in range(60)],
        view_names=["<u>rna</u>", "@SUM(A1) `x`"],
        feature_names=[["<u>g</u>", "=B2", "7157"], None],
    )


@pytest.fixture(scope="session")
def run(fit, marked_up):
    return fit(marked_up)
