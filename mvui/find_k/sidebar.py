"""The search's settings. Each widget's key is its name in the URL."""

from typing import Any

import streamlit as st

from mvcore.bandit import BanditClustering
from mvcore.bandit.settings import K_LIMIT
from mvui import state

_DEFAULTS = BanditClustering().get_params()
_NAMES = {
    "epsilon_greedy": "Epsilon-greedy",
    "ucb": "UCB",
    "contrast": "Contrast",
    "connectivity": "Connectivity (paper)",
    "spectral": "Spectral",
    "fusion": "Fusion (paper)",
}


def search_settings() -> dict[str, Any]:
    """Draw the controls, and return the parameters of BanditClustering that they stand for."""
    chosen: dict[str, Any] = {"random_state": state.spec().seed}

    def number(name: str, label: str, help: str, least: float, most: float, **more: Any) -> None:
        more = {"key": name, "bind": "query-params", "help": help, **more}
        chosen[name] = st.number_input(label, least, most, _DEFAULTS[name], **more)

    def choice(name: str, label: str, help: str, options: tuple[str, ...]) -> None:
        chosen[name] = st.selectbox(
            label, options, format_func=_NAMES.__getitem__, help=help, key=name, bind="query-params"
        )

    with st.sidebar:
        with st.container(horizontal=True, gap="xsmall"):
            number("k_min", "Least k", "The smallest k to try.", 2, K_LIMIT)
            number(
                "k_max",
                "Most k",
                "Left empty, it comes from the data and widens when larger k look promising.",
                2,
                K_LIMIT,
                placeholder="auto",
            )
        greedy = st.session_state.get("policy") != "ucb"
        with st.container(horizontal=True, gap="xsmall"):
            number(
                "epsilon",
                "Epsilon",
                "The share of pulls that go to a random k.",
                0.0,
                1.0,
                step=0.05,
                disabled=not greedy,
            )
            number(
                "initial_value",
                "Initial Q",
                "Q before any pull. No reward is above 1, so 1 makes every k worth a try.",
                0.0,
                100.0,
                step=0.1,
                disabled=not greedy,
            )
        with st.container(horizontal=True, gap="xsmall"):
            number("n_neighbors", "Neighbours", "Neighbours of a sample in each graph.", 2, 100)
            number("min_votes", "Votes", "Views that must agree on a consensus edge.", 1, 100)
        choice(
            "reward",
            "Reward",
            "Connectivity counts the cut edges. Contrast sets them against chance, and asks how "
            "much one more cluster would cut.",
            ("contrast", "connectivity"),
        )
        number(
            "alpha",
            "Alpha",
            "In the connectivity reward, the allowance for the cut's growth with k.",
            0.0,
            100.0,
            step=1.0,
            key="allowance",
            disabled=chosen["reward"] != "connectivity",
        )
        choice("policy", "Policy", "How the next k is chosen.", ("epsilon_greedy", "ucb"))
        choice(
            "replica",
            "Replica",
            "Spectral clustering of one fused graph, or the fusion of an embedding a view.",
            ("spectral", "fusion"),
        )
    return chosen
