"""The bandit's arms and curves. Each has an empty figure, and a patch that shows one pull."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.bandit import Arms, Pull
from mvui.figures.theme import ACCENT, INK, MUTED, WARM, new_figure

type Patch = dict[str, Any]

CAPTIONED_TITLE = {"subtitle": {"font": {"size": 13}}, "y": 0.98, "yanchor": "top"}
_LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
# Margins that follow the labels would make a film jitter, and cost time in every frame.
_MARGIN = {"l": 58, "r": 12, "t": 40, "b": 42, "autoexpand": False}
_IDLE = "rgba(138,147,163,0.55)"
_UNTRIED = "rgba(138,147,163,0.16)"
_BANDS = {ACCENT: "rgba(47,134,224,0.22)", WARM: "rgba(230,159,0,0.22)"}
_MOST_TICKS = 12


def search_figure(pulls: Sequence[Pull]) -> go.Figure:
    """Every k's Q and pulls at the end of a search, such as ``fitted.history_``."""
    return _filled(arms_figure(), [result_patch(pulls)])


def convergence_figure(pulls: Sequence[Pull]) -> go.Figure:
    """Every k's Q against the pulls."""
    return _played(values_figure(), values_patch, pulls)


def earnings_figure(pulls: Sequence[Pull]) -> go.Figure:
    """Each pull's reward, and their running mean."""
    return _played(rewards_figure(), rewards_patch, pulls)


def k_ticks(ks: np.ndarray) -> dict[str, int]:
    """An axis's ticks, on whole numbers only."""
    steps = (1, 2, 5, 10, 20, 50, 100)
    return {"tick0": 0, "dtick": next(s for s in steps if len(ks) <= _MOST_TICKS * s)}


def arms_figure() -> go.Figure:
    """Q above and pulls below, a bar a k, for :func:`choice_patch` and :func:`result_patch`."""
    return new_figure(
        [
            go.Bar(
                error_y={"color": INK, "thickness": 1.2, "width": 0},
                hovertemplate="k = %{x}: Q = %{y:.3f}<extra></extra>",
            ),
            go.Bar(yaxis="y2", hovertemplate="k = %{x}: %{y} pulls<extra></extra>"),
            go.Scatter(
                mode="markers+text",
                marker={"symbol": "triangle-down", "size": 12},
                cliponaxis=False,
                hoverinfo="skip",
            ),
            go.Scatter(
                mode="markers",
                marker={"symbol": "diamond", "size": 11, "line": {"color": INK, "width": 1.5}},
                hovertemplate="k = %{x} earned %{y:.3f}<extra></extra>",
            ),
            go.Scatter(
                mode="lines", line={"color": ACCENT, "width": 1.2, "dash": "dot"}, hoverinfo="skip"
            ),
        ],
        title=CAPTIONED_TITLE,
        xaxis={"title": "k", "anchor": "y2"},
        yaxis={"title": "Q", "domain": [0.27, 1]},
        yaxis2={"title": "Pulls", "domain": [0, 0.2], "nticks": 3, "tickformat": "d"},
        margin={**_MARGIN, "t": 62},
        bargap=0.15,
        showlegend=False,
    )


def choice_patch(pull: Pull) -> Patch:
    """The arms as the policy saw them, the arm that it chose, and what that earned."""
    word, color = ("explore", WARM) if pull.explored else ("exploit", ACCENT)
    patch = _arms_patch(pull.before, pull.k, word, color, at_least=pull.reward)
    patch["data"][3] = {"x": [pull.k], "y": [pull.reward], "marker.color": color}
    patch["layout"]["title.text"] = f"Q before pull {pull.step}, and its reward (◆)"
    return patch


def result_patch(pulls: Sequence[Pull]) -> Patch:
    """The arms after the last pull, with the winner marked."""
    arms = pulls[-1].after
    patch = _arms_patch(arms, arms.leader, "highest Q", ACCENT)
    patch["layout"]["title.text"] = ending(arms)
    return patch


def ending(arms: Arms) -> str:
    """Why a search stopped at these arms."""
    n_pulls = f"{arms.pulls.sum():,} pull{'s' * bool(arms.pulls.sum() > 1)}"
    if arms.settled:
        return f"Settled on k = {arms.leader} after {n_pulls}"
    return f"Budget of {n_pulls} spent: k = {arms.leader} leads"


def values_figure() -> go.Figure:
    """Every arm's Q against the pulls (Fig. 4b), for :func:`values_patch` to extend."""
    quiet = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}
    others = go.Scatter(line={"color": _IDLE, "width": 1, "shape": "hv"}, **quiet)
    marked = [
        trace
        for color in (WARM, ACCENT)
        for trace in (
            go.Scatter(fill="toself", fillcolor=_BANDS[color], line={"width": 0}, **quiet),
            go.Scatter(mode="lines", line={"color": color, "width": 2.5}),
        )
    ]
    return new_figure(
        [others, others, *marked],
        title="Q over time",
        xaxis={"title": "Pull"},
        yaxis={"title": "Q"},
        margin=_MARGIN,
        legend={**_LEGEND, "traceorder": "reversed", "font": {"size": 12}},
    )


