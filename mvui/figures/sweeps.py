"""An experiment's scores: curves with their spread over seeds, or a heat map."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from mvcore.runs.scoring import SCORE_TITLES
from mvcore.spec import SETTINGS, spell
from mvcore.sweeps import Experiment
from mvcore.sweeps.baselines import BASELINES
from mvcore.sweeps.summary import Estimate, ranked
from mvcore.sweeps.table import LOWER_IS_BETTER
from mvui.figures.colors import color
from mvui.figures.theme import ACCENT, INK, SEQUENTIAL, new_figure, plain

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")
# Colours stretched over a smaller range would make chance look like an effect.
_LEAST_SPAN = 0.05


def experiment_figure(
    experiment: Experiment,
    series: Sequence[str],
    found: Sequence[Estimate],
    score: str,
    published: Mapping[str, Sequence[float]],
    settled: bool = True,
) -> go.Figure:
    """The figure of what has been ``found`` so far. Values sit at 0, 1, 2, ... on their axes.

    Only a sweep that is ``settled`` has its best cells marked.
    """
    by_place = {(estimate.series, estimate.x): estimate for estimate in found}
    rows = [[by_place.get((name, x)) for x in experiment.values] for name in series]
    if experiment.y is None:
        figure = _curves(series, rows, score, published, experiment.seeds)
    else:
        figure = _heat_map(rows, ranked(found, score), score, settled, experiment.seeds)
        figure.update_yaxes(_axis(experiment.y, series), showgrid=False, fixedrange=True)
    figure.update_xaxes(_axis(experiment.x, list(map(spell, experiment.values))), showgrid=False)
    return figure.update_layout(uirevision=f"{experiment.title} {score}")


def numbers_table(
    experiment: Experiment, found: Sequence[Estimate], published: Mapping[str, Sequence[float]]
) -> dict[str, dict[str, str]]:
    """The figure's numbers as text: a column for each x value, and in it a cell a series."""
    label = SETTINGS[experiment.x].label
    return {
        f"{label} {spell(x)}": {e.series: e.written(experiment.seeds) for e in found if e.x == x}
        | {f"{name}, published": f"{values[j]:g}" for name, values in published.items()}
        for j, x in enumerate(experiment.values)
    }


def clicked_place(
    experiment: Experiment, series: Sequence[str], click: Mapping[str, Any]
) -> tuple[str, Any] | None:
    """The series and the x value under a click; None on a published figure."""
    row, column = round(click["y"]) if experiment.y else click["trace"], round(click["x"])
    inside = 0 <= row < len(series) and 0 <= column < len(experiment.values)
    return (series[row], experiment.values[column]) if inside else None


def _axis(setting: str, ticks: Sequence[str]) -> dict[str, Any]:
    return {
        "title": SETTINGS[setting].label,
        "tickvals": list(range(len(ticks))),
        "ticktext": list(map(plain, ticks)),
        "range": [-0.5, len(ticks) - 0.5],
    }


def _curves(
    series: Sequence[str],
    rows: list[list[Estimate | None]],
    score: str,
    published: Mapping[str, Sequence[float]],
    n_seeds: int,
) -> go.Figure:
    baselines = {baseline.title for baseline in BASELINES.values()}
    measured, printed = [], []
    for i, (name, row) in enumerate(zip(series, rows, strict=True)):
        symbol, hue = _SYMBOLS[i % len(_SYMBOLS)], color(i) if i else ACCENT
        # Side by side, so that error bars do not hide each other.
        x = [j + 0.03 * (i - (len(series) - 1) / 2) for j in range(len(row))]
        spreads = [e.spread if e and e.n_seeds > 1 else None for e in row]
        measured.append(
            go.Scatter(
                x=x,
                y=[e and e.mean for e in row],
                error_y={"array": spreads, "thickness": 2, "width": 5},
                name=plain(name),
                mode="lines+markers" if i else "lines+markers+text",
                text=[f"{e.mean:.3f}" if e else "" for e in row],
                textposition="top right",
                cliponaxis=False,
                line={"color": hue, "width": 2 if name in baselines else 3.5},
                marker={"size": 9 if name in baselines else 12, "symbol": symbol},
                hovertext=[f"{plain(name)}: {e.written(n_seeds)}" if e else "" for e in row],
                hoverinfo="text",
            )
        )
        if name in published:
            printed.append(
                go.Scatter(
                    x=x,
                    y=published[name],
                    name=name,
                    mode="lines+markers",
                    line={"color": hue, "width": 1.5, "dash": "dot"},
                    marker={"size": 9, "symbol": f"{symbol}-open"},
                    hovertext=[f"{name}, as published: {value:g}" for value in published[name]],
                    hoverinfo="text",
                    legendgroup="published",
                    legendgrouptitle={"text": "<br><b>Published in the paper</b>"},
                )
            )
    better = " (lower is better)" if score in LOWER_IS_BETTER else ""
    return new_figure(
        [*measured, *printed],
        yaxis={"title": SCORE_TITLES[score] + better},
        legend={"title": "<b>Measured here</b>" if printed else None, "groupclick": "toggleitem"},
        margin={"t": 24},
    )


def _heat_map(
    rows: list[list[Estimate | None]],
    ranking: list[Estimate],
    score: str,
    settled: bool,
    n_seeds: int,
) -> go.Figure:
    means = [estimate.mean for estimate in ranking] or [1.0]
    if score in LOWER_IS_BETTER:
        limits = min(means), max(*means, min(means) + _LEAST_SPAN)
    else:
        limits = min(*means, max(means) - _LEAST_SPAN), max(means)

    def label(estimate: Estimate | None) -> str:
        if estimate is None:
            return ""
        text = estimate.written(n_seeds)
        return f"<b>{text}</b>" if settled and estimate.ties(ranking[0]) else text

    shape = {"x": list(range(len(rows[0]))), "y": list(range(len(rows))), "xgap": 3, "ygap": 3}
    cells = go.Heatmap(
        z=[[estimate and estimate.mean for estimate in row] for row in rows],
        text=[list(map(label, row)) for row in rows],
        texttemplate="%{text}",
        textfont={"color": INK, "size": 16 if len(rows[0]) <= 6 else 11},
        hoverinfo="text",
        hoverongaps=False,
        colorscale=SEQUENTIAL,
        opacity=0.75,  # The figures on the darkest cells stay readable.
        reversescale=score in LOWER_IS_BETTER,
        zmin=limits[0],
        zmax=limits[1],
        colorbar={"title": SCORE_TITLES[score], "thickness": 14, "outlinewidth": 0},
        **shape,
    )
    to_come = go.Heatmap(
        z=[[None if estimate else 0 for estimate in row] for row in rows],
        colorscale=[[end, "rgba(138,147,163,0.1)"] for end in (0, 1)],
        showscale=False,
        hoverinfo="skip",
        **shape,
    )
    return new_figure([cells, to_come], xaxis={"fixedrange": True}, margin={"t": 24})
