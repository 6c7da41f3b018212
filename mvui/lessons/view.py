"""Draws a lesson, and keeps the lesson and its control in the URL as ``lesson`` and ``at``."""

import html
from pathlib import Path

import streamlit as st

from mvcore.spec import spell
from mvui.lessons.catalogue import LESSONS
from mvui.shell import text, warmup
from mvui.shell.charts import chart

_FIGURE_HEIGHT = 530


def choose() -> str:
    """The row of lessons. Returns the name of the open one."""
    st.html(Path(__file__).with_name("lessons.css"))
    # Read once only: a rerun that overtakes our last change to the URL would undo that change.
    if "lesson" not in st.session_state:
        _read_url()
    numbered = {name: f"{n}. {lesson.tab}" for n, (name, lesson) in enumerate(LESSONS.items(), 1)}
    st.segmented_control(
        "Lesson",
        list(LESSONS),
        format_func=numbered.__getitem__,
        required=True,
        key="lesson",
        persist_state="session",
        label_visibility="collapsed",
        width="stretch",
    )
    return st.session_state["lesson"]


def show(name: str) -> None:
    lesson = LESSONS[name]
    left, right = st.columns([29, 71], gap="medium")
    with left, st.container(key="lesson_words"):
        st.subheader(lesson.title, anchor=False)
        st.markdown(lesson.words)
        st.html(f'<div class="mv-question">{html.escape(lesson.question)}</div>')
        value = st.select_slider(
            lesson.control,
            lesson.values,
            format_func=spell,
            key=f"at_{name}",
            persist_state="session",
        )
        readings = st.empty()
    if (st.query_params.get("lesson"), st.query_params.get("at")) != (name, spell(value)):
        st.query_params.update(lesson=name, at=spell(value))
    with right, st.container(key="lesson_answer"):
        remark = st.empty()
        if lesson.needs_torch and not warmup.training().done():
            remark.markdown("Loading PyTorch, once for this server…")
            warmup.training().result()
        answer = lesson.answer(value)
        remark.markdown(answer.remark)
        for i, column in enumerate(st.columns(len(answer.figures))):
            with column:
                chart(answer.figures[i], key=f"{name}_{i}", height=_FIGURE_HEIGHT)
    cells = (
        f"<div><span>{html.escape(label)}</span><b>{reading}</b></div>"
        for label, reading in answer.readings.items()
    )
    readings.html(f'<div class="mv-readings">{"".join(cells)}</div>')


def _read_url() -> None:
    first = next(iter(LESSONS))
    name, at = st.query_params.get("lesson", first), st.query_params.get("at")
    st.session_state["lesson"] = name if name in LESSONS else first
    if name not in LESSONS:
        text.warning(f"There is no lesson {name[:40]!r}. The lessons are {', '.join(LESSONS)}.")
    elif at is not None:
        values = {spell(value): value for value in LESSONS[name].values}
        if (value := values.get(at.removesuffix(".0"))) is None:
            text.warning(f"This lesson's control has no {at[:40]!r}. It takes {', '.join(values)}.")
        else:
            st.session_state[f"at_{name}"] = value
