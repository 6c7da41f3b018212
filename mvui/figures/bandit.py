"""The bandit's arms and curves, pull by pull, and the score of every k."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.bandit import Comparison, Frame
from mvui.figures.theme import ACCENT, INK, MUTED, WARM, new_figure

_LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
# Margins that follow the labels would make a film jitter, and cost time in every frame.
_MARGIN = {"l": 62, "r": 12, "t": 40, "b": 46, "autoexpand": False}
_IDLE = "rgba(138,147,163,0.55)"


def move(frame: Frame) -> str:
    return "explore" if frame.explored else "exploit"


def arms_figure() -> go.Figure:
    """Q above and pulls below, a bar a k, for :func:`arms_patch` to fill."""
    return new_figure(
        [
            go.Bar(hovertemplate="k = %{x}: Q = %{y:.3f}<extra></extra>"),
            go.Bar(yaxis="y2", hovertemplate="k = %{x}: %{y} pulls<extra></extra>"),
            go.Scatter(
                mode="markers+text",
                marker={"symbol": "triangle-down", "size": 13},
                textposition="top center",
                cliponaxis=False,
                hoverinfo="skip",
            ),
            go.Scatter(
                mode="markers",
                marker={"color": INK, "size": 5},
                hovertemplate="k = %{x}: reward %{y:.3f}<extra></extra>",
            ),
        ],
        title="Each k's Q-estimate, latest reward (dot) and pulls",
        xaxis={"title": "k", "anchor": "y2", "tickformat": "d"},
        yaxis={"title": "Q", "domain": [0.3, 1]},
        yaxis2={"title": "Pulls", "domain": [0, 0.22], "nticks": 3, "tickformat": "d"},
        margin=_MARGIN,
        bargap=0.15,
        showlegend=False,
    )


def arms_patch(frame: Frame) -> dict[str, Any]:
    highlight = WARM if frame.explored else ACCENT
    colors = [highlight if k == frame.k else _IDLE for k in frame.ks]
    bars = {"x": frame.ks.astype(np.int16), "marker.color": colors}
    top = max(float(frame.values.max()), 0.05)
    pointer = {
        "x": [frame.k],
        "y": [_value(frame, frame.k) + 0.06 * top],
        "text": [move(frame)],
        "marker.color": highlight,
    }
    return {
        "data": {
            0: {**bars, "y": frame.values.astype(np.float32)},
            1: {**bars, "y": frame.pulls.astype(np.int32)},
            2: pointer,
            3: {"x": bars["x"], "y": frame.rewards.astype(np.float32)},
        },
        "layout": {
            "xaxis.range": [int(frame.ks[0]) - 0.7, int(frame.ks[-1]) + 0.7],
            "yaxis.range": [0, 1.25 * top],
            "yaxis2.range": [0, max(4, int(frame.pulls.max()))],
        },
    }


def values_figure() -> go.Figure:
    """Every arm's Q against the pulls (Fig. 4b), for :func:`values_patch` to extend."""
    others = {
        "mode": "lines",
        "line": {"color": _IDLE, "width": 1, "shape": "hv"},
        "hoverinfo": "skip",
    }
    return new_figure(
        [
            go.Scatter(name="Other k", **others),
            go.Scatter(showlegend=False, **others),
            go.Scatter(mode="lines", line={"color": ACCENT, "width": 3, "shape": "hv"}),
        ],
        title="Q over time",
        xaxis={"title": "Pull", "rangemode": "tozero"},
        yaxis={"title": "Q", "rangemode": "tozero"},
        margin=_MARGIN,
        legend=_LEGEND,
    )


