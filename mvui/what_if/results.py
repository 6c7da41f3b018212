"""An experiment's picture as it fills in, what it shows, and where to go from it."""

from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from mvcore.runs import tables
from mvcore.runs.fitting import has_labels
from mvcore.spec import RunSpec, spell
from mvcore.sweeps import as_table, summary
from mvcore.sweeps.cells import LABEL_SCORES, MODEL
from mvcore.sweeps.request import describe_doubts, describe_failures
from mvui.figures.sweeps import SCORE_TITLES, clicked_place, experiment_figure, numbers_table
from mvui.shell import jobs, state, text
from mvui.shell.charts import chart
from mvui.what_if.inquiry import JOB, Inquiry, begin, extend

_OUTDATED = "These results are for the settings under the chart, not those now in the sidebar."


def show(inquiry: Inquiry) -> None:
    experiment = inquiry.experiment
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{experiment.question or experiment.title}**", width="stretch")
        score = _score_picker(inquiry)
    job = jobs.get(JOB)
    if job is not None and job.about is inquiry:
        jobs.watch(job, lambda: _draw(inquiry, score, job))
    else:
        _draw(inquiry, score, None)


def _score_picker(inquiry: Inquiry) -> str:
    labelled = has_labels(inquiry.data.labels)
    return st.selectbox(
        "Score",
        [score for score in SCORE_TITLES if labelled or score not in LABEL_SCORES],
        format_func=SCORE_TITLES.__getitem__,
        key=f"what_if_score_{labelled}",
        persist_state="session",
        label_visibility="collapsed",
        width=170,
    )


def _draw(inquiry: Inquiry, score: str, job: jobs.Job | None) -> None:
    experiment, outcomes = inquiry.experiment, inquiry.outcomes
    found = summary.estimates(inquiry.points, outcomes, score)
    published = experiment.published_for(inquiry.base, score)
    figure = experiment_figure(experiment, inquiry.series, found, score, published)
    click = chart(figure, key="what_if", height=420, clicks=True)
    st.caption(_provenance(inquiry))
    running = job is not None and job.active
    with st.container():
        if click:
            _open(inquiry, click)
        if job is not None:
            jobs.status(job, _progress(inquiry), len(outcomes) / len(inquiry.cells))
        if not running:
            st.markdown(summary.verdict(experiment, found, score))
        for problem in filter(None, (describe_failures(outcomes), describe_doubts(outcomes))):
            text.warning(problem)
        if not running:
            _next_steps(inquiry)
        elif inquiry.is_outdated():
            text.note(_OUTDATED)
    if found and not running and experiment.y is None:
        st.table(pd.DataFrame(numbers_table(experiment, found, published)).fillna(""))


def _provenance(inquiry: Inquiry) -> str:
    """The data and the fixed settings that produced the picture."""
    base, experiment = inquiry.base, inquiry.experiment
    fixed = {"k": base.k, **base.changes_from(RunSpec())}
    settings = [
        f"{name.replace('_', ' ')} = {spell(value)}"
        for name, value in fixed.items()
        if name not in {"sample", "seed", *experiment.varied}
    ]
    seeds, run = f"seed {base.seed}", "that run"
    if experiment.seeds > 1:
        seeds = f"mean ± s.d. of seeds {base.seed} to {base.seed + experiment.seeds - 1}"
        run = "its first seed"
    title = inquiry.title if base.sample else text.code(inquiry.title)
    target = "cell" if experiment.y else "point"
    return f"{', '.join([title, *settings, seeds])}. **Click a {target}** to watch {run} train."


def _progress(inquiry: Inquiry) -> str:
    count = f"{len(inquiry.outcomes)} of {len(inquiry.cells)} runs"
    if (left := inquiry.seconds_left) is None:
        return count
    return f"{count}, about {f'{left / 60:.0f} min' if left > 100 else f'{left:.0f} s'} left"


def _open(inquiry: Inquiry, click: dict[str, Any]) -> None:
    place = clicked_place(inquiry.experiment, inquiry.series, click)
    cell = next((point.cell for point in inquiry.points if (point.series, point.x) == place), None)
    upload = state.upload()
    if cell is None or cell.method != MODEL:
        st.toast("Only CPSPAN runs that were measured here have a training to watch.")
    elif cell.spec.sample is None and (upload is None or upload.id != inquiry.source):
        st.toast("Another upload has replaced the data of this run.")
    else:
        state.train(**asdict(cell.spec))


def _next_steps(inquiry: Inquiry) -> None:
    cells, outcomes = inquiry.cells, inquiry.outcomes
    n_left = len(cells) - sum(outcome.error is None for outcome in outcomes.values())
    if outdated := inquiry.is_outdated():
        text.note(_OUTDATED)
    with st.container(horizontal=True, gap="xsmall"):
        again = outdated and st.button("Run with the sidebar's settings", type="primary")
        resume = n_left > 0 and st.button(f"Run the other {n_left}", icon=":material/play_arrow:")
        add_seed = st.button("Add a seed", icon=":material/add:")
        st.download_button(
            "Download the table",
            lambda: tables.to_csv(as_table(cells, outcomes)),
            "sweep.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    if again:
        begin(inquiry.experiment)
    elif resume or add_seed:
        extend(inquiry, int(add_seed))
