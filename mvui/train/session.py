"""Which film a visitor sees, and the job that is making it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import streamlit as st

from mvcore import runs
from mvcore.data.catalogue import CATALOGUE
from mvcore.runs import Run, Samples
from mvui.shell import jobs, state
from mvui.shell.jobs import Job
from mvui.train.film import Film

_JOB = "train"


@dataclass
class _Screen:
    film: Film | None = None
    data: str = ""
    """The data set that was chosen when the film was put on."""
    finished: list[Film] = field(default_factory=list)
    error: str = ""


def take_news() -> None:
    """Note how the job ended, and do what another page asked for."""
    screen, job = _screen(), jobs.get(_JOB)
    film = screen.film
    if film and film.run and film not in screen.finished:
        state.remember(film.run)
        screen.finished.insert(0, film)
    screen.finished = [f for f in screen.finished if f is film or f.run in state.history()]
    if job and film and job.about.film is film and not job.active and not film.run:
        screen.error = job.error
        if job.error or not film.steps:
            screen.film = next(iter(screen.finished), None)
    request = state.take_request()
    if isinstance(request, Run) and request.steps:
        _show_run(request)
    elif request is not None:
        train()


def train() -> None:
    """Train with the current settings, unless that is under way or was done before."""
    screen, spec = _screen(), state.spec()
    job = jobs.get(_JOB)
    if job and job.active and is_current(job.about.film) and not job.about.film.run:
        job.resume()
        return
    if known := next(filter(is_current, screen.finished), None):
        _put_on(known)
        return
    film = Film(spec, Samples.of(state.shown_data()), state.data_title())
    film.method = _method(film)
    work = film.develop(runs.iter_run(spec, state.full_data()))
    if jobs.start(_JOB, work, _Task(film, film.method)):
        _put_on(film)


def is_current(film: Film) -> bool:
    """Whether the settings and data in the sidebar are those that made this film."""
    data, samples = state.shown_data(), film.samples
    return (
        film.spec == state.spec()
        and samples.fingerprint == data.fingerprint
        and np.array_equal(samples.sample_ids, data.sample_ids)
        and pd.Series(samples.labels, dtype=object).equals(pd.Series(data.labels, dtype=object))
    )


def in_view() -> tuple[Film | None, Job | None]:
    """The film to show, in the chosen projection, and the job that is at work on it."""
    screen, job = _screen(), jobs.get(_JOB)
    film = screen.film
    job = job if job and job.about.film is film else None
    if film is None or (screen.data != state.source() and not (job and job.active)):
        return None, None
    film.method = _method(film)
    if job and job.active:
        if job.state == "paused" and job.about.method != film.method and film.behind:
            job.step()
        job.about.method = film.method
    elif film.behind and (job is None or job.state == "done" or job.about.method != film.method):
        job = jobs.start(_JOB, film.develop(), _Task(film, film.method))
    return film, job


def error() -> str:
    """Why the last attempt to train failed, until the next one."""
    return _screen().error


@dataclass
class _Task:
    film: Film
    method: str


def _method(film: Film) -> str:
    return "none" if film.flat else st.session_state.get("projection", "tsne")


def _show_run(run: Run) -> None:
    sample = run.spec.sample
    own = state.upload()
    if sample:
        title = CATALOGUE[sample].title
    else:
        title = own.name if own and own.data.view_names == run.samples.view_names else "Saved run"
    _put_on(next((f for f in _screen().finished if f.run is run), None) or Film.of(run, title))


def _put_on(film: Film) -> None:
    screen, job = _screen(), jobs.get(_JOB)
    if job and job.about.film is not film:
        job.stop()
    film.rewind()
    screen.film, screen.data, screen.error = film, state.source(), ""


def _screen() -> _Screen:
    return st.session_state.setdefault("screen", _Screen())
