"""What every page does first, so that each one also works as a deep link."""

from pathlib import Path

import streamlit as st

from mvcore.data.catalogue import CATALOGUE
from mvcore.spec import SETTINGS, RunSpec
from mvui.shell import search_state, state, text

PAGES = {
    "Train": "app.py",
    "Find k": "pages/1_Find_k.py",
    "What if": "pages/2_What_if.py",
    "Your data": "pages/3_Your_data.py",
    "Lessons": "pages/4_Lessons.py",
}

_WEB = Path(__file__).parent / "web"


def start(name: str) -> None:
    """Set the page up, draw the menu and keep the URL in step with the settings."""
    st.set_page_config(
        page_title=f"{name} · mvcore",
        page_icon=_WEB / "icon.svg",
        layout="wide",
        initial_sidebar_state=280,
    )
    st.html(_WEB / "page.css")
    menu = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="menu")
    # Read once only: a rerun that overtakes our last change to the URL would undo that change.
    if "spec" not in st.session_state:
        _read_url()
    parameters = state.url_parameters()
    with menu:
        _links(name, parameters)
    _write_url(parameters)


def _links(current: str, parameters: dict[str, str]) -> None:
    for name, script in PAGES.items():
        with st.container(width="content", key="menu_here" if name == current else None):
            st.page_link(script, label=name, query_params=parameters)


def _read_url() -> None:
    texts = st.query_params.to_dict()
    spec, problems = RunSpec.from_strings(texts, base=state.START)
    if spec.sample is None:
        problems.append("uploaded data is not part of a link, so please upload it again.")
        spec = state.START
    else:
        # A link that gives no usable k means the sample's own.
        spec, _ = RunSpec.from_strings(
            texts, base=spec.replace(k=CATALOGUE[spec.sample].n_clusters)
        )
    st.session_state["spec"] = spec
    problems += search_state.read_url(texts)
    if problems:
        text.warning(f"Part of this link was ignored: {' '.join(problems)}")


def _write_url(wanted: dict[str, str]) -> None:
    for name in (*SETTINGS, *search_state.URL_KEYS.values()):
        if name not in wanted and name in st.query_params:
            del st.query_params[name]
    if changed := {k: v for k, v in wanted.items() if st.query_params.get(k) != v}:
        st.query_params.update(changed)
