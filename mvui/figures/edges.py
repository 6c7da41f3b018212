"""Samples with their consensus edges, those between clusters in red (the bandit paper's Fig. 1)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.bandit.consensus import Edges
from mvcore.bandit.frames import Scene
from mvui.figures.colors import coded, color_codes
from mvui.figures.theme import ALERT, HIDDEN_AXIS, MUTED, new_figure

MOST_EDGES = 2500

_KEPT, _CUT, _SAMPLES = range(3)


@dataclass(frozen=True)
class Network:
    """The first samples of a scene, laid out, and the strongest edges among them."""

    scene: Scene
    positions: np.ndarray
    edges: Edges

    @classmethod
    def of(cls, scene: Scene, positions: np.ndarray) -> "Network":
        edges = scene.edges
        edges = edges.select(np.maximum(edges.heads, edges.tails) < len(positions))
        return cls(scene, positions, edges.select(np.argsort(-edges.weights)[:MOST_EDGES]))

    def fixed_parts(self) -> dict[int, dict[str, Any]]:
        """The attributes of each trace that no partition changes."""
        x, y = self.positions.T
        return {_KEPT: self._lines(self.edges), _SAMPLES: {"x": x, "y": y}}

    def partition_parts(self, labels: np.ndarray) -> dict[int, dict[str, Any]]:
        return {
            _CUT: self._lines(self.edges.select(self.edges.crossing(labels))),
            _SAMPLES: {
                "marker.color": color_codes(_by_first_member(labels[: len(self.positions)]))
            },
        }

    def title(self, labels: np.ndarray, k: int) -> str:
        return f"k = {k} cuts {self.scene.edges.cut_share(labels):.1%} of the consensus"

    def _lines(self, edges: Edges) -> dict[str, np.ndarray]:
        ends = np.full((len(edges), 3, 2), np.nan, dtype=np.float32)
        ends[:, 0], ends[:, 1] = self.positions[edges.heads], self.positions[edges.tails]
        return {"x": ends[..., 0].ravel(), "y": ends[..., 1].ravel()}


def _by_first_member(labels: np.ndarray) -> np.ndarray:
    """Number clusters as they first appear, so that most keep their colour from k to k."""
    _, first, cluster = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[cluster]


def empty_network_figure(n_points: int) -> go.Figure:
    """Styled traces for a :class:`Network` to fill."""
    lines = {"mode": "lines", "hoverinfo": "skip"}
    marker = {**coded(), "color": MUTED, "size": 5 if n_points > 500 else 8, "line": {"width": 0}}
    axis = {**HIDDEN_AXIS, "range": [-1.04, 1.04]}
    return new_figure(
        [
            go.Scatter(
                name="Consensus edge", line={"color": MUTED, "width": 0.6}, opacity=0.5, **lines
            ),
            go.Scatter(name="Edge between clusters", line={"color": ALERT, "width": 1.1}, **lines),
            go.Scatter(mode="markers", marker=marker, hoverinfo="skip", showlegend=False),
        ],
        xaxis=axis,
        yaxis=axis,
        legend={"orientation": "h", "y": 0, "yanchor": "top"},
        showlegend=True,
    )


def network_figure(network: Network, labels: np.ndarray | None = None) -> go.Figure:
    """The consensus graph, under a partition of the scene's samples if one is given."""
    figure = empty_network_figure(len(network.positions))
    parts = [network.fixed_parts()] + ([] if labels is None else [network.partition_parts(labels)])
    for part in parts:
        for index, attributes in part.items():
            figure.data[index].update(attributes)
    if labels is None:
        return figure.update_layout(title="The samples, joined where the views find them close")
    return figure.update_layout(title=network.title(labels, int(labels.max()) + 1))
