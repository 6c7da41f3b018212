"""Figures of what the clusters go with: covariates and survival."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.assessment import Covariates
from mvcore.assessment.covariates import SIGNIFICANT, is_measured
from mvcore.assessment.survival import Survival
from mvui.figures.colors import color
from mvui.figures.evidence import named_rows
from mvui.figures.theme import ACCENT, MUTED, new_figure, plain, short_names

_MOST_BARS = 14
_MOST_BOXED = 5_000


def associations_figure(covariates: Covariates) -> go.Figure:
    """The clearest associations: the longer the bar, the smaller the corrected p-value."""
    tested = covariates.associations.dropna(subset="q")
    top = tested.head(_MOST_BARS)
    lengths = -np.log10(top["q"].clip(lower=1e-12))
    bars = go.Bar(
        x=lengths,
        y=np.arange(len(top)),
        orientation="h",
        marker={"color": np.where(top["q"] < SIGNIFICANT, ACCENT, MUTED).tolist()},
        text=[f"q = {q:.2g}" for q in top["q"]],
        textposition="outside",
        hovertext=[
            f"{plain(row.covariate)}<br>{row.test}, {row.samples:,} samples<br>p = {row.p:.2g}"
            for row in top.itertuples()
        ],
        hoverinfo="text",
    )
    names = top["covariate"].mask(top["test"] == "log-rank", top["covariate"] + " (survival)")
    return new_figure(
        [bars],
        title=f"The {len(top)} clearest of {len(tested)}"
        if len(top) < len(tested)
        else "Covariates",
        xaxis={
            "range": [0, 1.6 * max(2, lengths.max())],
            "title": f"Longer is surer; blue has q under {SIGNIFICANT}",
            "showticklabels": False,
            "showgrid": False,
        },
        yaxis=named_rows(names, 26),
    )


def covariate_figure(covariates: Covariates, name: str) -> go.Figure:
    """One covariate in each cluster: boxes for a measurement, or the shares of its categories."""
    known = covariates.table[name].notna().to_numpy()
    values, clusters = covariates.table[name][known], covariates.clusters[known]
    layout = {
        "title": plain(short_names([name], 40)[0]),
        "xaxis": {"title": "Cluster", "type": "category"},
    }
    if is_measured(values):
        boxes = [
            go.Box(y=_thinned(group), name=str(cluster), marker={"color": color(cluster)})
            for cluster, group in values.groupby(clusters)
        ]
        return new_figure(boxes, showlegend=False, **layout)
    counts = pd.crosstab(clusters, values.to_numpy())
    bars = [
        go.Bar(x=counts.index, y=counts[level], name=plain(short), marker={"color": color(i)})
        for i, (level, short) in enumerate(zip(counts, short_names(counts, 22), strict=True))
    ]
    return new_figure(
        bars, barmode="stack", barnorm="fraction", yaxis={"tickformat": ".0%"}, **layout
    )


def survival_figure(survival: Survival) -> go.Figure:
    """A Kaplan-Meier curve a cluster, with a tick where a sample is censored."""
    traces = []
    for cluster, curve in survival.curves.groupby("cluster"):
        look = {"legendgroup": str(cluster), "name": f"Cluster {cluster} ({curve.at_risk.max():,})"}
        censored = curve[curve["censored"] > 0]
        traces += [
            go.Scatter(
                x=np.append(0, curve["time"]),
                y=np.append(1, curve["survival"]),
                text=np.append(curve["at_risk"].max(), curve["at_risk"]),
                mode="lines",
                line={"shape": "hv", "color": color(cluster)},
                hovertemplate="%{y:.0%} at %{x}; %{text} at risk<extra></extra>",
                **look,
            ),
            go.Scatter(
                x=censored["time"],
                y=censored["survival"],
                mode="markers",
                marker={"symbol": "line-ns-open", "color": color(cluster), "size": 7},
                showlegend=False,
                hoverinfo="skip",
                **look,
            ),
        ]
    return new_figure(
        traces,
        title=f"Survival: log-rank p = {survival.p:.2g}",
        xaxis={"title": plain(short_names([survival.time], 40)[0]), "rangemode": "tozero"},
        yaxis={"title": "Without an event", "range": [0, 1.03], "tickformat": ".0%"},
    )


def _thinned(values: pd.Series) -> np.ndarray:
    """Evenly spaced quantiles, which draw the same box as very many values would."""
    if len(values) <= _MOST_BOXED:
        return values.to_numpy()
    return np.quantile(values, np.linspace(0, 1, _MOST_BOXED))
