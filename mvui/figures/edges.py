"""Samples with their consensus edges, those between clusters in red (the bandit paper's Fig. 1).

Plotly makes an SVG element of every marker and line segment, which is too slow to animate. So all
edges of one colour are one path, and in a film so are the samples of one cluster.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.bandit import Scene, Trial
from mvcore.bandit.consensus import Edges
from mvcore.numerics.scores import match_clusters
from mvui.figures.bandit import CAPTIONED_TITLE
from mvui.figures.colors import coded, color
from mvui.figures.theme import ALERT, HIDDEN_AXIS, INK, MUTED, new_figure

MOST_EDGES = 2500

# Whole numbers up to this make short paths.
_SIDE = 999


@dataclass(frozen=True)
class Network:
    """The first samples of a scene, laid out from -1 to 1, and the strongest edges among them."""

    scene: Scene
    positions: np.ndarray
    edges: Edges

    @classmethod
    def of(cls, scene: Scene, positions: np.ndarray) -> Network:
        edges = scene.edges
        edges = edges.select(np.maximum(edges.heads, edges.tails) < len(positions))
        return cls(scene, positions, edges.select(np.argsort(-edges.weights)[:MOST_EDGES]))

    @property
    def grid(self) -> np.ndarray:
        return np.rint((self.positions + 1) * _SIDE / 2).astype(np.int16)

    @cached_property
    def dots(self) -> list[str]:
        """A very short stroke for each sample, as a piece of an SVG path."""
        return [f"M{x - 1},{y}H{x + 1}" for x, y in self.grid.tolist()]

    @cached_property
    def strokes(self) -> list[str]:
        """A line for each edge, as a piece of an SVG path."""
        ends = np.hstack([self.grid[self.edges.heads], self.grid[self.edges.tails]])
        return ["M{},{}L{},{}".format(*edge) for edge in ends.tolist()]

    @property
    def dot_size(self) -> int:
        return 5 if len(self.positions) > 500 else 8


def edges_figure(network: Network | None) -> go.Figure:
    """The consensus edges in grey, once known, for :func:`trial_patch` to draw on."""
    axis = {**HIDDEN_AXIS, "range": [-20, _SIDE + 20]}
    grey = {"visible": False} if network is None else _lines(network.strokes, MUTED, 0.7)
    return new_figure(
        title=CAPTIONED_TITLE,
        xaxis=axis,
        yaxis=axis,
        shapes=[grey],
        showlegend=False,
        margin={"t": 56},
    )


def network_figure(network: Network, labels: np.ndarray | None = None) -> go.Figure:
    """The consensus graph, under a partition of the scene's samples if one is given."""
    figure, (x, y) = edges_figure(network), network.grid.T
    if labels is None:
        colors: dict[str, Any] = {"color": MUTED}
        figure.update_layout(title_text="The samples, joined where their views find them close")
    else:
        colors = coded(_color_numbers(network, labels))
        figure.update_layout(title_text=_title(network, labels)).add_shape(_cut(network, labels))
    marker = {**colors, "size": network.dot_size}
    return figure.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip")


def trial_patch(network: Network, trial: Trial, account: str) -> dict[str, Any]:
    """One frame of a film over :func:`edges_figure`, with an ``account`` of the reward below."""
    labels, n_drawn = trial.labels, len(network.positions)
    disputed = (match_clusters(labels, trial.other_labels) != labels)[:n_drawn]
    clusters: dict[int, list[str]] = defaultdict(list)
    for number, dot in zip(_color_numbers(network, labels).tolist(), network.dots, strict=True):
        clusters[number].append(dot)
    shapes = [
        _cut(network, labels),
        *(_dots(dots, color(n), network.dot_size) for n, dots in clusters.items()),
        _dots(list(compress(network.dots, disputed.tolist())), INK, 0.5 * network.dot_size),
    ]
    layout = {f"shapes.{i}": shape for i, shape in enumerate(shapes, start=1)}
    titles = {"title.text": _title(network, labels), "title.subtitle.text": account}
    return {"layout": layout | titles}


def _title(network: Network, labels: np.ndarray) -> str:
    share = network.scene.edges.cut_share(labels)
    return f"k = {labels.max() + 1} cuts {share:.1%} of the edges' weight (red)"


def _dots(dots: list[str], color: str, size: float) -> dict[str, Any]:
    return {
        "type": "path",
        "path": "".join(dots) or "M0,0",
        "line": {"color": color, "width": size},
    }


def _cut(network: Network, labels: np.ndarray) -> dict[str, Any]:
    crossing = network.edges.crossing(labels).tolist()
    return _lines(list(compress(network.strokes, crossing)), ALERT, 1)


def _lines(strokes: list[str], color: str, width: float) -> dict[str, Any]:
    return {
        "type": "path",
        "path": "".join(strokes) or "M0,0",
        "line": {"color": color, "width": width},
        # The more edges, the fainter, or they would hide the samples.
        "opacity": float(np.clip(250 / max(len(strokes), 1), 0.4, 0.9)),
        "layer": "below",
    }


def _color_numbers(network: Network, labels: np.ndarray) -> np.ndarray:
    """Number the clusters as they first appear, so that many keep their colour from k to k."""
    drawn = labels[: len(network.positions)]
    _, first, cluster = np.unique(drawn, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[cluster]
