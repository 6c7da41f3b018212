"""Where everything goes on the first page."""

import html

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.runs import Run, tables
from mvcore.spec import SETTINGS
from mvui.shell import controls, state, text
from mvui.shell.jobs import Job
from mvui.train import details, opening, session, stage
from mvui.train.film import Film
from mvui.train.panels import export, inspector

_INVITATION = (
    "Each view learns its own cluster prototypes; "
    "then watch alignment pull the shifted ones together."
)


def main_area(data: MultiViewData) -> None:
    # These containers are always there, so that a message never makes the charts mount anew.
    top = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    messages = st.container(key="messages")
    with messages:
        session.take_news()
        if top.button("Train", type="primary", icon=":material/play_arrow:", width=110):
            session.train()
        film, job = session.in_view()
        if session.error():
            text.error(session.error())
        if film and film.run and film.run.k_doubt:
            text.warning(film.run.k_doubt)
    if film is None:
        top.html(f'<div class="mv-lead">{_INVITATION}</div>')
        with st.container(key="opening"):
            _opening(data)
        return
    with top:
        st.html(f'<div class="mv-lead">{_heading(film)}</div>')
        stage.look_controls(film)
    with st.container(key="film"):
        _film(film, job)


def model_sidebar() -> None:
    with st.sidebar:
        for column, name in zip(st.columns(2, gap="xsmall"), ("k", "recipe"), strict=True):
            with column:
                controls.setting(name)
        controls.setting("alpha")
        controls.setting("beta")
        # Drawn only when open: each widget delays the first picture.
        with st.expander("More settings", key="more_settings", on_change="rerun") as more:
            for name, setting in SETTINGS.items():
                if more.open and setting.advanced:
                    controls.setting(name)
        export.reopen()


def _opening(data: MultiViewData) -> None:
    opening.data_picture(data, height=322)
    opening.pattern(data)
    opening.formula(state.spec())


def _heading(film: Film) -> str:
    settings = html.escape(stage.describe(film))
    if session.is_current(film):
        return settings
    return f"{settings}<br><b>The settings have changed since: press Train to use them.</b>"


def _film(film: Film, job: Job | None) -> None:
    reel, clicked = stage.show(film, job, details.matched_pair(film))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="scores"):
        if film.run:
            stage.scores(film.run)
            _labels_download(film.run)
        else:
            st.html('<div class="mv-scores"></div>')
    details.show(film, reel)
    inspector.show(film.samples, film.run, clicked)


def _labels_download(run: Run) -> None:
    st.download_button(
        "Download labels",
        lambda: tables.to_csv(tables.clusters(run)),
        "labels.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
