"""Which film a visitor sees, and the jobs that make it."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field

import streamlit as st

from mvcore import runs
from mvcore.data.catalogue import CATALOGUE
from mvcore.runs import Run, Samples
from mvcore.spec import RunSpec
from mvui.shell import jobs, state
from mvui.shell.jobs import Job
from mvui.train.film import Film

_TRAINING, _DRAWING = "train", "draw"
# Drawing beside a fit slows it by seconds. Most fits end within this; longer ones are shown live.
_HEAD_START_SECONDS = 3


@dataclass
class _Screen:
    film: Film | None = None
    hiding: Hashable = None
    """The data set, rate and mechanism in the sidebar when the film was put on."""
    training: Film | None = None
    unseen: Film | None = None
    """A training that went on while another run was put on."""
    finished: list[Film] = field(default_factory=list)
    error: str = ""


def take_news() -> None:
    """Note how the training ended, and do what another page asked for."""
    screen, job = _screen(), jobs.get(_TRAINING)
    if job and (film := screen.training) and not job.active:
        screen.training, screen.error = None, job.error
        if film.run:
            state.remember(film.run)
            screen.finished.insert(0, film)
        elif job.error or not film.steps:
            screen.unseen = None
            if screen.film is film:
                screen.film = next(iter(screen.finished), None)
    screen.finished = [film for film in screen.finished if film.run in state.history()]
    request = state.take_request()
    if isinstance(request, Run) and request.steps:
        _put_on(_film_of(request))
    elif request is not None:
        train()


def train() -> None:
    """Train with the current settings, unless that is under way or was done before."""
    screen, spec = _screen(), state.spec()
    # A reopened run may come from another release, so it does not stand in for a training.
    known = [film for film in (screen.training, *screen.finished) if film and not film.reopened]
    if film := next(filter(is_current, known), None):
        if job := training_job(film):
            job.resume()
        _put_on(film)
        return
    samples, settings = Samples.of(state.shown_data()), runs.recipe_in_use(spec)
    film = Film(spec, settings, samples, state.data_title(), state.source(), state.full_data())
    if jobs.start(_TRAINING, film.train(), about=film):
        screen.training, screen.unseen = film, None
        _put_on(film)


def train_with(spec: RunSpec) -> None:
    state.update(**vars(spec))
    train()


def is_current(film: Film) -> bool:
    """Whether the settings and data in the sidebar are those that made this film."""
    return film.spec == state.spec() and film.source == state.source()


def in_view() -> Film | None:
    """The film to show. With other data or other views hidden, their own picture comes first."""
    screen = _screen()
    return screen.film if screen.film is screen.training or screen.hiding == _hiding() else None


def out_of_view() -> Film | None:
    """A film to offer the way back to."""
    screen = _screen()
    return screen.unseen or (None if in_view() else screen.film)


def return_to(film: Film) -> None:
    state.take_settings(film.spec, film.source)
    _put_on(film)


def training_job(film: Film) -> Job | None:
    job = jobs.get(_TRAINING)
    return job if job and job.about is film else None


def drawing_job(film: Film, method: str) -> Job | None:
    """The job that lays out this film's steps, while some have no slides."""
    training = training_job(film)
    is_early = time.monotonic() - film.began < _HEAD_START_SECONDS
    if not film.behind(method) or (is_early and training and training.state == "running"):
        return None
    job = jobs.ensure(_DRAWING, (film, method), lambda: film.draw(method))
    if job and job.state == "done" and film.behind(method):
        return jobs.start(_DRAWING, film.draw(method), job.about)
    return job


def error() -> str:
    """Why the last attempt to train failed, until the next one."""
    return _screen().error


def _film_of(run: Run) -> Film:
    screen = _screen()
    if known := next((film for film in screen.finished if film.run is run), None):
        return known
    if source := state.source_of(run):
        title = CATALOGUE[run.spec.sample].title if run.spec.sample else state.data_title()
        film = Film.of(run, title, source, state.full_data())
    else:
        film = Film.of(run, "Your data", None, None)
    screen.finished.append(film)
    return film


def _put_on(film: Film) -> None:
    screen = _screen()
    film.rewind()
    screen.film, screen.hiding, screen.error = film, _hiding(), ""
    unseen = screen.training or screen.unseen
    screen.unseen = None if unseen is film else unseen


def _hiding() -> Hashable:
    return state.source(), state.spec().missing_rate, state.spec().mechanism


def _screen() -> _Screen:
    return st.session_state.setdefault("screen", _Screen())
