"""The losses over the epochs, and the matching of two views: figures and their patches."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.cpspan.frames import Frame
from mvcore.runs import Step
from mvcore.spec import ModelSettings
from mvui.figures.theme import ALERT, MUTED, SEQUENTIAL, new_figure, plain

MOST_MATCHED = 100

_LOSSES = {
    "reconstruction": "reconstruction",
    "sample": "sample alignment",
    "prototype": "prototype alignment",
    "pull": "pull to starting groups",
}


def losses_in_use(settings: ModelSettings) -> dict[str, str]:
    """The fields of ``Losses`` that training lowers under these settings, and their names."""
    alpha, beta = (0, 0) if settings.align_epochs == 0 else (settings.alpha, settings.beta)
    weights = (1, alpha, beta, beta * (settings.anchors == "groups"))
    return dict(term for term, weight in zip(_LOSSES.items(), weights, strict=True) if weight)


def empty_losses(settings: ModelSettings) -> go.Figure:
    """A panel for each loss in use, since their sizes differ too much to share an axis."""
    labels = list(losses_in_use(settings).values())
    traces, axes = [], {}
    for i in range(len(labels)):
        axis = f"{i + 1}" if i else ""
        traces.append(
            {"type": "scatter", "mode": "lines", "xaxis": f"x{axis}", "yaxis": f"y{axis}"}
        )
        domain = [(i + 0.2 * bool(i)) / len(labels), (i + 1) / len(labels)]
        axes[f"xaxis{axis}"] = {"domain": domain, "anchor": f"y{axis}", "title": "Epoch"}
        axes[f"yaxis{axis}"] = {"anchor": f"x{axis}", "rangemode": "tozero"}
    return new_figure(traces, showlegend=False, margin={"t": 30}, **axes)


def losses_patch(steps: Sequence[Step], settings: ModelSettings) -> dict[str, Any]:
    """The losses of these steps, before their weights."""
    labels = losses_in_use(settings)
    if steps and math.isnan(steps[0].frame.losses.pull) and "pull" in labels:
        labels |= {"prototype": "prototype alignment + pull", "pull": "pull: not recorded apart"}
    traces, notes = {}, []
    for i, (name, label) in enumerate(labels.items()):
        values = [float(getattr(step.frame.losses, name)) for step in steps]
        epochs = [step.frame.epoch for step in steps]
        traces[i] = {"x": epochs, "y": values, "name": label, "line.width": 2.5}
        place = {"xref": f"x{i + 1 if i else ''} domain", "x": 0.5, "yref": "paper", "y": 1}
        words = f"<b>{label.capitalize()}</b>"
        notes.append({"text": words, "showarrow": False, "yanchor": "bottom", **place})
    return {"data": traces, "layout": {"annotations": notes}}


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
