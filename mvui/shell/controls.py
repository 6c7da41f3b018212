"""The widgets of RunSpec's fields. The spec is the truth; each widget only shows and changes it.

Streamlit sends a value from session state once. A slow browser that draws a widget only after the
next rerun falls back on the widget's default, so the default is the spec's value too.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.data.catalogue import CATALOGUE
from mvcore.errors import InputError
from mvcore.runs import values_in_use
from mvcore.spec import SETTINGS, Setting, spell
from mvui.shell import state, text

_UPLOAD = "your upload"
_WEIGHTS = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)
_CHOICE_NAMES = {"class": "By class", "value": "By value"}


def data_sidebar() -> MultiViewData:
    """Draw the data and missingness controls, and return the data with its views hidden."""
    with st.sidebar:
        setting("sample")
        setting("missing_rate")
        rates = st.empty()
        left, right = st.columns([3, 2], gap="xsmall")
        with left:
            setting("mechanism")
        with right:
            setting("seed")
    try:
        data = state.shown_data()
    except InputError as error:
        text.error(str(error))
        st.stop()
    rates.caption(
        f"**{data.missing_rate:.0%}** of samples lack a view; "
        f"**{data.missing_pair_rate:.0%}** of all their views are missing."
    )
    return data


def setting(name: str, recipe: str | None = None) -> None:
    """Draw the widget of one field of the shared RunSpec. ``recipe`` gives it other defaults."""
    about, value = SETTINGS[name], getattr(state.spec(), name)
    usual: Any = _usual(name, recipe) if about.for_model else None
    if name == "sample":
        _data_set()
    elif name == "missing_rate":
        least, most = float(about.least), float(about.most)
        st.slider(min_value=least, max_value=most, value=value, step=0.05, **_tied(name, value))
    elif name in ("alpha", "beta"):
        _weight(name, value, usual)
    elif name == "recipe":
        st.segmented_control(
            options=about.choices,
            default=value,
            required=True,
            format_func=str.capitalize,
            width="stretch",
            **_tied(name, value),
        )
    elif about.choices:
        value = usual if value is None else value
        st.selectbox(
            options=about.choices,
            index=about.choices.index(value),
            format_func=lambda choice: _CHOICE_NAMES.get(choice, choice.capitalize()),
            **_tied(name, value),
        )
    else:
        optional = about.default is None
        st.number_input(
            min_value=about.kind(about.least),
            max_value=about.kind(about.most),
            # Only an empty default lets a field be cleared, so there the value is sent again.
            value=None if optional else value,
            placeholder=spell(usual) if optional else None,
            **_tied(name, value, resend=optional and value is not None),
        )


def more_settings(recipe: str | None = None) -> None:
    """The settings that few visitors need. Drawn only when open: each widget delays the page."""
    with st.expander("More settings", key="more_settings", on_change="rerun") as more:
        if more.open:
            for name in (name for name, about in SETTINGS.items() if about.advanced):
                setting(name, recipe)


def _data_set() -> None:
    titles = {name: sample.title for name, sample in CATALOGUE.items()}
    if upload := state.upload():
        titles = {_UPLOAD: f"Yours: {upload.name}", **titles}
    name = state.spec().sample
    tied = _tied("sample", name or _UPLOAD)
    tied["help"] = f"{CATALOGUE[name].description} {CATALOGUE[name].credit}." if name else None
    index = list(titles).index(name or _UPLOAD)
    st.selectbox(options=list(titles), index=index, format_func=titles.__getitem__, **tied)


def _usual(name: str, recipe: str | None) -> Any:
    spec = state.spec()
    return values_in_use(spec.replace(recipe=recipe or spec.recipe, **{name: None}))[name]


def _weight(name: str, value: float | None, usual: float) -> None:
    def adopt(name: str, weight: float) -> None:
        # Back at the recipe's own weight, the setting follows the recipe again.
        state.update(**{name: None if weight == usual else weight})

    value = float(usual if value is None else value)
    st.select_slider(
        options=sorted({float(weight) for weight in (*_WEIGHTS, usual, value)}),
        value=value,
        format_func="{:g}".format,
        **tied(SETTINGS[name], f"setting_{name}", value, adopt),
    )


def tied(
    about: Setting, key: str, value: Any, adopt: Callable[[str, Any], None], resend: bool = False
) -> dict[str, Any]:
    """The arguments that make a widget show ``value``, and pass its changes to ``adopt``."""
    unconfirmed = st.session_state.setdefault("unconfirmed_widgets", set())
    if st.session_state.get(key, ...) != value or (resend and key in unconfirmed):
        st.session_state[key] = value
        unconfirmed.add(key)

    def on_change() -> None:
        # The browser has drawn the controls. A value sent again would now undo what is typed.
        unconfirmed.clear()
        adopt(about.name, st.session_state[key])

    return {"label": about.label, "help": about.help, "key": key, "on_change": on_change}


def _tied(name: str, value: Any, resend: bool = False) -> dict[str, Any]:
    return tied(SETTINGS[name], f"setting_{name}", value, _adopt, resend)


def _adopt(name: str, value: Any) -> None:
    if name == "sample":
        state.choose_data(None if value == _UPLOAD else value)
    else:
        state.update(**{name: round(value, 6) if isinstance(value, float) else value})
