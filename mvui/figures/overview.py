"""Pictures of the data and of a finished clustering."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.numerics.arrays import label_codes
from mvui.figures.colors import coded
from mvui.figures.theme import ACCENT, GRID, HIDDEN_AXIS, INK, MUTED, SEQUENTIAL, new_figure, plain

_MOST_NAMED = 25
_FRAMED = {
    "range": [-1.1, 1.1],
    "showticklabels": False,
    "showgrid": False,
    "showline": True,
    "mirror": True,
    "automargin": False,
}


def views_figure(
    planes: np.ndarray,
    rows: np.ndarray,
    observed: np.ndarray,
    labels: np.ndarray | None,
    view_names: list[str],
) -> go.Figure:
    """A panel a view (``planes`` is views x rows x 2), with a cross for each hidden sample."""
    n_views = len(planes)
    across = n_views if n_views <= 3 else math.ceil(n_views / 2)
    down = math.ceil(n_views / across)
    colours = np.zeros(len(rows)) if labels is None else label_codes(labels)[0][rows]
    traces, titles, axes = [], [], {}
    for v, plane in enumerate(planes):
        row, column = divmod(v, across)
        left, top = column / across, 1 - row / down
        number = str(v + 1) if v else ""
        axes[f"xaxis{number}"] = {
            **_FRAMED,
            "domain": [left, left + 1 / across - 0.012],
            "anchor": f"y{number}",
        }
        axes[f"yaxis{number}"] = {
            **_FRAMED,
            "domain": [max(0, top - 1 / down) + 0.01, top - 0.07],
            "anchor": f"x{number}",
        }
        seen = observed[rows, v]
        hidden = {"symbol": "x-thin", "size": 5, "line": {"color": MUTED, "width": 1.2}}
        for which, marker in ((~seen, hidden), (seen, {**coded(colours[seen]), "size": 6})):
            trace = _points(plane[which], rows[which], {**marker, "opacity": 0.8})
            traces.append({**trace, "xaxis": f"x{number}", "yaxis": f"y{number}"})
        name = view_names[v] if len(view_names[v]) <= 24 else f"{view_names[v][:23]}…"
        titles.append(
            {
                "text": f"<b>{plain(name)}</b>  {1 - observed[:, v].mean():.0%} missing",
                "x": left,
                "y": top - 0.07,
                "xref": "paper",
                "yref": "paper",
                "xanchor": "left",
                "yanchor": "bottom",
                "showarrow": False,
            }
        )
    margin = {"l": 2, "r": 0, "t": 0, "b": 0}
    return new_figure(traces, annotations=titles, showlegend=False, margin=margin, **axes)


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
        "ticktext": [plain(str(name)[:24]) for name in names[::every]],
        "showgrid": False,
    }
