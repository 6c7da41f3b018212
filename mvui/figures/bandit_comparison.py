"""After a search: the score of every k, and how the policies compare on the same data."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from mvcore.bandit import Comparison
from mvcore.bandit.regret import Replay
from mvui.figures.bandit import k_ticks
from mvui.figures.colors import color
from mvui.figures.theme import ACCENT, MUTED, WARM, new_figure


def criteria_figure(comparison: Comparison, chosen_k: int) -> go.Figure:
    """The rewards of every k (Fig. 5) above three classic criteria, each with its pick."""
    ks, n_trials = comparison.ks, comparison.rewards.shape[1]
    panels = [
        ("reward", f"Mean reward of {n_trials} trials", comparison.reward, [0.66, 1]),
        ("silhouette", "Silhouette", comparison.silhouette, [0.44, 0.57]),
        ("elbow", "Elbow", comparison.inertia, [0.22, 0.35]),
        ("eigengap", "Eigengap", comparison.eigengap, [0, 0.13]),
    ]
    figure = new_figure(
        xaxis={"title": "k", "anchor": "y4", **k_ticks(ks)}, showlegend=False, margin={"t": 30}
    )
    for number, (name, title, scores, domain) in enumerate(panels, start=1):
        pick, suffix = comparison.picks[name], str(number) if number > 1 else ""
        figure.add_scatter(
            x=ks,
            y=scores,
            yaxis=f"y{suffix}",
            mode="lines+markers",
            line={"color": ACCENT if name == "reward" else MUTED},
            marker={
                "size": np.where(ks == pick, 14, 7 if len(ks) < 50 else 3),
                "symbol": np.where(ks == pick, "star", "circle"),
                "opacity": 1,
                "line": {"width": 0},
            },
            hovertemplate="k = %{x}: %{y:.3f}<extra></extra>",
        )
        figure.update_layout({f"yaxis{suffix}": {"domain": domain, "nticks": 3}})
        figure.add_annotation(
            text=f"<b>{title}</b> picks {pick}",
            x=0,
            y=domain[1],
            xref="paper",
            yref="paper",
            yanchor="bottom",
            showarrow=False,
        )
    figure.add_scatter(
        x=ks.repeat(n_trials),
        y=comparison.rewards.ravel(),
        mode="markers",
        marker={"color": ACCENT, "size": 4, "opacity": 0.35},
        hoverinfo="skip",
    )
    line = {"color": WARM, "dash": "dot"}
    return figure.add_shape(
        type="line", x0=chosen_k, x1=chosen_k, y0=0, y1=1, yref="paper", line=line
    )


def regret_figure(replays: Mapping[str, Replay]) -> go.Figure:
    """The reward that each policy has lost so far, against always pulling the best k."""
    curves = {name: replay.regret for name, replay in replays.items()}
    return _curves(curves, "Regret: reward lost on the way", "Total regret")


def mistakes_figure(replays: Mapping[str, Replay]) -> go.Figure:
    """How often each policy would name another k than the best, if it stopped at a pull."""
    curves = {name: replay.mistaken for name, replay in replays.items()}
    figure = _curves(curves, "How often the leader is not the best k", "Share of replays")
    return figure.update_yaxes(tickformat=".0%", range=[-0.03, 1.03])


def _curves(curves: Mapping[str, np.ndarray], title: str, y_title: str) -> go.Figure:
    return new_figure(
        [
            go.Scatter(
                x0=1,
                y=curve,
                name=name,
                mode="lines",
                line={"color": color(number), "width": 2.5},
                hovertemplate="Pull %{x}: %{y:.2f}",
            )
            for number, (name, curve) in enumerate(curves.items())
        ],
        title=title,
        xaxis={"title": "Pull"},
        yaxis={"title": y_title, "rangemode": "tozero"},
        legend={"orientation": "h", "y": 0, "yref": "container", "font": {"size": 13}},
    )
