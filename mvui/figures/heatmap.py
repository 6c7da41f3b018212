"""The top features by cluster, under tracks of covariates and missing views."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.assessment import Assessment, Covariates
from mvcore.assessment.covariates import is_measured
from mvcore.assessment.features import find_markers
from mvui.figures.colors import coded, color
from mvui.figures.evidence import cluster_axis, named_rows
from mvui.figures.theme import ACCENT, GRID, INK, MUTED, WARM, new_figure, plain, short_names

_MOST_SAMPLES = 300
_MOST_COVARIATES = 5
_MOST_VIEWS = 8
_MOST_KEYED = 6
_ROW_HEIGHT = 16
_REACH = 2.5
_GREYS = [[0, "rgba(138,147,163,0.15)"], [1, INK]]

type _Track = tuple[str, dict[str, Any]]


def heatmap_figure(assessment: Assessment, covariates: Covariates | None = None) -> go.Figure:
    """``covariates`` defaults to the assessment's own. The figure sets its own height."""
    data, covariates = assessment.values, covariates or assessment.covariates
    markers = find_markers(data, assessment.clusters, assessment.space.rows[:_MOST_SAMPLES])
    rows, clusters = markers.rows, assessment.clusters[markers.rows]
    keys = []
    tracks = [("Cluster", _categories(clusters, [f"Cluster {c}" for c in clusters]))]
    if covariates:
        for name in covariates.tested[:_MOST_COVARIATES]:
            tracks.append(_track(column := covariates.table[name].iloc[rows]))
            keys += [] if is_measured(column) else _key(column)
    for v in np.flatnonzero(~data.observed.all(axis=0))[:_MOST_VIEWS]:
        lacks = ~data.observed[rows, v]
        look = {
            "z": [lacks.astype(int)],
            "colorscale": [[0, GRID], [1, MUTED]],
            "zmin": 0,
            "zmax": 1,
        }
        words = [np.where(lacks, "missing", "present")]
        tracks.append((f"Lacks {data.view_names[v]}", look | {"hovertext": words}))

    strip = {"type": "heatmap", "showscale": False, "hoverinfo": "text", "ygap": 2, "dy": 1}
    traces = [strip | look | {"y0": place} for place, (_, look) in enumerate(tracks)]
    features, first = markers.features, len(tracks) + 1
    traces.append(
        {
            "type": "heatmap",
            "z": markers.values.astype(np.float32),
            "y0": first,
            "dy": 1,
            "zmin": -_REACH,
            "zmax": _REACH,
            "colorscale": [[0, ACCENT], [0.5, "#e4e6ea"], [1, WARM]],
            "colorbar": {
                "title": "z",
                "thickness": 10,
                "len": 0.5,
                "y": 0.25,
                "x": 1,
                "outlinewidth": 0,
            },
            "hovertemplate": "z = %{z:.1f}<extra></extra>",
            "hoverongaps": False,
        }
    )
    views, names = short_names(features["view"], 14), short_names(features["feature"], 26)
    labels = [*short_names((name for name, _ in tracks), 30), ""]
    labels += [f"{name} ({view})" for name, view in zip(names, views, strict=True)]
    figure = new_figure(
        traces + keys,
        legend={"font": {"size": 11}, "x": 1.07, "tracegroupgap": 4},
        xaxis={
            **cluster_axis(clusters),
            "range": [-0.5, len(rows) - 0.5],
            "title": f"{len(rows):,} samples, by cluster",
        },
        yaxis={**named_rows(labels, 50), "tickfont": {"size": 12}, "ticks": ""},
        showlegend=bool(keys),
        height=70 + _ROW_HEIGHT * len(labels),
        margin={"t": 8},
    )
    edges = np.flatnonzero(np.diff(clusters)) + 0.5
    line = {"type": "line", "y0": 0, "y1": 1, "yref": "paper", "line": {"color": INK, "width": 1}}
    return figure.update_layout(shapes=[line | {"x0": x, "x1": x} for x in edges])


def _track(column: pd.Series) -> _Track:
    words = [plain(x) for x in column.astype(object).fillna("unknown")]
    if is_measured(column):
        return str(column.name), {"z": [column.rank()], "colorscale": _GREYS, "hovertext": [words]}
    return str(column.name), _categories(pd.factorize(column, sort=True)[0], words)


def _key(column: pd.Series) -> list[dict[str, Any]]:
    """Legend entries for a track of categories. A track with many is left to the pointer."""
    levels, title = pd.factorize(column, sort=True)[1], plain(short_names([column.name], 24)[0])
    entry = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    group = {"legendgroup": str(column.name), "legendgrouptitle": {"text": title}}
    return [
        entry | group | {"name": plain(name), "marker": {"symbol": "square", "color": color(i)}}
        for i, name in enumerate(short_names(levels, 24) if len(levels) <= _MOST_KEYED else [])
    ]


def _categories(codes: np.ndarray, words: list[str]) -> dict[str, Any]:
    look = coded(codes)
    return {
        "z": [np.where(codes < 0, np.nan, look["color"])],
        "colorscale": look["colorscale"],
        "zmin": look["cmin"],
        "zmax": look["cmax"],
        "hovertext": [words],
    }
