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
from mvcore.errors import InputError
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Run, Samples
from mvcore.spec import SETTINGS, RunSpec, spell
from mvui.shell import search_state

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
    update(**{name: None for name, setting in SETTINGS.items() if setting.shape == "by view"})
    if sample is not None:
        from_gaps = spec().missing_rate == 0 and not (spec().sample and full_data().observed.all())
        rate = START.missing_rate if from_gaps else spec().missing_rate
        # Data with gaps of its own is shown as it is.
        rate *= bool(_load_sample(sample).observed.all())
        update(sample=sample, k=CATALOGUE[sample].n_clusters, missing_rate=rate)
        return
    k = k_for(st.session_state["upload"].data)
    update(sample=None, k=k, missing_rate=0.0, mechanism="random")


def k_for(data: MultiViewData) -> int | None:
    """The number of classes, unless there are no labels or they hardly repeat."""
    n_classes = 0 if data.labels is None else len(label_codes(data.labels)[1])
    usable = SETTINGS["k"].least <= n_classes <= min(SETTINGS["k"].most, data.n_samples / 2)
    return n_classes if usable else None


def upload() -> OwnData | None:
    return st.session_state.get("upload")


def use_upload(data: MultiViewData, name: str) -> None:
    """Make this the data set of every page."""
    st.session_state["upload"] = OwnData(name, data)
    choose_data(None)


def source() -> str:
    """A name for the full data that no other data has."""
    return spec().sample or st.session_state["upload"].id


def holds(source: str | None) -> bool:
    """Whether this is a sample or the present upload."""
    own = upload()
    return source in CATALOGUE or (own is not None and source == own.id)


def source_of(run: Run) -> str | None:
    """The source of a run's data: its sample, or the upload if values and names are the same."""
    own = upload()
    if run.spec.sample or own is None:
        return run.spec.sample
    try:
        mine, its = Samples.of(runs.shown_data(run.spec, own.data)), run.samples
    except InputError:
        return None
    facts = [
        (one.fingerprint, one.view_names, one.feature_names, one.sample_ids.tolist())
        for one in (mine, its)
    ]
    return own.id if facts[0] == facts[1] else None


def take_settings(spec: RunSpec, source: str | None) -> None:
    """Take over a run's settings, unless its data is gone: they would not suit other data."""
    if holds(source):
        st.session_state["spec"] = spec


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


def url_parameters() -> dict[str, str]:
    """The settings that are not at their defaults, as a link holds them."""
    texts = spec().to_strings(base=START) | search_state.to_strings()
    return texts | {"k": spell(spec().k)} if "sample" in texts else texts


def train(**fields: Any) -> NoReturn:
    """Change these settings, go to the first page and train."""
    update(**fields)
    _ask_first_page(spec())


def open_run(run: Run) -> NoReturn:
    """Show a finished run on the first page, and take over its settings."""
    take_settings(run.spec, source_of(run))
    remember(run)
    _ask_first_page(run)


def take_request() -> RunSpec | Run | None:
    """What :func:`train` or :func:`open_run` asked of the first page, once."""
    return st.session_state.pop("request", None)


def _ask_first_page(request: RunSpec | Run) -> NoReturn:
    st.session_state["request"] = request
    # With its settings, or writing them would make a second step for the browser's Back.
    st.switch_page("app.py", query_params=url_parameters())
