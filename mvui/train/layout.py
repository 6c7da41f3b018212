"""Where everything goes on the first page."""

import html
from typing import Any

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.data.catalogue import SHIFT_SCENE
from mvcore.spec import RunSpec
from mvui.shell import controls, jobs, state, text
from mvui.train import details, evidence, opening, selection, session, stage
from mvui.train.film import Film
from mvui.train.panels import export

_INVITATION = (
    "A prototype is the centre of one cluster in one view.<br>"
    "Move the missing rate or change the mechanism, and watch the stars."
)


def main_area(data: MultiViewData) -> None:
    # These containers are always there, so that a message never makes the charts mount anew.
    top = st.container(horizontal=True, vertical_alignment="center", key="top")
    with st.container(key="messages"):
        session.take_news()
        if top.button("Train", type="primary", icon=":material/play_arrow:", width=110):
            session.train()
        film = session.in_view()
        _messages(film)
    if film is None:
        with top:
            st.html(f'<div class="mv-lead">{_INVITATION}</div>')
            if last := session.out_of_view():
                _way_back("Back to the last run", last)
            scene = RunSpec(**SHIFT_SCENE, alpha=0, beta=0)
            _offer("See a shift cost accuracy", scene, "A small scene, trained with α = β = 0.")
        with st.container(key="opening"):
            opening.show(data)
        selection.show(data, data, state.spec().sample, None)
        return
    with top:
        st.html(f'<div class="mv-lead">{_heading(film)}</div>')
        stage.look_controls(film)
    with st.container(key="film"):
        _film(film)
    values = film.run.data if film.run else data if session.is_current(film) else None
    selection.show(film.samples, values, film.spec.sample, film.run)


def model_sidebar() -> None:
    with st.sidebar:
        controls.setting("recipe")
        controls.setting("k")
        for column, name in zip(st.columns(2), ("alpha", "beta"), strict=True):
            with column:
                controls.setting(name)
        controls.more_settings()
        export.reopen()


def _messages(film: Film | None) -> None:
    if session.error():
        text.error(session.error())
    if film and film.run and film.run.k_doubt:
        text.warning(film.run.k_doubt)
    if (other := session.out_of_view()) and (job := session.training_job(other)):
        news = {"paused": "is paused", "done": "has ended", "stopped": "was stopped"}
        if film:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.note(
                    f"Your training {news.get(job.state, 'goes on')}: {stage.describe(other)}"
                )
                _way_back("Back to it", other)
        jobs.watch(job, lambda: None)


def _way_back(label: str, film: Film) -> None:
    st.button(label, icon=":material/undo:", on_click=session.return_to, args=(film,))


def _offer(label: str, spec: RunSpec, about: str, kind: Any = "secondary") -> None:
    st.button(label, help=about, type=kind, on_click=session.train_with, args=(spec,))


def _heading(film: Film) -> str:
    settings = html.escape(stage.describe(film))
    if not state.holds(film.source):
        title = html.escape(state.data_title())
        return f"{settings}<br><b>This run's data is not loaded. Train would use {title}.</b>"
    if not session.is_current(film):
        return f"{settings}<br><b>The settings have changed since: press Train to use them.</b>"
    return settings


def _film(film: Film) -> None:
    reel = stage.show(film, details.matched_pair(film))
    with st.container(horizontal=True, vertical_alignment="center", key="scores"):
        if film.run:
            stage.scores(film.run)
            if film.spec.alpha == film.spec.beta == 0 and session.is_current(film):
                aligned = film.spec.replace(alpha=None, beta=None)
                _offer("Now align", aligned, "Train again, with the recipe's α and β.", "primary")
            _labels_download(film)
        else:
            st.html('<div class="mv-scores"></div>')
    with st.container():
        if film.run:
            evidence.verdict(film.run)
    details.show(film, reel)


def _labels_download(film: Film) -> None:
    # Not built on a click: Streamlit loses such a click in a rerun, and one follows each film.
    st.download_button(
        "Download labels",
        film.labels_csv,
        "labels.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