def values_patch(frames: Sequence[Frame], i: int) -> dict[str, Any]:
    frame = frames[i]
    steps, values = _history(frames, i, frame.k)
    lead_steps, lead_values = _history(frames, i, frame.leader)
    # An arm's line grows when it is pulled. The open ends from there to now are drawn afresh.
    last_pulled = dict.fromkeys(frame.ks.tolist(), 0) | {f.k: f.step for f in frames[: i + 1]}
    ends = np.full((2, len(frame.ks), 3), np.nan, dtype=np.float32)
    ends[0, :, 0], ends[0, :, 1] = list(last_pulled.values()), frame.step
    ends[1, :, :2] = frame.values[:, None]
    return {
        "extend": {0: {"x": [*steps[-2:], None], "y": [*values[-2:], None]}},
        "data": {
            1: {"x": ends[0].ravel(), "y": ends[1].ravel()},
            2: {
                "x": [*lead_steps, frame.step],
                "y": [*lead_values, lead_values[-1]],
                "name": f"k = {frame.leader} (leads)",
            },
        },
    }


def rewards_figure() -> go.Figure:
    """Each pull's reward and their running mean (Fig. 4a), for :func:`rewards_patch` to extend."""
    return new_figure(
        [
            go.Scatter(name="Exploit", mode="markers", marker={"color": ACCENT, "size": 6}),
            go.Scatter(
                name="Explore",
                mode="markers",
                marker={"color": WARM, "size": 8, "symbol": "diamond"},
            ),
            go.Scatter(name="Average", mode="lines", line={"color": INK, "width": 2.5}),
        ],
        title="Reward",
        xaxis={"title": "Pull", "rangemode": "tozero"},
        yaxis={"title": "Reward", "rangemode": "tozero"},
        margin=_MARGIN,
        legend=_LEGEND,
        showlegend=True,
    )


def rewards_patch(frames: Sequence[Frame], i: int) -> dict[str, Any]:
    frame = frames[i]
    average = sum(earlier.reward for earlier in frames[: i + 1]) / (i + 1)
    return {
        "extend": {
            int(frame.explored): {"x": [frame.step], "y": [frame.reward]},
            2: {"x": [frame.step], "y": [average]},
        }
    }


def criteria_figure(comparison: Comparison, chosen_k: int) -> go.Figure:
    """The converged reward of every k (Fig. 5) above three classic criteria, each with its pick."""
    panels = [
        ("reward", "Converged reward", comparison.reward, [0.66, 1]),
        ("silhouette", "Silhouette", comparison.silhouette, [0.44, 0.57]),
        ("elbow", "Elbow", comparison.inertia, [0.22, 0.35]),
        ("eigengap", "Eigengap", comparison.eigengap, [0, 0.13]),
    ]
    figure = new_figure(
        xaxis={"title": "k", "anchor": "y4", "tickformat": "d"},
        showlegend=False,
        margin={"t": 30},
    )
    for number, (name, title, scores, domain) in enumerate(panels, start=1):
        pick, suffix = comparison.picks[name], str(number) if number > 1 else ""
        is_pick = comparison.ks == pick
        figure.add_scatter(
            x=comparison.ks,
            y=scores,
            yaxis=f"y{suffix}",
            mode="lines+markers",
            line={"color": ACCENT if name == "reward" else MUTED},
            marker={
                "size": np.where(is_pick, 14, 7 if len(scores) < 50 else 3),
                "symbol": np.where(is_pick, "star", "circle"),
                "opacity": 1,
                "line": {"width": 0},
            },
            hovertemplate="k = %{x}: %{y:.3f}<extra></extra>",
        )
        figure.update_layout({f"yaxis{suffix}": {"domain": domain, "nticks": 3}})
        figure.add_annotation(
            text=f"<b>{title}</b> picks {pick}",
            x=0,
            y=domain[1],
            xref="paper",
            yref="paper",
            yanchor="bottom",
            showarrow=False,
        )
    line = {"color": WARM, "dash": "dot"}
    return figure.add_shape(
        type="line", x0=chosen_k, x1=chosen_k, y0=0, y1=1, yref="paper", line=line
    )


def _value(frame: Frame, k: int) -> float:
    return float(frame.values[k - frame.ks[0]])


def _history(frames: Sequence[Frame], i: int, k: int) -> tuple[list[int], list[float]]:
    """When an arm's Q changed up to frame i, and to what, beginning with its initial value."""
    pulls = [frame for frame in frames[: i + 1] if frame.k == k]
    steps = [0] + [frame.step for frame in pulls]
    return steps, [frames[0].initial_value] + [_value(frame, k) for frame in pulls]
