"""Messages that may quote users' text. Streamlit's own boxes would render it as Markdown."""

import html
import re

import streamlit as st


def error(message: str) -> None:
    _box(message, "error", "alert")


def warning(message: str) -> None:
    _box(message, "warning", "alert")


def note(message: str) -> None:
    _box(message, "note", "status")


def code(words: object) -> str:
    """A Markdown code span, the one place where links, images and HTML all stay text."""
    line = " ".join(str(words).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def _box(message: str, kind: str, role: str) -> None:
    st.html(f'<div class="mv-box mv-{kind}" role="{role}">{html.escape(message)}</div>')
