"""Are the clusters real? The verdict beside the scores, and the evidence in a tab."""

from collections.abc import Callable, Iterator

import streamlit as st
from plotly.graph_objects import Figure

from mvcore.assessment import Assessment
from mvcore.assessment.refits import Work
from mvcore.runs import Run, tables
from mvui.figures import captions
from mvui.figures.evidence import contributions_figure, space_figure, stability_figure
from mvui.figures.heatmap import heatmap_figure
from mvui.shell import jobs, text
from mvui.shell.charts import chart
from mvui.train import selection
from mvui.train.evidence import covariates, view_settings
from mvui.train.evidence.parts import download, finished

NO_VALUES = (
    "A saved run holds none of your feature values. Upload the same files on Your data, "
    "then open the run again."
)


def verdict(run: Run) -> None:
    if (assessment := run.assessment) is None:
        text.warning(f"This run was saved before there was a verdict. {NO_VALUES}")
    else:
        sound = assessment.clustered and not assessment.cautions
        (text.note if sound else text.warning)(assessment.statement)


def show(run: Run) -> None:
    """The body of the Evidence tab."""
    parts = {
        "Untrained picture": _space,
        "Stability": _stability,
        "Each view": _views,
        "Heat map": _heatmap,
    }
    part = st.segmented_control(
        "Evidence",
        [*parts, "Covariates"],
        default=next(iter(parts)),
        required=True,
        key="evidence_part",
        label_visibility="collapsed",
        persist_state="session",
    )
    if part not in parts:
        covariates.show(run)
    elif run.assessment is None or run.data is None:
        text.note(NO_VALUES)
    else:
        parts[part](run, run.assessment)


def _space(run: Run, assessment: Assessment) -> None:
    def work() -> Work[Figure]:
        yield 0.2
        return space_figure(assessment)

    if job := finished("space", run, work, "Laying the samples out"):
        chart(job.result, key="space", height=360, link=selection.link(run.samples))
        st.caption(captions.SPACE)


def _stability(run: Run, assessment: Assessment) -> None:
    if _refitted("stability", run, assessment.iter_stability, "Clustering subsamples"):
        samples = assessment.stability.samples
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(assessment.stability.statement, width="stretch")
            about = "For each sample, the share of refits that keep it in its cluster."
            download("Samples", "agreement.csv", lambda: tables.to_csv(samples), about)
        chart(stability_figure(assessment), key="stability", height=360)
        st.caption(captions.STABILITY)


def _views(run: Run, assessment: Assessment) -> None:
    if _refitted("views", run, assessment.iter_views, "Clustering without each view"):
        figure = contributions_figure(assessment)
        chart(figure, key="contributions", height=figure.layout.height)
        st.caption(captions.VIEWS)
    view_settings.show(run)


def _heatmap(run: Run, assessment: Assessment) -> None:
    study = covariates.study_of(run)

    def work() -> Work[Figure]:
        yield 0.2
        return heatmap_figure(assessment, study.relate(run)[0])

    if job := finished("heatmap", (run, study), work, "Ranking the features"):
        chart(job.result, key="heatmap", height=job.result.layout.height)
        st.caption(captions.HEATMAP)


def _refitted(name: str, run: Run, work: Callable[[], Iterator[float]], words: str) -> bool:
    """The paper's recipe takes minutes a fit, so its refits start and stop with a switch."""
    if run.spec.recipe == "paper" and not st.toggle(
        f"Refit several times; the run took {run.seconds:,.0f} s", key=f"refit_{name}_{id(run)}"
    ):
        if job := jobs.get(f"evidence_{name}"):
            job.stop()
        return False
    return finished(name, run, work, words) is not None
