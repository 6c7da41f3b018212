import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from typer.testing import CliRunner

import mvcore
from mvcore import MultiViewData, hide_views, sweep
from mvcore.cli import app
from mvcore.numerics.scores import label_scores
from mvcore.sweeps.methods import Method

MINE = """
class Mine:
    def fit_predict(self, views):
        from helper_of_mine import COLUMN
        return views[0][:, COLUMN] > {}
"""


def pipeline(**settings):
    return make_pipeline(FunctionTransformer(np.hstack), SimpleImputer(), KMeans(**settings))


class Spoiler:
    def fit_predict(self, views):
        views[0][:] = 0
        return [0, 1]


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a user's modules, and imports them as a new session would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in ("of_mine", "helper_of_mine"):
            sys.modules.pop(name, None)

    def written(threshold=0, column=0):
        (tmp_path / "of_mine.py").write_text(MINE.format(threshold))
        (tmp_path / "helper_of_mine.py").write_text(f"COLUMN = {column}")
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("of_mine").Mine()

    yield written
    forget()


def test_a_method_gets_the_same_masks_and_a_failing_one_costs_only_its_rows(data, quick):
    mine = pipeline()
    methods = {"spoiler": Spoiler(), "mine": mine}
    with pytest.warns(UserWarning, match="2 of 6 runs failed.*spoiler.*each of the 90 samples"):
        table = sweep(data, methods=methods, missing_rate=0.5, seeds=2, **quick)
    assert table["error"].notna().tolist() == (table["method"] == "spoiler").tolist()
    assert mine[-1].n_clusters == 8 and data.views[0].any()
    for row in table[table["method"] == "mine"].itertuples():
        views = hide_views(data, 0.5, random_state=row.seed).views
        clusters = pipeline(n_clusters=3, random_state=row.seed).fit_predict(views)
        assert row.nmi == label_scores(data.labels, clusters)["nmi"] and row.silhouette > 0


def test_a_sparse_view_arrives_with_rows_of_nan():
    class Gaps:
        def fit_predict(self, views):
            return np.isnan(views[0]).all(axis=1)

    views, observed = [sparse.eye_array(3), np.eye(3)], [[1, 1], [0, 1], [1, 1]]
    clusters = Method.of("gaps", Gaps).fit_predict(MultiViewData(views, observed=observed), 2, 0)
    assert clusters.tolist() == [0, 1, 0]


def test_the_version_follows_parameters_code_helpers_and_memory(write):
    def version(estimator):
        return Method.of("mine", estimator).version

    assert version(pipeline()) == version(pipeline()) != version(pipeline(n_init=2))
    old = write()
    first = version(old)
    assert version(write()) == first
    assert first != version(write(column=1)) != version(write(threshold=1)) != first
    assert version(old) != version(write(threshold=1)), "edited on disk, but not loaded again"


def test_a_method_in_a_script_has_one_version_in_every_process():
    script = MINE.format("len({'a', 'b'} & {'a'})")
    script += "from mvcore.sweeps.methods import Method; print(Method.of('', Mine()).version)"
    root = Path(mvcore.__file__).parents[1]
    versions = {subprocess.check_output([sys.executable, "-c", script], cwd=root) for _ in "12"}
    assert len(versions) == 1


def test_the_command_imports_a_method_and_reruns_it_once_changed(data, write, tmp_path):
    def run():
        line = f"sweep --data {tmp_path}/a.npz --data {tmp_path}/b.npz --k classes --align-epochs 1"
        line += f" --method of_mine:Mine -o {tmp_path}/out.csv --table {tmp_path}/table.md"
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == 0, result.output
        return result.stderr

    for name, some in (("a", data), ("b", data[:60])):
        np.savez(tmp_path / name, view_0=some.views[0], view_1=some.views[1], labels=some.labels)
    write()
    run()
    assert "4 of 4 runs are already" in run()
    write(column=1)
    assert "2 of 4 runs are already" in run()
    row = pd.read_csv(tmp_path / "out.csv").query("method == 'Mine'").iloc[0]
    assert row["acc"] == pytest.approx(label_scores(data.labels, data.views[0][:, 1] > 0)["acc"])
    assert "| Method | a | b |" in (tmp_path / "table.md").read_text()


def test_a_package_that_the_path_reaches_twice_keeps_its_version(tmp_path, monkeypatch):
    (tmp_path / "no_init").mkdir()
    (tmp_path / "no_init" / "mine.py").write_text(MINE.format(0))
    monkeypatch.syspath_prepend(tmp_path)
    estimator = importlib.import_module("no_init.mine").Mine()
    once = Method.of("mine", estimator)
    monkeypatch.syspath_prepend(tmp_path)
    assert Method.of("mine", estimator).packages == once.packages != {}
