"""Still figures of a finished run, for reports and notebooks."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.layout.projection import drawn_rows, project
from mvcore.numerics.scores import confusion
from mvcore.runs import Run
from mvui.figures.colors import coded
from mvui.figures.overview import confusion_figure, map_figure, pattern_figure
from mvui.figures.stills import film_figures
from mvui.figures.theme import ACCENT, INK, WARM, new_figure, plain, short_names

MOST_VIEWS = 12
_MOST_CONFUSED = 300
_BARS = 5
_PANEL_HEIGHT = 175


def run_figures(run: Run) -> dict[str, go.Figure]:
    """Every figure that this run can fill, by a name that suits a file."""
    samples, clusters = run.samples, run.model.labels_
    rows = drawn_rows(len(clusters))
    positions = project(run.model.embedding_[rows], seed=run.spec.seed)
    title = f"Trained embedding: t-SNE of {len(rows):,} samples"
    embedding = map_figure(positions, rows, clusters[rows], title)
    ids = samples.sample_ids
    names = [f"Sample {plain(ids[row])}<br>Cluster {clusters[row]}" for row in rows]
    figures = {"clusters": embedding.update_traces(hovertext=names, hoverinfo="text")}
    pattern = pattern_figure(
        drawn_rows(len(clusters), 800), samples.observed, samples.labels, samples.view_names
    )
    figures["missing_views"] = pattern.update_layout(title="Missing views", margin={"t": 40})
    if run.steps:
        figures |= film_figures(run)
    if samples.labels is not None:
        counts = confusion(samples.labels, clusters)
        if counts.size and max(counts.shape) <= _MOST_CONFUSED:
            figures["confusion"] = confusion_figure(counts)
    return figures


def named_features(run: Run, features: pd.DataFrame) -> pd.DataFrame:
    """Rows of ``tables.features``, with # before each column number that stands in for a name."""
    views = zip(run.samples.view_names, run.samples.feature_names, strict=True)
    unnamed = features["view"].isin([view for view, names in views if names is None])
    return features.assign(feature=features["feature"].mask(unnamed, "#" + features["feature"]))


def features_figure(features: pd.DataFrame) -> go.Figure:
    """One cluster's rows of ``tables.features``, as a panel of bars a view. Sets its own height."""
    views = list(features.groupby("view", sort=False))[:MOST_VIEWS]
    across = min(3, len(views)) if len(views) != 4 else 2
    down = math.ceil(len(views) / across)
    reach = 1.05 * features["effect"].abs().max()
    traces, axes, titles = [], {}, []
    view_names = short_names((view for view, _ in views), 24)
    for v, (_, rows) in enumerate(views):
        top, number = rows.head(_BARS), str(v + 1) if v else ""
        row, column = divmod(v, across)
        left, upper = column / across, 1 - (row + 0.15) / down
        names = [plain(name) for name in short_names(top["feature"], 17)]
        means = top[["feature", "mean_in_cluster", "mean_elsewhere"]].to_numpy()
        traces.append(
            go.Bar(
                x=top["effect"],
                y=np.arange(len(top)),
                orientation="h",
                marker={"color": np.where(top["effect"] > 0, WARM, ACCENT).tolist()},
                hovertext=[
                    f"{plain(n)}<br>mean {a:.4g} here, {b:.4g} elsewhere" for n, a, b in means
                ],
                hoverinfo="text",
                xaxis=f"x{number}",
                yaxis=f"y{number}",
            )
        )
        axes[f"xaxis{number}"] = {
            "domain": [left + 0.125, left + 1 / across - 0.01],
            "anchor": f"y{number}",
            "range": [-reach, reach],
            "zeroline": True,
            "zerolinecolor": INK,
        }
        axes[f"yaxis{number}"] = {
            "domain": [1 - (row + 0.84) / down, upper],
            "anchor": f"x{number}",
            "range": [_BARS - 0.5, -0.5],
            "tickvals": list(range(len(top))),
            "ticktext": names,
            "showgrid": False,
            "automargin": False,
        }
        place = {"x": left + 0.125, "y": upper, "xref": "paper", "yref": "paper"}
        anchors = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}
        titles.append({"text": f"<b>{plain(view_names[v])}</b>", **place, **anchors})
    return new_figure(
        traces,
        annotations=titles,
        showlegend=False,
        height=down * _PANEL_HEIGHT,
        margin={"t": 0, "b": 0},
        **axes,
    )


def moves_figure(
    positions: np.ndarray, rows: np.ndarray, clusters: np.ndarray, changed: np.ndarray, title: str
) -> go.Figure:
    """One run's samples, with a ring round those whose cluster differs in the other run."""
    figure = map_figure(positions[~changed], rows[~changed], clusters[~changed], title)
    figure.update_traces(marker={"opacity": 0.45})
    return figure.add_scatter(
        x=positions[changed, 0],
        y=positions[changed, 1],
        customdata=rows[changed],
        mode="markers",
        marker={**coded(clusters[changed]), "size": 9, "line": {"color": INK, "width": 1.5}},
        hoverinfo="none",
    ).update_layout(showlegend=False)
