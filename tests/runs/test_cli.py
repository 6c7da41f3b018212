import io
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pandas as pd
import psutil
import pytest
from typer.testing import CliRunner

import mvcore
from mvcore.cli import app, clustering, console
from mvcore.cli.options import as_flags
from mvcore.runs import fit_run, load_run, tables
from mvcore.spec import RunSpec
from mvcore.sweeps import EXPERIMENTS, computing
from mvcore.tables.options import reword

QUICK = "--pretrain-epochs 3 --align-epochs 3"
FIT = f"mrna.csv protein.csv --k 3 {QUICK}"
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(mvcore.__file__).parent.parent)}


@pytest.fixture(autouse=True)
def folder(mixture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ids = pd.Index(mixture.sample_ids, name="sample_id")
    pd.DataFrame(mixture.views[0], ids, mixture.feature_names[0]).to_csv("mrna.csv")
    pd.DataFrame(mixture.views[1], ids, mixture.feature_names[1])[10:].to_csv("protein.csv")
    pd.Series(mixture.labels, ids, name="label").to_csv("labels.csv")


def invoke(line, code=0):
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def read(source):
    return pd.read_csv(source, dtype={"sample_id": str})


def test_cluster_agrees_with_python_and_hides_nothing():
    result = invoke(f"cluster {FIT} --labels labels.csv")
    table = read(io.StringIO(result.stdout))
    spec = RunSpec(k=3, pretrain_epochs=3, align_epochs=3)
    run = fit_run(spec, mvcore.load("mrna.csv", "protein.csv"))
    assert table["cluster"].tolist() == run.model.labels_.tolist()
    assert table.dropna()["sample_id"].tolist() == [f"{i:04}" for i in range(10)]
    assert "90 samples in 3 clusters" in result.stderr and "acc " in result.stderr


def test_cluster_on_a_sample_with_automatic_k_and_a_progress_bar(monkeypatch):
    for module in (console, clustering):
        monkeypatch.setattr(module, "shows_progress", lambda quiet: True)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    result = invoke(f"cluster --sample plane --k auto {QUICK} --out out.csv")
    assert read("out.csv")["cluster"].nunique() == 4
    assert "Clustering" in result.stderr and result.stdout == ""


def test_predict_lines_up_files_and_columns_by_name():
    invoke(f"cluster {FIT} --out out.csv --save run.mvrun --tables all.zip")
    assert load_run("run.mvrun").steps and Path("all.zip").exists()
    fitted = read("out.csv").set_index("sample_id")["cluster"]
    for old, new in (("mrna.csv", "b.csv"), ("protein.csv", "a.csv")):
        table = read(old).set_index("sample_id")
        table.loc["0050":"0040":-1, table.columns[::-1]].to_csv(new)

    both = read(io.StringIO(invoke("predict run.mvrun a.csv b.csv").stdout))
    alone = read(io.StringIO(invoke("predict run.mvrun b.csv").stdout))

    assert len(both) == 11 and both["cluster"].tolist() == fitted[both["sample_id"]].tolist()
    assert set(alone["imputed_views"]) == {"protein"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster", "--sample"),
        ("cluster mrna.csv --sample plane", "either"),
        ("cluster --sample plane --labels labels.csv", "--labels"),
        ("cluster --sample nothing", "handwritten"),
        ("cluster mrna.csv gone.csv", "gone.csv"),
        ("cluster mrna.csv protein.csv --k 500", "500"),
        ("cluster mrna.csv protein.csv --alpha much", "alpha"),
        ("cluster mrna.csv protein.csv --by-position --id-column x", "not both"),
        (f"cluster {FIT} --out no/such/out.csv", "no/such"),
        (f"cluster {FIT} --out .", "folder"),
        (f"cluster {FIT} --out out.png", ".xlsx"),
        (f"cluster {FIT} --out ./mrna.csv", "an input"),
        (f"cluster {FIT} --labels labels.csv --out labels.csv", "an input"),
        ("cluster . --out labels.csv", "an input"),
        (f"cluster {FIT} --orientation rows --orientation columns", "TABLE=VALUE"),
        (f"cluster {FIT} --orientation rna=rows", "'rna'"),
        (f"cluster {FIT} --out x.csv --save x.csv", "another output"),
        ("predict labels.csv mrna.csv", "not a saved run"),
        (f"sweep {FIT} --alpha 0,x", "alpha"),
        (f"sweep {FIT} --experiment ablation --beta 1", "beta"),
    ],
)
def test_a_refusal_is_one_line_and_touches_no_file(line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = invoke(f"{line} --quiet", code=2)
    assert result.stdout == "" and re.fullmatch(r"Error: .+\n", result.stderr)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_advice_names_flags_and_terminal_codes_are_disarmed(capsys):
    console.say("'\x1b[2J': set orientation=\"rows\" or id_column=False.")
    assert capsys.readouterr().err == "'?[2J': set --orientation rows or --by-position.\n"
    advice = reword("fold= picks another, as in views=['X'].", as_flags)
    assert advice == "--fold picks another, as in --view X."


def test_reader_options_reach_the_reader():
    wide = read("mrna.csv").merge(read("protein.csv")).rename(columns={"sample_id": "who"})
    wide.assign(kind=1).to_csv("wide.txt", sep="|", index=False)
    options = "--view 'rna=g*' --view protein=p0..p2 --id-column wide=who --separator '|'"
    summary = invoke(f"cluster wide.txt {options} --label-column kind --k 3 {QUICK}").stderr
    assert "'rna': 80 samples, 5 features" in summary and "80 samples, 3 features" in summary
    assert "IDs in 'who'" in summary and "Labels from 'kind'" in summary


def test_a_fit_is_not_lost_when_its_folder_vanishes(monkeypatch, tmp_path):
    def fit_then_remove(*arguments):
        Path("results").rmdir()
        return fit_run(*arguments)

    Path("results").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(clustering, "fit_run", fit_then_remove)
    result = invoke(f"cluster {FIT} --out results/out.csv", code=1)
    assert len(read(re.search(r"It is in (.+) instead", result.stderr)[1])) == 90


def test_an_interrupted_sweep_resumes_and_equals_the_python_one(monkeypatch):
    line = f"sweep {FIT} --labels labels.csv --missing-rate 0.2,0.5 --beta 0,0.1 --jobs 1 -o s.csv"
    fitted = []

    def counted(spec, *arguments, **keywords):
        fitted.append(spec)
        if len(fitted) == 3:
            raise KeyboardInterrupt
        return fit_run(spec, *arguments, **keywords)

    monkeypatch.setattr(computing, "fit_run", counted)
    invoke(line, code=130)
    assert len(read("s.csv")) == 2
    assert "2 of 4 runs are already" in invoke(line).stderr
    assert len(fitted) == 5

    data = mvcore.load("mrna.csv", "protein.csv", labels="labels.csv")
    settings = {"k": 3, "pretrain_epochs": 3, "align_epochs": 3, "jobs": 1}
    expected = mvcore.sweep(data, missing_rate=[0.2, 0.5], beta=[0, 0.1], **settings)
    expected = read(io.BytesIO(tables.to_csv(expected)))
    assert list(expected)[:6] == ["missing_rate", "alpha", "beta", "seed", "acc", "nmi"]
    pd.testing.assert_frame_equal(*(t.drop(columns="seconds") for t in (read("s.csv"), expected)))


def test_a_failed_cell_fails_the_command_but_keeps_the_table():
    result = invoke(f"sweep mrna.csv protein.csv --k 500,3 {QUICK} --out s.csv", code=1)
    assert "1 of 2 runs failed" in result.stderr
    assert read("s.csv")["error"].isna().tolist() == [False, True]


def test_help_imports_nothing_heavy_and_names_the_experiments():
    command = [sys.executable, "-X", "importtime", "-m", "mvcore", "sweep", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=ENVIRONMENT)
    assert "typer" in result.stderr and not re.search("numpy|pandas|torch|streamlit", result.stderr)
    assert all(name in re.sub(r"\s+", "", result.stdout) for name in EXPERIMENTS)


def test_app_serves_on_loopback_only_from_any_folder():
    Path(".streamlit").mkdir()
    Path(".streamlit/config.toml").write_text('[server]\naddress = "127.0.0.2"\n')
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "mvcore", "app", f"--port={port}", "--no-browser"]
    with psutil.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 90
            while not (open_ports := [c for c in server.net_connections() if c.status == "LISTEN"]):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            assert {tuple(c.laddr) for c in open_ports} <= {("127.0.0.1", port), ("::1", port)}
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert direct.open(f"http://localhost:{port}/_stcore/health").read() == b"ok"
        finally:
            server.kill()
