"""The edges that a k cuts, what each k earns, and where two bandits spent their pulls."""

import plotly.graph_objects as go

from mvcore.lessons.greed import KS, Landscape, Outcome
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


def pulls_figure(landscape: Landscape, k: int, greedy: Outcome) -> go.Figure:
    rewards, explorer = landscape.comparison.reward, landscape.explorer
    bars = {"type": "bar", "x": KS, "hoverinfo": "skip"}
    earned = {
        **bars,
        "y": rewards,
        "text": [f"{reward:.2f}" for reward in rewards],
        "textposition": "outside",
        "marker": {"color": [INK if other == k else MUTED for other in KS]},
        "showlegend": False,
    }
    pulls = [
        {**bars, "y": y, "name": name, "marker": {"color": colour}, "offset": offset}
        | {"width": 0.4, "yaxis": "y2"}
        for name, y, colour, offset in (
            ("greedy bandit", greedy.pulls, WARM, -0.4),
            ("exploring bandit", explorer.pulls, ACCENT, 0),
        )
    ]
    return new_figure(
        [earned, *pulls],
        title="What each k earns, and who pulls it",
        xaxis={"title": "k", "anchor": "y2", "dtick": 1, "tickfont": {"size": 17}},
        yaxis={"title": "Reward", "domain": [0.55, 1], "range": [0, 1.2 * rewards.max()]},
        yaxis2={"title": "Pulls", "domain": [0, 0.42]},
        barmode="overlay",
        legend={**LEGEND, "y": 0.42, "yanchor": "bottom"},
        dragmode=False,
    )
