"""The covariates of a run's samples: the upload, and what the clusters go with."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from mvcore import io
from mvcore.assessment import Covariates, relate_covariates
from mvcore.assessment.refits import Work
from mvcore.data.catalogue import CATALOGUE
from mvcore.errors import InputError
from mvcore.runs import Run, tables
from mvui.figures import captions
from mvui.figures.covariates import associations_figure, covariate_figure, survival_figure
from mvui.shell import text
from mvui.shell.charts import chart
from mvui.train.evidence.parts import download, finished
from mvui.your_data.batch import LIMITS


@dataclass(frozen=True)
class Study:
    """A file of covariates, and its columns for survival. It serves every run of one data set."""

    file: Path | io.Upload | None = None
    time: str | None = None
    event: str | None = None
    match_ids: str | None = None

    def relate(self, run: Run) -> tuple[Covariates | None, str]:
        """As much as can be worked out, and why the rest cannot."""
        if self.file is None:
            return None, ""
        ids, clusters, refusal = run.samples.sample_ids, run.model.labels_, ""
        relate = partial(
            relate_covariates, self.file, ids, clusters, limits=LIMITS, match_ids=self.match_ids
        )
        try:
            if self.time and self.event:
                return relate(self.time, self.event), ""
        except InputError as error:
            refusal = str(error)
        try:
            return relate(), refusal
        except InputError as error:
            return None, str(error)


def study_of(run: Run) -> Study:
    sample = CATALOGUE.get(run.spec.sample or "")
    own = Study(sample.covariates, *sample.survival or ()) if sample else Study()
    return st.session_state.get(_key(run), own)


def show(run: Run) -> None:
    study, key = study_of(run), _key(run)
    if study.file is None:
        _uploader(key)
        st.caption(f"Such as stage, age, batch or survival. {captions.COVARIATES}")
        return

    def work() -> Work[tuple[Covariates | None, str]]:
        yield 0.3
        return study.relate(run)

    if not (job := finished("covariates", (run, study), work, "Testing each column")):
        return
    covariates, refusal = job.result
    if covariates is None:
        text.error(refusal)
        if "match_ids" in refusal and st.button("Match the IDs loosely"):
            st.session_state[key] = replace(study, match_ids="loose")
            st.rerun()
        _uploader(key)
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.note(covariates.statement)
        with st.popover("Another table", key=f"{key}_{id(study.file)}"):
            _uploader(key)
        download("Tests", "associations.csv", lambda: tables.to_csv(covariates.associations))
    left, right = st.columns(2)
    with left:
        chart(associations_figure(covariates), key="associations", height=360)
    with right:
        name = st.selectbox(
            "Covariate", covariates.tested, key=f"{key}_shown", label_visibility="collapsed"
        )
        if name is not None:
            chart(covariate_figure(covariates, name), key="covariate", height=310)
    st.caption(captions.COVARIATES)
    left, right = st.columns([1, 2])
    with left:
        _survival_column("time", "Survival time", key, study, covariates.table)
        _survival_column("event", "Event (1) or censored (0)", key, study, covariates.table)
        if refusal:
            text.error(refusal)
        elif covariates.survival:
            st.markdown(covariates.survival.statement)
    if covariates.survival:
        with right:
            chart(survival_figure(covariates.survival), key="survival", height=340)


def _uploader(key: str) -> None:
    def take() -> None:
        if file := st.session_state["covariates_file"]:
            st.session_state[key] = Study(io.Upload(file.name, file.getvalue()))

    st.file_uploader(
        "A table of covariates: a row a sample, with its ID", key="covariates_file", on_change=take
    )


def _survival_column(role: str, label: str, key: str, study: Study, table: pd.DataFrame) -> None:
    names, widget = list(table.columns), f"{key}_{role}_{id(study.file)}"

    def take() -> None:
        st.session_state[key] = replace(study, **{role: st.session_state[widget]})

    chosen = getattr(study, role)
    index = names.index(chosen) if chosen in names else None
    st.selectbox(label, names, index, key=widget, on_change=take, placeholder="None")


def _key(run: Run) -> str:
    """The same for all runs of the same samples."""
    return f"study_{hash((run.spec.sample, *run.samples.sample_ids[:1_000]))}"
