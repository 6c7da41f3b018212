"""What a visitor's pages share: the settings, the data and the finished runs."""

import functools
import uuid
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import streamlit as st

from mvcore import runs
from mvcore.data import MultiViewData
from mvcore.data.catalogue import CATALOGUE, load_sample
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Run
from mvcore.spec import SETTINGS, RunSpec

START = RunSpec(sample="handwritten", missing_rate=0.5, k=10)
MOST_RUNS = 6

_load_sample = functools.cache(load_sample)


@dataclass(frozen=True)
class OwnData:
    name: str
    data: MultiViewData
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


def spec() -> RunSpec:
    return st.session_state.get("spec", START)


def update(**fields: Any) -> None:
    """Change settings for every page. Their widgets and the URL follow on the next run."""
    st.session_state["spec"] = spec().replace(**fields)


def choose_data(sample: str | None) -> None:
    """Switch to a sample, or to the upload, with the k and missing rate that suit it."""
    if sample is not None:
        from_upload = spec().sample is None and spec().missing_rate == 0
        rate = START.missing_rate if from_upload else spec().missing_rate
        update(sample=sample, k=CATALOGUE[sample].n_clusters, missing_rate=rate)
        return
    labels = st.session_state["upload"].data.labels
    n_classes = 0 if labels is None else len(label_codes(labels)[1])
    usable = SETTINGS["k"].least <= n_classes <= SETTINGS["k"].most
    update(sample=None, k=n_classes if usable else None, missing_rate=0.0, mechanism="random")


def upload() -> OwnData | None:
    return st.session_state.get("upload")


def use_upload(data: MultiViewData, name: str) -> None:
    """Make this the data set of every page."""
    st.session_state["upload"] = OwnData(name, data)
    choose_data(None)


def source() -> str:
    """A name for the full data that no other data has."""
    return spec().sample or st.session_state["upload"].id


def full_data() -> MultiViewData:
    sample = spec().sample
    return _load_sample(sample) if sample else st.session_state["upload"].data


def data_title() -> str:
    """The data set's name. That of an upload is the user's text."""
    sample = spec().sample
    return CATALOGUE[sample].title if sample else st.session_state["upload"].name


def data_key() -> Hashable:
    """Changes whenever :func:`shown_data` does."""
    now = spec()
    return (source(), now.missing_rate, now.mechanism, now.seed) if now.missing_rate else source()


def shown_data() -> MultiViewData:
    """The full data with views hidden as the settings say."""
    key, data = st.session_state.get("shown_data", (None, None))
    if key != data_key():
        data = runs.shown_data(spec(), full_data())
        st.session_state["shown_data"] = (data_key(), data)
    return data


def history() -> list[Run]:
    """The latest finished runs, newest first."""
    return st.session_state.get("history", [])


def remember(run: Run) -> None:
    if not any(run is known for known in history()):
        st.session_state["history"] = [run, *history()][:MOST_RUNS]


def train(**fields: Any) -> NoReturn:
    """Change these settings, go to the first page and train."""
    update(**fields)
    _ask_first_page(spec())


def open_run(run: Run) -> NoReturn:
    """Show a finished run on the first page, and take over its settings."""
    # A saved run of someone's own files may arrive without those files.
    lacks_data = run.spec.sample is None and upload() is None
    st.session_state["spec"] = run.spec.replace(sample=spec().sample) if lacks_data else run.spec
    remember(run)
    _ask_first_page(run)


def take_request() -> RunSpec | Run | None:
    """What :func:`train` or :func:`open_run` asked of the first page, once."""
    return st.session_state.pop("request", None)


def _ask_first_page(request: RunSpec | Run) -> NoReturn:
    st.session_state["request"] = request
    st.switch_page("app.py")
