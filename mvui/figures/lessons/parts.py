"""Traces and layout that the lessons' figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvui.figures.colors import color
from mvui.figures.theme import INK, MUTED, new_figure

Trace = dict[str, Any]

LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 0,
    "yanchor": "top",
    "font": {"size": 15},
    "itemsizing": "trace",
    "itemclick": False,
    "itemdoubleclick": False,
}
BARE_AXIS = {
    "showticklabels": False,
    "ticks": "",
    "showgrid": False,
    "fixedrange": True,
    "automargin": False,
}


def plane(traces: Sequence[Trace], title: str, reach: float) -> go.Figure:
    """A framed plane round the origin, on one scale in both directions."""
    axis = {**BARE_AXIS, "range": [-reach, reach], "showline": True, "mirror": True}
    return new_figure(
        traces,
        title=title,
        xaxis=axis,
        yaxis={**axis, "scaleanchor": "x"},
        legend=LEGEND,
        showlegend=True,
        margin={"l": 2, "r": 2, "t": 36, "b": 64, "autoexpand": False},
    )


def dots(points: np.ndarray, groups: Any = None, **marker: Any) -> Trace:
    if groups is not None:
        marker["color"] = [color(group) for group in groups]
    return {**_unlisted(points), "mode": "markers", "marker": {"size": 7, "opacity": 0.7, **marker}}


def crosses(points: np.ndarray) -> Trace:
    """Samples that are hidden."""
    return dots(points, symbol="x-thin", size=6, line={"color": MUTED, "width": 1.2})


def stars(points: np.ndarray, groups: Any = None, **marker: Any) -> Trace:
    look = {"symbol": "star", "size": 24, "opacity": 1, "line": {"color": INK, "width": 1.5}}
    return dots(points, groups, **look | marker)


def lines(starts: np.ndarray, ends: np.ndarray, **line: Any) -> Trace:
    return path(np.stack([starts, ends, np.full(np.shape(ends), np.nan)], axis=1), **line)


def path(points: np.ndarray, **line: Any) -> Trace:
    """A line through ``points`` (..., 2), broken at each NaN."""
    return {**_unlisted(points.reshape(-1, 2)), "mode": "lines", "line": line}


def key(name: str, trace: Trace) -> Trace:
    """A legend entry that looks like ``trace``, in grey where that has a colour a group."""
    entry = {**trace, "x": [None], "y": [None], "name": name, "showlegend": True}
    if marker := trace.get("marker"):
        by_group = isinstance(marker.get("color"), list)
        entry["marker"] = {**marker, "size": min(marker["size"] + 2, 15), "opacity": 1}
        entry["marker"] |= {"color": MUTED} if by_group else {}
    return entry


def note(words: str, x: float, y: float, size: int = 16, colour: str = INK, **more: Any) -> Trace:
    font = {"size": size, "color": colour}
    return {"text": words, "x": x, "y": y, "showarrow": False, "font": font, **more}


def _unlisted(points: np.ndarray) -> Trace:
    x, y = np.asarray(points, dtype=np.float32).T
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", "showlegend": False}
