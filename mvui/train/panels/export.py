"""Take a run's results away, and bring a saved run back. A file is built when it is clicked."""

import functools
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import streamlit as st

from mvcore.errors import InputError
from mvcore.runs import Run, as_python, load_run, save_run, tables
from mvui.figures.report import figures_zip, html_report
from mvui.figures.results import MOST_VIEWS, features_figure, named_features
from mvui.shell import state, text
from mvui.shell.charts import chart
from mvui.train.evidence import NO_VALUES, covariates
from mvui.train.evidence.parts import download

_TABLES = {
    "clusters": ("Clusters", "Each sample's ID, cluster, confidence and imputed views."),
    "embedding": ("Embedding", "Each sample's embedding in every view, imputed where missing."),
    "prototypes": ("Prototypes", "Each view's prototype of each cluster."),
    "mask": ("Mask", "Which views of each sample the model saw."),
    "features": ("Features", "Every feature, by how far it sets each cluster apart."),
}


def show(run: Run) -> None:
    upload = _upload_of(run)
    title = upload.name if upload else None
    source = st.session_state.get("upload_call") if upload else None
    study, script = covariates.study_of(run), as_python(run, source)
    with st.container(horizontal=True):
        download(
            "Report",
            "report.html",
            lambda: html_report(run, title, source, study.relate(run)[0]).encode(errors="replace"),
            "The verdict, its evidence, scores and figures in one HTML file that works offline.",
        )
        download(
            "Figures",
            "figures.zip",
            lambda: figures_zip(run),
            "Each figure as a page that saves SVG, and as plotly JSON.",
        )
        download(
            "Save the run",
            "run.mvrun",
            lambda: _saved(run),
            "Reopen it here for replay, or in Python to predict. It holds no feature values.",
        )
        download("Script", "run.py", lambda: script.encode(errors="replace"), "As shown below.")
    st.markdown("**Tables**, as CSV")
    with st.container(horizontal=True):
        for name in tables.available(run):
            label, about = _TABLES[name]
            download(label, f"{name}.csv", functools.partial(_csv, run, name), about)
        download("All tables", "tables.zip", lambda: tables.to_zip(run), "In one zip.")
    st.markdown("**Copy as Python**: this script repeats the run.")
    st.code(script, language="python", wrap_lines=True)


def features(run: Run) -> None:
    """The features that set a chosen cluster apart."""
    if run.data is None:
        text.note(NO_VALUES)
        return
    table, sizes = _features(run), np.bincount(run.model.labels_, minlength=run.k)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        cluster = st.selectbox(
            "Cluster",
            range(run.k),
            format_func=lambda number: f"Cluster {number}: {sizes[number]:,} samples",
            label_visibility="collapsed",
            width=230,
        )
        some = f" The first {MOST_VIEWS} views." * (run.data.n_views > MOST_VIEWS)
        st.caption(
            f"This cluster's mean minus the mean of the rest, in standard deviations.{some}",
            width="stretch",
        )
        download("All clusters", "features.csv", functools.partial(_csv, run, "features"), None)
    rows = table[table["cluster"] == cluster]
    if rows.empty:
        text.note("No feature was observed both inside and outside this cluster.")
    else:
        figure = features_figure(named_features(run, rows))
        chart(figure, key="features", height=figure.layout.height)


def reopen() -> None:
    """A popover that takes a saved run and shows it."""
    # A new key empties the box, so that a run is opened once and its bytes are let go.
    attempt = st.session_state.get("runs_opened", 0)
    with st.popover("Open a saved run", icon=":material/folder_open:", key=f"reopen_{attempt}"):
        file = st.file_uploader("A .mvrun file", key=f"saved_run_{attempt}")
        if file is None:
            return
        try:
            run = _opened(file)
        except InputError as error:
            text.error(str(error))
            return
    st.session_state["runs_opened"] = attempt + 1
    state.open_run(run)


def _opened(file: io.BytesIO) -> Run:
    run = load_run(file)
    if not run.steps:
        raise InputError("This run was saved without frames, so there is nothing to replay.")
    if run.data is None and (upload := _upload_of(run)):
        # Other values under the same names: the run still replays without them.
        with suppress(InputError):
            return load_run(file, upload.data)
    return run


def _upload_of(run: Run) -> state.OwnData | None:
    """The visitor's upload, if it has the views and samples of this run."""
    upload, samples = state.upload(), run.samples
    if upload is None or run.spec.sample or upload.data.view_names != samples.view_names:
        return None
    return upload if np.array_equal(upload.data.sample_ids, samples.sample_ids) else None


def _features(run: Run) -> pd.DataFrame:
    of, table = st.session_state.get("features_table", (None, None))
    if of is not run:
        table = tables.features(run, most=10)
        st.session_state["features_table"] = (run, table)
    return table


def _csv(run: Run, name: str) -> bytes:
    return tables.to_csv(tables.TABLES[name](run))


def _saved(run: Run) -> bytes:
    buffer = io.BytesIO()
    save_run(run, buffer)
    return buffer.getvalue()
