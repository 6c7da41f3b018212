import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import mvcore
from benchmarks.browser import find_chromium
from mvcore.data.catalogue import APP_DIR, make_mixture
from mvcore.runs import fit_run
from mvcore.spec import RunSpec
from mvcore.sweeps import Cell, CellResult, as_table
from mvui import plot

CHARTS = {
    name: function
    for name, function in inspect.getmembers(plot, inspect.isfunction)
    if function.__module__ == plot.__name__
    and not name.startswith("_")
    and name not in ("save", "lesson")
}


def table_of(cells):
    score = {
        None: lambda s: s.missing_rate + (s.alpha or 0) + (s.beta or 0) / 10,
        "mine": lambda _: 7,
    }
    results = {cell: CellResult({"acc": score[cell.rival](cell.spec)}) for cell in cells}
    return as_table(cells, results)


@pytest.fixture(scope="module")
def given():
    """A value for each parameter's name."""
    full = make_mixture(60, 3, (5, 4), separation=9, random_state=0)
    run = fit_run(RunSpec(k=3, missing_rate=0.3, pretrain_epochs=1, align_epochs=1), full)
    clinic = pd.DataFrame(
        {"days": np.arange(60) + 1, "died": 1, "age": full.labels}, full.sample_ids
    )
    return {
        **dict.fromkeys(("data", "full"), full),
        **dict.fromkeys(("run", "first", "second"), run),
        "shown": run.data,
        "k": 3,
        "name": "age",
        "table": table_of([Cell(RunSpec(k=3))]),
        "fitted": mvcore.BanditClustering(2, 4, random_state=0).fit(full),
        "assessment": mvcore.assess(run.model, run.data, clinic, time="days", event="died"),
    }


@pytest.mark.parametrize("name", CHARTS)
def test_every_chart_draws_and_is_documented(name, given):
    parameters = inspect.signature(CHARTS[name]).parameters.values()
    needed = [p.name for p in parameters if p.default is p.empty or p.name == "data"]
    figure = CHARTS[name](**{key: given[key] for key in needed})
    drawn = [getattr(trace, axis, None) for trace in figure.data for axis in "xyz"]
    assert any(values is not None and len(values) for values in drawn)
    assert f"`{name}(" in (APP_DIR / "docs" / "plots.md").read_text("utf-8")


def test_a_run_without_frames_is_not_drawn_from_other_data(given):
    with pytest.raises(mvcore.InputError, match="give the full data"):
        plot.readings(given["run"])
    with pytest.raises(mvcore.InputError, match="not the data"):
        plot.readings(given["run"], given["full"][:50])


def test_a_sweep_is_drawn_in_the_shape_of_what_varies():
    base = RunSpec(k=3, beta=0)
    grid = table_of([Cell(base.replace(alpha=a, beta=b)) for a in (0, 1) for b in (1, 2, 3)])
    np.testing.assert_allclose(plot.sweep(grid).data[0].z, [[0.1, 1.1], [0.2, 1.2], [0.3, 1.3]])

    rates = [base.replace(missing_rate=rate) for rate in (0.25, 0.5)]
    cells = [Cell(spec.replace(alpha=alpha)) for spec in rates for alpha in (0, 1)]
    table = table_of([*cells, *(Cell(spec, "mine") for spec in rates)])
    assert {trace.name: trace.y for trace in plot.sweep(table).data} == {
        "CPSPAN (alpha 0)": (0.25, 0.5),
        "CPSPAN (alpha 1)": (1.25, 1.5),
        "mine": (7, 7),
    }
    by_alpha = {trace.name: trace.y for trace in plot.sweep(table, x="alpha").data}
    assert by_alpha["CPSPAN, missing rate 0.5"] == (0.5, 1.5) and len(by_alpha) == 4


def test_a_lesson_gives_its_figures():
    assert "by value" in plot.lesson("shift", 0.8)[1].layout.title.text
    with pytest.raises(mvcore.InputError, match=r"0\.9, not 7"):
        plot.lesson("shift", 7)


def test_streamlit_is_not_imported():
    script = "import sys; from mvui import plot; sys.exit('streamlit' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=APP_DIR)


def test_a_figure_is_saved_as_a_file(tmp_path, monkeypatch):
    pytest.importorskip("kaleido")
    monkeypatch.setenv("BROWSER_PATH", find_chromium() or pytest.skip("No Chromium"))
    figure = go.Figure(go.Bar(y=[1]), {"title": "Saved words"})
    plot.save(figure, tmp_path / "figure.svg")
    assert "Saved words" in (tmp_path / "figure.svg").read_text()
    with pytest.raises(mvcore.InputError, match="pdf"):
        plot.save(figure, tmp_path / "figure.doc")
