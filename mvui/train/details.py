"""The tabs under the stage. Only the open one is drawn."""

from collections.abc import Iterator

import numpy as np
import streamlit as st

from mvcore.layout.pictures import map_rows, scaled_views
from mvcore.layout.projection import project
from mvcore.numerics.arrays import label_codes
from mvcore.numerics.scores import confusion
from mvcore.runs import Run
from mvui.figures.markup import table
from mvui.figures.narration import formula, formula_notes
from mvui.figures.overview import confusion_figure, map_figure
from mvui.figures.training import MOST_MATCHED, empty_losses, empty_matching
from mvui.shell import jobs, text
from mvui.shell.charts import chart
from mvui.shell.player import Reel
from mvui.train import evidence, opening, selection
from mvui.train.film import Film
from mvui.train.panels import compare, export

_TABS = ("Losses", "Matching", "Views", "Result", "Evidence", "Features", "Export", "History")
_MOST_CONFUSED = 300


def matched_pair(film: Film) -> tuple[int, int] | None:
    """The two views whose matching is on show, if any."""
    if st.session_state.get("details") != "Matching":
        return None
    n_views = len(film.samples.view_names)
    first, second = (st.session_state.get(f"pair_{i}_{n_views}", i) for i in (0, 1))
    return first, second


def show(film: Film, reel: Reel) -> None:
    tabs = st.tabs(_TABS, key="details", on_change="rerun")
    name, tab = next((name, tab) for name, tab in zip(_TABS, tabs, strict=True) if tab.open)
    with tab:
        if name == "Losses":
            _losses(film, reel)
        elif name == "Matching":
            _matching(film, reel)
        elif name == "Views":
            _views(film)
        elif name == "History":
            compare.show(film.run)
        elif film.run is None:
            st.caption("This needs a run that has trained to its end.")
        else:
            of_a_run = {"Result": _result, "Evidence": evidence.show, "Features": export.features}
            of_a_run.get(name, export.show)(film.run)


def _losses(film: Film, reel: Reel) -> None:
    st.latex(formula(film.settings))
    chart(empty_losses(film.settings), key="losses", height=230, reel=reel)
    st.caption(formula_notes(film.settings))


def _views(film: Film) -> None:
    opening.pattern(film.samples)
    if film.run is None:
        return
    model = film.run.model
    rows = [
        (name, f"{seen.sum():,}", f"{weight:.2f}", " ".join(model.preprocessing_.get(name, ["–"])))
        for name, seen, weight in zip(
            film.samples.view_names, film.samples.observed.T, model.view_weights_, strict=True
        )
    ]
    st.html(table(("View", "Samples", "Weight", "What preprocessing did"), rows))
    st.caption("To set a view's weight or scaling yourself, open Evidence, then Each view.")


def _matching(film: Film, reel: Reel) -> None:
    names = film.samples.view_names
    left, right = st.columns([2, 3])
    with left:
        first, second = (
            st.selectbox(
                label,
                range(len(names)),
                index=i,
                format_func=names.__getitem__,
                key=f"pair_{i}_{len(names)}",
                persist_state="session",
            )
            for i, label in enumerate(("Rows", "Columns"))
        )
        st.markdown(
            "Each view numbers its prototypes in its own way. A cell is the distance between two "
            "of them, bluer when closer, and a dot marks each pair that is matched. Alignment "
            "draws the matched pairs together, so the dots end on the closest cells."
        )
        if film.steps and film.steps[0].frame.prototypes.shape[1] > MOST_MATCHED:
            st.caption(f"The first {MOST_MATCHED} prototypes of each view are shown.")
    with right:
        chart(empty_matching(names[first], names[second]), key="matching", height=400, reel=reel)


def _result(run: Run) -> None:
    labels, clusters, link = run.samples.labels, run.model.labels_, selection.link(run.samples)
    rows = map_rows(run.frames, len(clusters))
    colours = (clusters if labels is None else label_codes(labels)[0])[rows]
    if job := jobs.ensure("maps", run, lambda: _maps(run, rows)):

        def draw() -> None:
            for column, (title, positions) in zip(st.columns(2), list(job.items), strict=False):
                with column:
                    figure = map_figure(positions, rows, colours, title)
                    chart(figure, key=title.split()[0].lower(), height=360, link=link)
            jobs.progress(job, "Laying the samples out", len(job.items) / 2)

        jobs.watch(job, draw)
        st.caption(
            f"t-SNE of {len(rows):,} of the {len(clusters):,} samples, coloured by "
            f"{'cluster' if labels is None else 'label'}, as in the paper's Fig. 6."
        )
    if labels is not None:
        counts = confusion(labels, clusters)
        if max(counts.shape) > _MOST_CONFUSED:
            text.note(f"A confusion matrix is drawn for up to {_MOST_CONFUSED} labels or clusters.")
        elif counts.size:
            chart(confusion_figure(counts), key="confusion", height=400)


def _maps(run: Run, rows: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    if run.data is not None:
        yield "Raw features", project(np.hstack(scaled_views(run.data, rows)), seed=run.spec.seed)
    yield "Final embedding", project(run.model.embedding_[rows], seed=run.spec.seed)
