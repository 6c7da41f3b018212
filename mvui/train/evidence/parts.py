"""What the pieces of evidence share: work in the background, and downloads."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from mvui.shell import jobs


def download(label: str, name: str, build: Callable[[], bytes], about: str | None = None) -> None:
    """The file is built when the button is clicked."""
    st.download_button(
        label, build, name, help=about, icon=":material/download:", on_click="ignore"
    )


def finished(
    name: str, about: Any, work: Callable[[], Iterable[float]], words: str
) -> jobs.Job | None:
    """The job once it is done. Until then its progress is shown, or its error."""
    job = jobs.ensure(f"evidence_{name}", about, work)
    if job is None or job.state == "done":
        return job
    jobs.watch(job, lambda: jobs.progress(job, words, job.items[-1] if job.items else 0))
    return None
