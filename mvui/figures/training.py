"""Curves over the epochs, and the matching of two views: empty figures and their patches."""

import functools
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.cpspan.frames import Frame
from mvcore.runs import Step
from mvui.figures.theme import ALERT, GRID, MUTED, SEQUENTIAL, new_figure, plain

CURVES = {
    "losses": ("Losses, before α and β", ("reconstruction", "sample", "prototype")),
    "gap": ("Prototype gap", ("distance of matched prototypes / spread",)),
    "scores": ("Scores against the labels", ("ACC", "NMI", "ARI")),
}

MOST_MATCHED = 100


@functools.cache
def empty_curves(name: str) -> go.Figure:
    """One of ``CURVES``. Cached, so do not change it."""
    title, series = CURVES[name]
    dashes = ("solid", "dash", "dot")
    return new_figure(
        [
            {"type": "scatter", "mode": "lines", "name": label, "line": {"width": 3, "dash": dash}}
            for label, dash in zip(series, dashes, strict=False)
        ],
        title={"text": title, "y": 1, "yref": "container", "yanchor": "top", "pad": {"t": 8}},
        xaxis={"title": "Epoch", "rangemode": "tozero"},
        yaxis={"rangemode": "normal" if name == "scores" else "tozero"},
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
        margin={"t": 74},
        hovermode="x",
    )


def curve_patches(step: Step, pretrained_at: int) -> dict[str, dict[str, Any]]:
    """Add one step to each of ``CURVES``."""
    losses = step.frame.losses
    values = {
        "losses": (losses.reconstruction, losses.sample, losses.prototype),
        "gap": (step.frame.gap,),
        "scores": [step.scores[name] for name in ("acc", "nmi", "ari") if step.scores],
    }
    band = {
        "type": "rect",
        "x0": 0,
        "x1": pretrained_at,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": GRID,
        "line": {"width": 0},
        "layer": "below",
        "label": {"text": "pre-training", "textposition": "bottom center", "font": {"size": 12}},
    }
    return {
        name: {
            "extend": {i: {"x": [step.frame.epoch], "y": [float(y)]} for i, y in enumerate(series)},
            "layout": {"shapes": [band]},
        }
        for name, series in values.items()
    }


def empty_matching(first: str, second: str) -> go.Figure:
    """The costs D of Eq. 7 between two views' prototypes, with the matching P on top."""
    axis = {"showgrid": False, "constrain": "domain", "tickformat": "d"}
    return new_figure(
        [
            {
                "type": "heatmap",
                "colorscale": SEQUENTIAL,
                "reversescale": True,
                "zmin": 0,
                "colorbar": {"title": "D", "thickness": 12, "outlinecolor": MUTED},
                "hovertemplate": "%{y} to %{x}: %{z:.3g}<extra></extra>",
            },
            {
                "type": "scatter",
                "mode": "markers",
                "hoverinfo": "skip",
                "marker": {
                    "symbol": "circle",
                    "color": "white",
                    "line": {"color": ALERT, "width": 2},
                },
            },
        ],
        title="Squared distances D, and the matching P",
        xaxis={**axis, "title": f"Prototypes of {plain(second)}"},
        yaxis={**axis, "title": f"Prototypes of {plain(first)}", "scaleanchor": "x"},
        showlegend=False,
    )


def matching_patch(frame: Frame, first: int, second: int) -> dict[str, Any]:
    shown = (slice(MOST_MATCHED),) * 2
    cost = frame.cost(first, second)[shown].astype(np.float32)
    rows, columns = np.nonzero(frame.matching(first, second)[shown])
    size, ends = len(cost), [-0.5, len(cost) - 0.5]
    ticks = max(1, round(size / 12))
    return {
        "data": {0: {"z": cost}, 1: {"x": columns, "y": rows, "marker.size": max(4, 130 / size)}},
        "layout": {
            "xaxis.range": ends,
            "yaxis.range": ends[::-1],
            "xaxis.dtick": ticks,
            "yaxis.dtick": ticks,
        },
    }
