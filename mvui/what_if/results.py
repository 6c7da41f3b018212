"""An experiment's picture as it fills in, what it shows, and where to go from it."""

from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mvcore.runs import tables, values_in_use
from mvcore.runs.scoring import SCORE_TITLES
from mvcore.spec import SETTINGS, RunSpec, spell
from mvcore.sweeps import as_table, paper_table, summary
from mvcore.sweeps.request import describe_doubts, describe_failures
from mvcore.sweeps.table import LABEL_SCORES
from mvcore.sweeps.typesetting import FORMATS
from mvui.figures.sweeps import clicked_place, experiment_figure, numbers_table
from mvui.shell import jobs, state, text
from mvui.shell.charts import chart
from mvui.what_if.inquiry import JOB, Inquiry, begin, change

_FORMAT_TITLES = {"markdown": "Markdown", "latex": "LaTeX", "csv": "CSV"}
_OUTDATED = "These results are for the settings under the chart, not those now in the sidebar."


def show(inquiry: Inquiry) -> None:
    experiment = inquiry.experiment
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{experiment.question or experiment.title}**", width="stretch")
        _recipe_picker(inquiry)
        score = _score_picker(inquiry)
    job = jobs.get(JOB)
    if job is not None and job.about is inquiry:
        jobs.watch(job, lambda: _draw(inquiry, score, job))
    else:
        _draw(inquiry, score, None)


def _recipe_picker(inquiry: Inquiry) -> None:
    if "recipe" in inquiry.experiment.varied:
        return
    setting = SETTINGS["recipe"]
    recipe = st.selectbox(
        setting.label,
        setting.choices,
        setting.choices.index(inquiry.base.recipe),
        format_func=lambda name: f"{name.capitalize()} recipe",
        key=f"what_if_recipe_{id(inquiry)}",
        label_visibility="collapsed",
        width=150,
    )
    if recipe != inquiry.base.recipe:
        change(inquiry, recipe=recipe)


def _score_picker(inquiry: Inquiry) -> str:
    labelled = inquiry.dataset.n_classes > 0
    return st.selectbox(
        "Score",
        [score for score in SCORE_TITLES if labelled or score not in LABEL_SCORES],
        format_func=SCORE_TITLES.__getitem__,
        key=f"what_if_score_{labelled}",
        persist_state="session",
        label_visibility="collapsed",
        width=200,
    )


def _draw(inquiry: Inquiry, score: str, job: jobs.Job | None) -> None:
    # Asked first: a job that ends after this line must not leave its results looking stopped.
    running = job is not None and job.active
    experiment, plan, results = inquiry.drawn, inquiry.plan, inquiry.results
    found = summary.estimates(plan.points, results, score)
    published = experiment.printed_for(inquiry.dataset, inquiry.base, score)
    settled = not _n_left(inquiry)
    figure = experiment_figure(experiment, inquiry.series, found, score, published, settled)
    click = chart(figure, key="what_if", height=400, clicks=True)
    st.caption(_provenance(inquiry))
    with st.container():
        if click:
            _open(inquiry, click)
        if job is not None:
            jobs.status(job, _progress(inquiry), len(results) / len(inquiry.plan.cells))
        if not running:
            st.markdown(summary.verdict(experiment, plan.points, results, score))
        for reason in plan.left_out:
            text.note(reason)
        for problem in filter(None, (describe_failures(results), describe_doubts(results))):
            text.warning(problem)
        if not running:
            _next_steps(inquiry, score if found else None)
        elif inquiry.is_outdated():
            text.note(_OUTDATED)
    if found and not running and experiment.y is None:
        st.table(pd.DataFrame(numbers_table(experiment, found, published)).fillna(""))


def _n_left(inquiry: Inquiry) -> int:
    return len(inquiry.plan.cells) - sum(r.error is None for r in inquiry.results.values())


def _provenance(inquiry: Inquiry) -> str:
    """The data and the fixed settings that produced the picture."""
    base, experiment = inquiry.base, inquiry.experiment
    fixed = {"k": base.k, **base.changes_from(RunSpec()), "recipe": base.recipe}
    if "recipe" not in experiment.varied:
        fixed |= {name: values_in_use(base)[name] for name in ("alpha", "beta")}
    settings = [
        f"{name.replace('_', ' ')} = "
        + (text.code(spell(value)) if isinstance(value, tuple) else spell(value))
        for name, value in fixed.items()
        if name not in {"sample", "seed", *experiment.varied}
    ]
    seeds, run = f"seed {base.seed}", "that run"
    if experiment.seeds > 1:
        seeds = f"mean ± s.d. of seeds {base.seed} to {base.seed + experiment.seeds - 1}"
        seeds = "mean ± s.d. of the seeds that have finished" if _n_left(inquiry) else seeds
        run = "its first seed"
    title = inquiry.title if base.sample else text.code(inquiry.title)
    target = "cell" if experiment.y else "point"
    return f"{', '.join([title, *settings, seeds])}. **Click a {target}** to watch {run} train."


def _progress(inquiry: Inquiry) -> str:
    count = f"{len(inquiry.results)} of {len(inquiry.plan.cells)} runs"
    if (left := inquiry.seconds_left) is None:
        return count
    return f"{count}, about {f'{left / 60:.0f} min' if left > 100 else f'{left:.0f} s'} left"


def _open(inquiry: Inquiry, click: dict[str, Any]) -> None:
    place = clicked_place(inquiry.drawn, inquiry.series, click)
    cell = next((p.cell for p in inquiry.plan.points if (p.series, p.x) == place), None)
    upload = state.upload()
    if cell is None or cell.rival:
        st.toast("Only CPSPAN runs that were measured here have a training to watch.")
    elif cell.spec.sample is None and (upload is None or upload.id != inquiry.source):
        st.toast("Another upload has replaced the data of this run.")
    else:
        state.train(**asdict(cell.spec))


def _next_steps(inquiry: Inquiry, score: str | None) -> None:
    n_left = _n_left(inquiry)
    if outdated := inquiry.is_outdated():
        text.note(_OUTDATED)
    with st.container(horizontal=True, gap="xsmall"):
        again = outdated and st.button("Run with the sidebar's settings", type="primary")
        resume = n_left > 0 and st.button(f"Run the other {n_left}", icon=":material/play_arrow:")
        add_seed = st.button("Add a seed", icon=":material/add:")
        if score:
            _downloads(inquiry, score)
    if again:
        begin(inquiry.experiment)
    elif resume or add_seed:
        change(inquiry, seeds=inquiry.experiment.seeds + add_seed)


def _downloads(inquiry: Inquiry, score: str) -> None:
    def runs() -> pd.DataFrame:
        return as_table(inquiry.plan.cells, inquiry.results)

    def for_a_paper(format: str) -> str:
        return paper_table(runs(), score, format)

    button = partial(st.download_button, on_click="ignore", width="stretch")
    with st.popover("Download", icon=":material/download:"):
        button("A row a run (CSV)", lambda: tables.to_csv(runs()), "sweep.csv", "text/csv")
        st.caption("For a paper: mean ± s.d., the best in bold, and paired differences.")
        for format, ending in FORMATS.items():
            button(_FORMAT_TITLES[format], partial(for_a_paper, format), f"table{ending}")
