"""Sends frames to the browser once each; it plays them at its own pace, without reruns."""

import hashlib
from collections.abc import Callable, Hashable, Sized
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mvui.shell import bridge, jobs, text
from mvui.shell.jobs import Job

_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Shot:
    """One frame: a caption, and for each chart's key a patch to that chart's figure.

    A patch may hold ``data`` (trace index -> dotted attribute -> value), ``layout`` (dotted
    attribute -> value) and ``extend`` (as ``data``, but added to all earlier frames' values).
    A chart that is not named keeps its last patch. With ``glide``, points travel during playback
    from their places in the last patch; at rest they are exact. A list names the traces that do.
    Lines and ``coded`` dots with ``meta="quick"`` are drawn as plain paths while they travel.
    """

    caption: str
    patches: dict[str, dict[str, Any]] = field(default_factory=dict)
    beats: float = 1
    """How many ordinary frames' time this one takes."""
    rest: float = 0
    """How many more it stays still, so that its caption can be read."""
    chapter: str = ""


@dataclass(frozen=True)
class Reel:
    """A shot for each of ``items``, which may still be growing.

    A new ``story`` restarts playback. A new ``look`` redraws every shot and keeps the position.
    """

    key: str
    story: Hashable
    items: Sized
    draw: Callable[[int], Shot]
    look: Hashable = None
    chapters: tuple[str, ...] = ()
    """Each gets a button that goes to its last shot."""

    @property
    def id(self) -> str:
        return hashlib.sha256(repr((self.story, self.look)).encode()).hexdigest()[:16]


def player(
    reel: Reel,
    *,
    job: Job | None = None,
    fps: float = 8,
    catch_up: Callable[[], Job | None] = lambda: None,
) -> None:
    """The control bar of a reel. Its buttons also pause, step and stop the job that fills it.

    If a second job turns that one's work into the reel's items, ``catch_up`` keeps it going, and
    returns it while it is needed.
    """
    key = f"player_{reel.key}"
    # Reel id -> how many shots the browser has. It tells us if a message went astray.
    sent: dict[str, int] = st.session_state.setdefault(f"{key}_sent", {})

    def obey() -> None:
        command = st.session_state[key].get("command")
        if job and command in ("pause", "resume", "step", "stop"):
            getattr(job, command)()

    def rewind() -> None:
        request = st.session_state[key].get("resend") or {}
        if request.get("id") in sent:
            sent[request["id"]] = int(request["have"])

    def send() -> None:
        working, drawing = job is not None and job.active, catch_up()
        end = len(reel.items)
        start = min(sent.get(reel.id, 0), end)
        data = {
            "key": reel.key,
            "id": reel.id,
            "story": repr(reel.story),
            "start": start,
            "shots": bridge.pack([vars(reel.draw(i)) for i in range(start, end)]),
            "chapters": reel.chapters,
            "live": working or (drawing is not None and drawing.active),
            "working": working,
            "paused": job is not None and job.state == "paused",
            "note": next(filter(None, (_note(one) for one in (drawing, job) if one)), ""),
            "fps": fps,
        }
        bridge.mount("player", key, data, on_command_change=obey, on_resend_change=rewind)
        sent.clear()
        sent[reel.id] = end
        for one in (job, drawing):
            if one and one.error:
                text.error(one.error)

    if watched := job if job and job.active else catch_up() or job:
        jobs.watch(watched, send, _POLL_SECONDS)
    else:
        send()


def _note(job: Job) -> str:
    return "Stopped" if job.state == "stopped" else jobs.describe(job)
