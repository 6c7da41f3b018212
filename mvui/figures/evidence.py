"""Figures that say whether to believe a clustering: the untrained space, stability and views."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.assessment import Assessment
from mvcore.assessment.stability import STABLE
from mvcore.assessment.structure import reference_points
from mvcore.layout.projection import project
from mvcore.numerics.arrays import make_rng
from mvui.figures.colors import coded, color
from mvui.figures.theme import (
    ACCENT,
    HIDDEN_AXIS,
    INK,
    MUTED,
    SEQUENTIAL,
    WARM,
    new_figure,
    plain,
    short_names,
)

_MOST_IN_CONSENSUS = 300


def space_figure(assessment: Assessment) -> go.Figure:
    """t-SNE of the untrained space by cluster, beside that of one cloud like it."""
    space, seed = assessment.space, assessment.seed
    data, cloud = (
        project(points, seed=seed)
        for points in (space.points, reference_points(space, make_rng(seed)))
    )
    clusters = assessment.clusters[space.rows]
    ids = assessment.values.sample_ids[space.rows]
    names = [f"Sample {plain(i)}<br>Cluster {c}" for i, c in zip(ids, clusters, strict=True)]
    dots = {"type": "scatter", "mode": "markers", "opacity": 0.8}
    traces = [
        dots
        | {"x": data[:, 0], "y": data[:, 1], "marker": {**coded(clusters), "size": 6}}
        | {"customdata": space.rows, "hovertext": names, "hoverinfo": "text"},
        dots
        | {"x": cloud[:, 0], "y": cloud[:, 1], "marker": {"color": MUTED, "size": 6}}
        | {"xaxis": "x2", "yaxis": "y2", "hoverinfo": "skip"},
    ]
    return new_figure(
        traces,
        xaxis={**HIDDEN_AXIS, "domain": [0, 0.48]},
        xaxis2={**HIDDEN_AXIS, "domain": [0.52, 1]},
        yaxis=HIDDEN_AXIS,
        yaxis2={**HIDDEN_AXIS, "anchor": "x2"},
        annotations=[
            panel_title(f"{len(ids):,} samples before any training, by cluster", 0),
            panel_title("One cloud with the same covariance", 0.52),
        ],
        showlegend=False,
    )


def stability_figure(assessment: Assessment) -> go.Figure:
    """The consensus matrix, sorted by cluster and agreement, and each cluster's Jaccard score."""
    stability = assessment.stability
    shown = stability.samples.iloc[stability.rows[:_MOST_IN_CONSENSUS]].reset_index()
    shown = shown.sort_values(["cluster", "agreement"], ascending=[True, False])
    clusters = stability.clusters
    matrix = {
        "type": "heatmap",
        "z": stability.consensus(shown.index.to_numpy()),
        "colorscale": SEQUENTIAL,
        "zmin": 0,
        "zmax": 1,
        "colorbar": {"x": 0.44, "thickness": 10, "tickformat": ".0%", "outlinewidth": 0},
        "hovertemplate": "Together in %{z:.0%} of their refits<extra></extra>",
    }
    bars = go.Bar(
        x=clusters["cluster"],
        y=clusters["jaccard"],
        marker={"color": [color(c) for c in clusters["cluster"]]},
        hovertemplate="Cluster %{x}: %{y:.2f}<extra></extra>",
        xaxis="x2",
        yaxis="y2",
    )
    by_cluster = cluster_axis(shown["cluster"].to_numpy())
    figure = new_figure(
        [matrix, bars],
        xaxis={**by_cluster, "domain": [0, 0.44], "title": f"{len(shown):,} samples, by cluster"},
        yaxis={**by_cluster, "autorange": "reversed"},
        xaxis2={"domain": [0.6, 1], "title": "Cluster", "type": "category", "anchor": "y2"},
        yaxis2={"anchor": "x2", "range": [0, 1.02]},
        annotations=[
            panel_title("How often two samples stay together", 0),
            panel_title(f"Jaccard: stable from {STABLE}", 0.6),
        ],
        showlegend=False,
    )
    line = {"color": INK, "dash": "dash", "width": 1}
    return figure.add_shape(
        type="line", x0=0, x1=1, y0=STABLE, y1=STABLE, xref="x2 domain", yref="y2", line=line
    )


def contributions_figure(assessment: Assessment) -> go.Figure:
    """For each view: how much of it the clusters explain, and what moves without it."""
    views = assessment.views
    traces, axes = [], {}
    for number, (column, colour, domain) in enumerate(
        (("explained", ACCENT, [0, 0.47]), ("moved_without", WARM, [0.53, 1])), start=1
    ):
        shares = views[column]
        traces.append(
            go.Bar(
                x=shares.fillna(0),
                y=np.arange(len(views)),
                orientation="h",
                marker={"color": colour},
                text=["not measurable" if np.isnan(x) else f"{x:.0%}" for x in shares],
                textposition="outside",
                hovertext=[plain(name) for name in views["view"]],
                hoverinfo="text",
                xaxis=f"x{number}",
            )
        )
        reach = 1.15 * max(0.25, shares.fillna(0).max())
        axes[f"xaxis{number}"] = {"domain": domain, "range": [0, reach], "visible": False}
    return new_figure(
        traces,
        yaxis=named_rows(views["view"], 30),
        annotations=[
            panel_title("Its variance between the clusters", 0),
            panel_title("Samples that move without it", 0.53),
        ],
        showlegend=False,
        height=70 + 32 * len(views),
        **axes,
    )


def panel_title(words: str, left: float) -> dict[str, Any]:
    place = {"x": left, "y": 1, "xref": "paper", "yref": "paper"}
    anchors = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return {"text": f"<b>{words}</b>", **place, **anchors}


def cluster_axis(clusters: np.ndarray) -> dict[str, Any]:
    """An axis of samples that are sorted by cluster, with the number in the middle of each."""
    numbers, starts, sizes = np.unique(clusters, return_index=True, return_counts=True)
    wide = sizes >= len(clusters) / 40
    return {
        "tickvals": (starts + (sizes - 1) / 2)[wide].tolist(),
        "ticktext": [str(number) for number in numbers[wide]],
        "tickangle": 0,
        "showgrid": False,
    }


def named_rows(names: pd.Series | list[str], most: int) -> dict[str, Any]:
    """An axis with a row for each of users' names, from the top down."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(name) for name in short_names(names, most)],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
    }
