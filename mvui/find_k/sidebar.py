"""The widgets of the search's settings."""

from typing import Any

import streamlit as st

from mvcore.spec import spell
from mvcore.spec.search import (
    OPTIMISTIC_VALUE,
    SEARCH_SETTINGS,
    USUAL_EPSILON,
    SearchSettings,
    from_run,
)
from mvui.shell import controls, search_state, state

_NAMES = {
    "epsilon_greedy": "Epsilon-greedy (paper)",
    "ucb": "UCB",
    "connectivity": "Connectivity (paper)",
    "fusion": "Fusion (paper)",
    "subsamples": "Two subsamples",
    "iteration": "One iteration (paper)",
}
_STEPS = {"epsilon": 0.05, "initial_value": 0.1, "alpha": 1.0, "budget": 10}


def search_settings() -> dict[str, Any]:
    """Draw the controls, and return the parameters of BanditClustering that they stand for."""
    now = SearchSettings(**search_state.changes())
    greedy = now.policy_in_use == "epsilon_greedy"
    with st.sidebar:
        _numbers(now, k_min="", k_max="auto")
        _choice("policy", now.policy_in_use)
        _numbers(
            now,
            epsilon=spell(USUAL_EPSILON) if greedy else "unused",
            initial_value=spell(OPTIMISTIC_VALUE) if greedy else "unused",
        )
        _numbers(now, n_neighbors="", min_votes="")
        _choice("reward", now.reward)
        if now.reward == "connectivity":
            _numbers(now, alpha="")
        _choice("replica", now.replica)
        _choice("trial", now.trial)
        _numbers(now, budget="auto")
    return search_state.changes() | from_run(state.spec())


def complaint(settings: dict[str, Any]) -> str:
    """What is wrong with settings that are each right alone, in the words of the controls."""
    now = SearchSettings(**settings)
    if now.k_max is None or now.k_min <= now.k_max:
        return ""
    least, most = (SEARCH_SETTINGS[name].label for name in ("k_min", "k_max"))
    return f"{most} is {now.k_max}, but must be at least {least}, which is {now.k_min}."


def _numbers(now: SearchSettings, **placeholders: str) -> None:
    columns = st.columns(len(placeholders), gap="xsmall")
    for column, (name, placeholder) in zip(columns, placeholders.items(), strict=True):
        about, value = SEARCH_SETTINGS[name], getattr(now, name)
        optional = about.default is None
        column.number_input(
            min_value=about.kind(about.least),
            max_value=about.kind(about.most),
            value=None if optional else value,
            step=_STEPS.get(name),
            placeholder=placeholder,
            **_tied(name, value, resend=optional and value is not None),
        )


def _choice(name: str, value: str) -> None:
    choices = SEARCH_SETTINGS[name].choices
    st.selectbox(
        options=choices,
        index=choices.index(value),
        format_func=lambda choice: _NAMES.get(choice, choice.capitalize()),
        **_tied(name, value),
    )


def _tied(name: str, value: Any, resend: bool = False) -> dict[str, Any]:
    return controls.tied(SEARCH_SETTINGS[name], f"search_{name}", value, _adopt, resend)


def _adopt(name: str, value: Any) -> None:
    """Epsilon and Initial Q belong to epsilon-greedy: they choose it, and go when it does."""
    if name in ("epsilon", "initial_value") and value is not None:
        search_state.update(policy="epsilon_greedy")
    elif name == "policy":
        search_state.update(epsilon=None, initial_value=None)
    search_state.update(**{name: round(value, 6) if isinstance(value, float) else value})
