"""When the bandit finds no k that stands out, every route says so."""

import io
import warnings

import numpy as np
import pytest
from typer.testing import CliRunner

from mvcore.cli import app
from mvcore.runs import fit_run, iter_run, load_run, save_run
from mvcore.spec import RunSpec
from mvcore.sweeps import sweep
from mvui.figures.report import html_report

NOISE = list(np.random.default_rng(0).normal(size=(2, 120, 10)))
QUICK = {"pretrain_epochs": 1, "align_epochs": 1}
VERDICT = "No k stands out"


def test_a_fit_warns_also_when_k_comes_from_a_checkpoint():
    checkpoints = {}
    for _ in range(2):
        with pytest.warns(UserWarning, match=VERDICT):
            run = fit_run(RunSpec(**QUICK), NOISE, checkpoints=checkpoints)
        assert f"k = {run.k} is merely the best" in run.k_doubt


def test_a_watched_run_warns_and_keeps_the_verdict_when_saved_or_reported():
    with pytest.warns(UserWarning, match=VERDICT):
        *_, run = iter_run(RunSpec(**QUICK), NOISE)
    save_run(run, file := io.BytesIO())
    assert load_run(file).k_doubt.startswith(VERDICT)
    assert VERDICT in html_report(run)


def test_a_clear_or_a_given_k_raises_no_doubt(mixture):
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert fit_run(RunSpec(**QUICK), mixture).k_doubt == ""
        assert fit_run(RunSpec(k=3, **QUICK), NOISE).k_doubt == ""


def test_a_sweep_marks_its_rows_and_warns_once():
    with pytest.warns(UserWarning, match=f"{VERDICT} in 2 of 4 runs") as caught:
        table = sweep(NOISE, k=[None, 3], beta=[0, 1], jobs=1, **QUICK)
    assert sum(VERDICT in str(warning.message) for warning in caught) == 1
    assert table["k_stands_out"].fillna(-1).tolist() == [0, 0, -1, -1]


@pytest.mark.parametrize("command", ["cluster", "sweep"])
def test_a_command_warns_in_one_line_even_when_quiet(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("noise.npz", view_0=NOISE[0], view_1=NOISE[1])
    line = f"{command} noise.npz --k auto --pretrain-epochs 1 --align-epochs 1 --quiet"
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 0 and VERDICT not in result.stdout
    [message] = result.stderr.splitlines()
    assert message.startswith(f"Warning: {VERDICT}")
