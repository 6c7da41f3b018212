"""Are the clusters real? The verdict beside the scores, and the evidence in a tab."""

import streamlit as st

from mvcore.assessment import assess
from mvcore.runs import Run
from mvui.shell import text


def verdict(run: Run) -> None:
    """One line for beside the scores. It never makes them wait."""
    if run.data is not None:
        found = assess(run.model, run.data)
        (text.note if found.clustered else text.warning)(found.statement)


def show(run: Run) -> None:
    """The body of the Evidence tab."""
    st.caption("The verdict compares the data with single clouds of the same covariance.")
