"""The row of experiments, and the form for one's own."""

from typing import Any

import streamlit as st

from mvcore.errors import InputError
from mvcore.spec import SETTINGS, spell
from mvcore.sweeps import EXPERIMENTS, Experiment, own_experiment
from mvcore.sweeps.experiments import SWEEPABLE
from mvcore.sweeps.values import parse_values
from mvui.shell import text
from mvui.what_if import inquiry


def experiment_buttons() -> None:
    shown = inquiry.current()
    chosen = None
    with st.container(horizontal=True, gap="xsmall"):
        for name, experiment in EXPERIMENTS.items():
            is_shown = shown is not None and shown.experiment.source == experiment.source
            kind: Any = "primary" if is_shown else "secondary"
            if st.button(experiment.title, key=f"experiment_{name}", type=kind):
                chosen = experiment
        # A new key closes the popover, which would otherwise cover the results.
        with st.popover("Your own", key=f"own_{st.session_state.get('own_runs', 0)}", width=130):
            if own := _own_form():
                st.session_state["own_runs"] = st.session_state.get("own_runs", 0) + 1
                chosen = own
    if chosen:
        inquiry.begin(chosen)


def overview() -> None:
    st.markdown(
        "#### What happens if…?\n"
        "Each button repeats an experiment of the CPSPAN paper on the data in the sidebar, with "
        "the paper's equations alone (the plain recipe). Results fill in as they arrive; "
        "click one to watch that run train."
    )
    rows = [f"| **{e.title}** | {e.question} | {e.source} |" for e in EXPERIMENTS.values()]
    own = "| **Your own** | Vary any one or two settings. | |"
    st.markdown("\n".join(["| Experiment | Question | In the paper |", "|-|-|-|", *rows, own]))


def _own_form() -> Experiment | None:
    x, x_values = _setting_and_values("Vary", SWEEPABLE, SWEEPABLE.index("alpha"))
    y, y_values = _setting_and_values("Against", (None, *SWEEPABLE), 0)
    assert x is not None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seeds = st.number_input("Seeds", 1, 20, 2, key="own_seeds", persist_state="session")
        possible = y is None
        baselines = st.checkbox(
            "Baselines",
            key="own_baselines",
            persist_state="session",
            disabled=not possible,
            help="Simpler methods on the same masks, when one setting varies.",
        )
        if not st.button("Run", type="primary", icon=":material/play_arrow:"):
            return None
    try:
        return own_experiment(
            x,
            parse_values(x, x_values),
            y,
            parse_values(y, y_values) if y else (),
            seeds=seeds,
            baselines=baselines and possible,
        )
    except InputError as error:
        text.error(str(error))
        return None


def _setting_and_values(
    label: str, options: tuple[str | None, ...], index: int
) -> tuple[str | None, str]:
    with st.container(horizontal=True, width=460):
        name = st.selectbox(
            label,
            options,
            index,
            format_func=lambda name: SETTINGS[name].label if name else "Nothing",
            placeholder="Nothing",
            key=f"own_{label}",
            persist_state="session",
        )
        if name is None:
            return None, ""
        usual = ", ".join(map(spell, SETTINGS[name].choices or SETTINGS[name].grid))
        return name, st.text_input(
            f"Values of {SETTINGS[name].label.lower()}",
            usual,
            max_chars=300,
            key=f"own_{label}_{name}",
            persist_state="session",
        )
