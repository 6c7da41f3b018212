"""The visitor's settings of the search for k. Like the RunSpec, they follow from page to page."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from mvcore.errors import InputError
from mvcore.spec import spell
from mvcore.spec.search import SEARCH_SETTINGS, SHARED_WITH_CPSPAN

# The name "alpha" belongs to CPSPAN's weight in the URL.
URL_KEYS = {
    name: "allowance" if name == "alpha" else name
    for name in SEARCH_SETTINGS
    if name not in SHARED_WITH_CPSPAN
}


def changes() -> dict[str, Any]:
    """The parameters of BanditClustering that are not at their defaults."""
    return st.session_state.get("search_changes", {})


def update(**values: Any) -> None:
    st.session_state["search_changes"] = {
        name: value
        for name, value in (changes() | values).items()
        if value != SEARCH_SETTINGS[name].default
    }


def read_url(texts: Mapping[str, str]) -> list[str]:
    """Take over a link's settings. Returns what had to be ignored."""
    problems = []
    for name, key in URL_KEYS.items():
        try:
            if key in texts:
                update(**{name: SEARCH_SETTINGS[name].parse(texts[key])})
        except InputError as error:
            problems.append(str(error).replace(name, key, 1))
    return problems


def to_strings() -> dict[str, str]:
    return {URL_KEYS[name]: spell(value) for name, value in changes().items()}
