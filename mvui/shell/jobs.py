"""A visitor's background jobs, in the queue that all visitors share."""

import ctypes
import gc
import os
import platform
import threading
from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from mvui.shell import text
from mvui.shell.queue import Job, JobQueue, QueueFull, Wait

__all__ = ["Job", "Wait", "describe", "ensure", "get", "progress", "start", "status", "watch"]

# Fits use several cores each and share one interpreter lock, so more workers gain little.
_QUEUE = JobQueue(
    workers=min(4, max(2, (os.cpu_count() or 2) // 2)), most_waiting=90, turn_seconds=5
)


def start(name: str, work: Iterable[Any], about: Any = None) -> Job | None:
    """Run ``work`` in place of this visitor's job of that name, or say that the queue is full."""
    # Fetched first: a rerun may cut in at any Streamlit call, and must not orphan a job.
    jobs = _jobs()
    try:
        job = _QUEUE.submit(work, about)
    except QueueFull as error:
        text.warning(str(error))
        return None
    if name in jobs:
        jobs[name].stop()
    jobs[name] = job
    return job


def ensure(name: str, about: Any, work: Callable[[], Iterable[Any]]) -> Job | None:
    """The job of that name about ``about``. It starts if there is none, or if it was cut short."""
    job = get(name)
    if job is None or job.about != about or job.state == "stopped":
        return start(name, work(), about)
    return job


def get(name: str) -> Job | None:
    return _jobs().get(name)


def watch(job: Job, draw: Callable[[], object], every: float = 0.5) -> None:
    """Call ``draw`` now, and again and again while the job lasts. Its end reruns the page."""
    was_active = job.active

    @st.fragment(run_every=every if was_active else None)
    def poll() -> None:
        if was_active and not job.active:
            st.rerun()
        draw()

    poll()


def progress(job: Job, words: str, fraction: float = 0.0) -> None:
    """A progress bar with the job's place in the queue, or its error."""
    if job.error:
        text.error(job.error)
    elif job.active:
        st.progress(min(max(fraction, 0.0), 1.0), text=describe(job) or words)


def status(job: Job, words: str, fraction: float = 0.0) -> None:
    """:func:`progress` with a Stop button, for work that the visitor can start again."""
    if not job.active:
        progress(job, words)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            progress(job, words, fraction)
            st.button("Stop", key=f"stop_{job.id}", icon=":material/stop:", on_click=job.stop)


def describe(job: Job) -> str:
    """Why a job shows nothing new, if there is a reason."""
    if place := job.place:
        return f"Waiting for the server: place {place} in the queue"
    return job.note if job.active else ""


def _jobs() -> dict[str, Job]:
    jobs = st.session_state.setdefault("jobs", {})
    _stop_on_disconnect(jobs)
    return jobs


def _stop_all(jobs: dict[str, Job]) -> None:
    for job in list(jobs.values()):
        job.stop()
    sweeper = threading.Timer(2, _free_memory)
    sweeper.daemon = True
    sweeper.start()


def _free_memory() -> None:
    # Streamlit has now dropped sessions that have expired. They are cycles that hold runs, and
    # Python alone would leave them for long, since it counts objects and not bytes.
    gc.collect()
    # glibc keeps the holes in each thread's heap, which grow with every run.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@st.cache_resource(scope="session", on_release=_stop_all, show_spinner=False)
def _stop_on_disconnect(_jobs: dict[str, Job]) -> dict[str, Job]:
    # Any disconnect empties this cache, so the jobs' results are held by the session's state.
    return _jobs
