"""Parts of the first page that stand on their own: the inspector, exports and the run history."""

from pathlib import Path

import streamlit as st


def add_style() -> None:
    st.html(Path(__file__).with_name("panels.css"))
