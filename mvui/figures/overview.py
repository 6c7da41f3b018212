"""Pictures of the data and of a finished clustering."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.numerics.arrays import label_codes
from mvui.figures.colors import coded
from mvui.figures.theme import (
    ACCENT,
    GRID,
    HIDDEN_AXIS,
    INK,
    SEQUENTIAL,
    new_figure,
    plain,
    short_names,
)

_MOST_NAMED = 25


def pattern_figure(
    rows: np.ndarray, observed: np.ndarray, labels: np.ndarray | None, view_names: list[str]
) -> go.Figure:
    """Which views each of ``rows`` has: sorted by label, and then by what they lack."""
    codes, classes = (np.zeros(len(observed), int), []) if labels is None else label_codes(labels)
    seen, codes = observed[rows], codes[rows]
    order = np.lexsort((*~seen.T, (~seen).sum(axis=1), codes))
    present, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
    named = 0 < len(classes) <= _MOST_NAMED
    heatmap = {
        "type": "heatmap",
        "z": seen[order].T.astype(np.uint8),
        "colorscale": [[0, GRID], [1, ACCENT]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    return new_figure(
        [heatmap],
        xaxis={
            "title": f"Samples{' by label' if classes else ''}: blue has the view, grey lacks it",
            "tickvals": (starts + sizes / 2).tolist() if named else [],
            "ticktext": [plain(classes[c]) if c >= 0 else "none" for c in present if named],
            "showgrid": False,
        },
        yaxis={**_named_axis(view_names), "autorange": "reversed"},
        margin={"t": 4},
    )


def map_figure(positions: np.ndarray, rows: np.ndarray, colours: Any, title: str) -> go.Figure:
    """One point a sample."""
    trace = _points(positions, rows, {**coded(colours), "size": 6, "opacity": 0.8})
    return new_figure([trace], title=title, xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)


def confusion_figure(counts: pd.DataFrame) -> go.Figure:
    """Labels against clusters."""
    values = counts.to_numpy()
    heatmap = {
        "type": "heatmap",
        "z": values,
        "colorscale": SEQUENTIAL,
        "showscale": False,
        "hovertemplate": "%{z} samples<extra></extra>",
    }
    if max(values.shape) <= 15:
        numbers = [[str(count or "") for count in row] for row in values]
        heatmap |= {"text": numbers, "texttemplate": "%{text}", "textfont": {"color": INK}}
    return new_figure(
        [heatmap],
        title="Confusion matrix",
        xaxis={**_named_axis(counts.columns), "title": "Cluster", "tickangle": 0},
        yaxis={**_named_axis(counts.index), "title": "Label", "autorange": "reversed"},
    )


def _points(positions: np.ndarray, rows: np.ndarray, marker: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": positions[:, 0],
        "y": positions[:, 1],
        "customdata": rows,
        "hoverinfo": "none",
        "marker": marker,
    }


def _named_axis(names: Any) -> dict[str, Any]:
    every = math.ceil(len(names) / _MOST_NAMED)
    return {
        "tickvals": list(range(0, len(names), every)),
        "ticktext": [plain(name) for name in short_names(names[::every], 24)],
        "showgrid": False,
    }
