import dataclasses
import io
import zipfile

import numpy as np
import plotly.io
import pytest
from bs4 import BeautifulSoup

from mvcore import MultiViewData
from mvcore.runs import as_python, tables
from mvui.figures.report import figures_zip, html_report
from mvui.figures.results import features_figure, named_features, run_figures


@pytest.fixture(scope="module")
def report(run):
    return BeautifulSoup(html_report(run, "<u>mine</u>.csv", "load('<u>')"), "html.parser")


def test_the_report_holds_the_runs_own_results(report, run):
    rows = [[cell.text for cell in row.select("td")] for row in report.select("tr")]
    assert ["ACC", f"{run.scores['acc']:.3f}"] in rows
    assert ["Missing rate", "0.5"] in rows
    assert ["2", str((run.model.labels_ == 2).sum())] in [row[:2] for row in rows]
    assert report.pre.text == as_python(run, "load('<u>')")
    drawn = {div["id"] for div in report.select(".plotly-graph-div")}
    assert drawn >= {"space", "stability", "views", "heatmap", "clusters", "confusion"}
    assert report.select_one(".verdict").text == run.assessment.statement


def test_the_report_refers_to_nothing_outside_itself(report):
    assert not report.select("[src], [href], iframe")
    assert "default-src 'none'" in report.select_one("meta[http-equiv]")["content"]


def test_users_text_stays_text_in_the_report(report, run):
    assert not report.select("u, a")
    assert report.title.text == report.h1.text == "Clusters of <u>mine</u>.csv"
    cells = " ".join(cell.text for cell in report.select("td"))
    for words in (*run.samples.view_names, *set(run.samples.labels), "<u>g</u>", "&</script>"):
        assert words in cells


def test_saved_figures_reopen_with_the_runs_values_and_no_markup(run):
    with zipfile.ZipFile(io.BytesIO(figures_zip(run))) as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert 'src="plotly.min.js"' in texts["clusters.html"] and "plotly.min.js" in texts
    figures = {n: plotly.io.from_json(text) for n, text in texts.items() if n.endswith(".json")}
    assert list(figures["readings.json"].data[2].y) == pytest.approx([f.gap for f in run.frames])
    everything = str([figure.to_dict() for figure in figures.values()])
    assert "&lt;u&gt;rna" in everything and "<u>" not in everything


def test_features_keep_their_names_as_text(run):
    table = named_features(run, tables.features(run))
    figure = features_figure(table[table["cluster"] == 0])
    assert set(figure.layout.yaxis.ticktext) == {"&lt;u&gt;g&lt;/u&gt;", "=B2", "7157"}
    assert set(figure.layout.yaxis2.ticktext) == {"#0", "#1", "#2", "#3"}
    assert "<u>" not in str(figure.to_dict())


@pytest.mark.parametrize("labels", [None, [np.nan] * 3, ["a", None, "b"]])
def test_three_samples_with_few_labels_or_none_have_a_report(fit, labels):
    views = [np.array([[0.0, 1], [1, 5], [9, 2]]), np.ones((3, 1))]
    run = fit(MultiViewData(views, labels=labels), k=2, missing_rate=0.0)
    assert "3 samples with 2 views into 2 clusters" in html_report(run)


def test_a_run_without_frames_or_values_leaves_those_parts_out(run):
    bare = dataclasses.replace(run, steps=(), data=None)
    assert set(run_figures(bare)) == {"clusters", "missing_views", "confusion"}
    assert "What sets each cluster apart" not in html_report(bare)
