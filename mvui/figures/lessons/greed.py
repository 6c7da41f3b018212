"""The edges that a k cuts, what each k earns, and where two bandits spent their pulls."""

import plotly.graph_objects as go

from mvcore.lessons.greed import KS, Landscape, Play
from mvui.figures.lessons.parts import LEGEND, dots, key, lines, plane
from mvui.figures.theme import ACCENT, ALERT, INK, MUTED, WARM, new_figure


def cuts_figure(landscape: Landscape, k: int) -> go.Figure:
    labels, positions = landscape.labels(k), landscape.positions
    edges = landscape.scene.edges
    kept, cut = (
        lines(positions[part.heads], positions[part.tails], **look)
        for part, look in (
            (edges.select(~edges.crossing(labels)), {"color": MUTED, "width": 0.7}),
            (edges.select(edges.crossing(labels)), {"color": ALERT, "width": 2.2}),
        )
    )
    samples = dots(positions, labels, opacity=1, size=8)
    keys = [key("consensus edge", kept), key("cut edge", cut)]
    return plane([{**kept, "opacity": 0.6}, cut, samples, *keys], f"The partition at k = {k}", 1.04)


def pulls_figure(landscape: Landscape, k: int, greedy: Play) -> go.Figure:
    """Every reward that each bandit earned, its Q with its 90% interval, and its pulls."""
    traces: list[dict[str, object]] = []
    for name, play, colour, side in (
        ("greedy bandit", greedy, WARM, -0.2),
        ("exploring bandit", landscape.explorer, ACCENT, 0.2),
    ):
        arms = play.history[-1].after
        tried, quiet = arms.pulls > 0, {"hoverinfo": "skip", "showlegend": False}
        bars = {"type": "bar", "width": 0.4, "marker": {"color": colour}, **quiet}
        whiskers = {"array": arms.margins[tried], "color": INK, "thickness": 1.2, "width": 0}
        estimates = {"x": arms.ks[tried] + side, "y": arms.values[tried], "error_y": whiskers}
        rewards = {
            "x": [pull.k + side for pull in play.history],
            "y": [pull.reward for pull in play.history],
            "mode": "markers",
            "marker": {"color": INK, "size": 5, "opacity": 0.55},
        }
        pulls = {"x": [k + side for k in KS], "y": play.pulls, "yaxis": "y2"}
        traces += [
            bars | estimates,
            {"type": "scatter", **rewards, **quiet},
            bars | pulls | {"name": name, "showlegend": True},
        ]
    ticks = [f"<b>[{other}]</b>" if other == k else str(other) for other in KS]
    return new_figure(
        traces,
        title="Each reward (dot), its mean Q, and the pulls",
        xaxis={
            "title": "k",
            "anchor": "y2",
            "tickvals": KS,
            "ticktext": ticks,
            "tickfont": {"size": 17},
        },
        yaxis={"title": "Q", "domain": [0.42, 1], "rangemode": "nonnegative"},
        yaxis2={"title": "Pulls", "domain": [0, 0.29]},
        barmode="overlay",
        legend={**LEGEND, "y": 0.3, "yanchor": "bottom"},
        dragmode=False,
    )