def values_patch(pulls: Sequence[Pull], i: int) -> Patch:
    """An arm's line starts at its first pull. The leader and its challenger have their bands."""
    pull, arms, so_far = pulls[i], pulls[i].after, pulls[: i + 1]
    own = [one for one in so_far if one.k == pull.k][-2:]
    steps, values = [p.step for p in own], [p.values[p.after.index(p.k)] for p in own]
    # An arm's line grows when it is pulled. The open ends from there to now are drawn afresh.
    last_pulled = {one.k: one.step for one in so_far}
    ends = np.full((2, len(last_pulled), 3), np.nan, dtype=np.float32)
    ends[0, :, 0], ends[0, :, 1] = list(last_pulled.values()), pull.step
    ends[1, :, :2] = arms.values[[arms.index(k) for k in last_pulled], None]
    data: dict[int, dict[str, Any]] = {1: {"x": ends[0].ravel(), "y": ends[1].ravel()}}
    for trace, k, role in ((2, arms.challenger, "challenges"), (4, arms.leader, "leads")):
        if k in last_pulled and (role == "leads" or k != arms.leader):
            data[trace], data[trace + 1] = _band_and_line(so_far, k, f"k = {k} {role}")
    return {
        "extend": {0: {"x": [*steps, None], "y": [*values, None]}},
        "data": data,
        "layout": {"xaxis.range": _pull_range(pull), "yaxis.range": [0, _top(arms)]},
    }


def rewards_figure() -> go.Figure:
    """Each pull's reward and their running mean (Fig. 4a), for :func:`rewards_patch` to extend."""
    return new_figure(
        [
            go.Scatter(name="Exploit", mode="markers", marker={"color": ACCENT, "size": 6}),
            go.Scatter(name="Explore", mode="markers", marker={"color": WARM, "size": 6}),
            go.Scatter(name="Mean", mode="lines", line={"color": MUTED, "width": 2.5}),
        ],
        title="Rewards",
        xaxis={"title": "Pull"},
        yaxis={"title": "Reward", "rangemode": "tozero"},
        margin=_MARGIN,
        legend={**_LEGEND, "font": {"size": 12}},
        showlegend=True,
    )


def rewards_patch(pulls: Sequence[Pull], i: int) -> Patch:
    pull = pulls[i]
    mean = pull.values @ pull.pulls / pull.step
    return {
        "extend": {
            int(pull.explored): {"x": [pull.step], "y": [pull.reward]},
            2: {"x": [pull.step], "y": [mean]},
        },
        "layout": {"xaxis.range": _pull_range(pull)},
    }


def _arms_patch(arms: Arms, k: int, word: str, color: str, at_least: float = 0) -> Patch:
    ks, tried = arms.ks, arms.pulls > 0
    colors = np.where(ks == k, color, np.where(tried, _IDLE, _UNTRIED)).tolist()
    bars = {"x": ks.astype(np.int16), "marker.color": colors}
    span, top = [int(ks[0]) - 0.7, int(ks[-1]) + 0.7], max(_top(arms), at_least)
    # Untried arms may stand far above the rest, so they are drawn to the top of the axis only.
    heights = np.minimum(arms.values, top)
    side = "right" if k < ks.mean() else "left"
    if not tried.all():
        note = f"Pale: not tried yet, so Q = {arms.initial_value:g}"
    else:
        note = "It settles once all other whiskers end below the dotted line"
    return {
        "data": {
            0: {**bars, "y": heights, "error_y.array": np.where(tried, arms.margins, 0)},
            1: {**bars, "y": arms.pulls.astype(np.int32)},
            2: {
                "x": [k],
                "y": [1.08 * top],
                "text": [word],
                "textposition": f"middle {side}",
                "marker.color": color,
            },
            4: {"x": span, "y": [arms.bar_to_settle] * 2 if tried.all() and len(ks) > 1 else []},
        },
        "layout": {
            "title.subtitle.text": note,
            "xaxis.range": span,
            "xaxis.dtick": k_ticks(ks)["dtick"],
            "yaxis.range": [0, 1.15 * top],
            "yaxis2.range": [0, max(4, int(arms.pulls.max()))],
        },
    }


def _top(arms: Arms) -> float:
    """Room for every whisker, in steps, so that the axis seldom moves."""
    highest = arms.upper[arms.pulls > 0].max(initial=0) if arms.pulls.any() else 1
    return math.floor(10 * highest + 1) / 10


def _pull_range(pull: Pull) -> list[int]:
    return [0, 20 * math.ceil((pull.step + 1) / 20)]


def _band_and_line(pulls: Sequence[Pull], k: int, name: str) -> tuple[Patch, Patch]:
    """One arm's interval and Q from its first pull to the last of ``pulls``, as stairs."""
    own = [pull for pull in pulls if pull.k == k]
    x = np.repeat([pull.step for pull in (*own, pulls[-1])], 2)[1:-1]
    states = [pull.after for pull in (*own[:-1], pulls[-1])]
    values = np.repeat([arms.values[arms.index(k)] for arms in states], 2)
    margins = np.repeat([arms.margins[arms.index(k)] for arms in states], 2)
    outline = np.append(values + margins, (values - margins)[::-1])
    return {"x": np.append(x, x[::-1]), "y": outline}, {"x": x, "y": values, "name": name}


def _played(
    figure: go.Figure, patch: Callable[[Sequence[Pull], int], Patch], pulls: Sequence[Pull]
) -> go.Figure:
    return _filled(figure, [patch(pulls, i) for i in range(len(pulls))])


def _filled(figure: go.Figure, patches: list[Patch]) -> go.Figure:
    """What the player shows at the last of ``patches``."""
    joined: dict[int, dict[str, list[Any]]] = {}
    for patch in patches:
        for trace, values in patch.get("extend", {}).items():
            for name, more in values.items():
                joined.setdefault(trace, {}).setdefault(name, []).extend(more)
    for trace, values in (joined | patches[-1].get("data", {})).items():
        figure.data[trace].update(values)
    return figure.update_layout(patches[-1]["layout"])
