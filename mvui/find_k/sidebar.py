"""The search's settings. Each widget's key is its name in the URL."""

from typing import Any

import streamlit as st

from mvcore.bandit import BanditClustering
from mvcore.bandit.policy import POLICIES
from mvcore.bandit.replicas import REPLICAS
from mvcore.bandit.rewards import REWARDS
from mvcore.bandit.settings import K_LIMIT
from mvui.shell import state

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

    def number(place: Any, name: str, label: str, help: str, *limits: float, **more: Any) -> None:
        more = {"key": name, "bind": "query-params", "value": _DEFAULTS[name], **more}
        chosen[name] = place.number_input(label, *limits, help=help, **more)

    def choice(name: str, label: str, help: str, options: tuple[str, ...]) -> None:
        chosen[name] = st.sidebar.selectbox(
            label, options, format_func=_NAMES.__getitem__, help=help, key=name, bind="query-params"
        )

    left, right = st.sidebar.columns(2, gap="xsmall")
    number(left, "k_min", "Least k", "The smallest k to try.", 2, K_LIMIT)
    help = "Left empty, it comes from the data and widens when larger k look promising."
    number(right, "k_max", "Most k", help, 2, K_LIMIT, placeholder="auto")
    unused = st.session_state.get("policy") == "ucb"
    help = "The share of pulls that go to a random k."
    number(left, "epsilon", "Epsilon", help, 0.0, 1.0, step=0.05, disabled=unused)
    help = "Q before any pull. No reward is above 1, so 1 makes every k worth a try."
    number(right, "initial_value", "Initial Q", help, 0.0, 100.0, step=0.1, disabled=unused)
    number(
        left, "n_neighbors", "Neighbours", "How many neighbours a sample has in each view.", 2, 100
    )
    number(right, "min_votes", "Votes", "How many views must agree on a consensus edge.", 1, 100)
    help = (
        "Connectivity counts the edges that are cut. Contrast sets them against chance, and asks "
        "how much more a further cluster would cut."
    )
    choice("reward", "Reward", help, REWARDS)
    help = "In the connectivity reward, the allowance for the cut's growth with k."
    unused = chosen["reward"] != "connectivity"
    # The name "alpha" belongs to CPSPAN's weight in the URL.
    number(
        st.sidebar, "alpha", "Alpha", help, 0.0, 100.0, step=1.0, key="allowance", disabled=unused
    )
    choice("policy", "Policy", "How the next k is chosen.", POLICIES)
    help = "Spectral clustering of one fused graph, or the fusion of one embedding a view."
    choice("replica", "Replica", help, REPLICAS)
    return chosen
