"""Samples and prototypes in a plane: prototype shift, and the work of alpha and beta."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.lessons.shift import HiddenScene
from mvcore.lessons.weights import Alignment
from mvui.figures.lessons.parts import (
    BARE_AXIS,
    LEGEND,
    Trace,
    crosses,
    dots,
    key,
    lines,
    note,
    path,
    plane,
    stars,
)
from mvui.figures.theme import GRID, INK, MUTED, PAPER, new_figure

_REACH = 2.1
# Half the width and height of a view in the first lesson, and the space for its name.
_PANEL = np.array([6.2, 3.4])
_NAME_ROOM = 1.0
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_SAMPLE_LOOKS: tuple[dict[str, Any], ...] = (
    {"size": 8},
    {"size": 10, "symbol": "triangle-up-open", "line": {"width": 1.6}},
)
# The second is the smaller, so that both show once they have met.
_PROTOTYPE_LOOKS: tuple[dict[str, Any], ...] = (
    {"size": 32},
    {"size": 17, "symbol": "star-diamond"},
)


def shift_figure(scene: HiddenScene, title: str) -> go.Figure:
    """View A above view B, each in a frame."""
    traces, notes = [], []
    for v, (name, seen) in enumerate(zip("AB", scene.seen, strict=True)):
        lift = np.array([0, (1 - 2 * v) * (_PANEL[1] + _NAME_ROOM / 2)])
        points, full, moved = (
            x[v] + lift for x in (scene.points, scene.full_prototypes, scene.prototypes)
        )
        parts = {
            "hidden": crosses(points[~seen]),
            "observed": dots(points[seen], scene.labels[seen], size=6, opacity=0.55),
            "mean of all": stars(full, color=PAPER),
            "of the observed": stars(moved, range(len(moved))),
        }
        hidden, observed, *prototypes = parts.values()
        frame = path(_CORNERS * _PANEL + lift, color=GRID, width=1.5)
        traces += [frame, hidden, observed, lines(full, moved, color=INK, width=4), *prototypes]
        words = f"View {name}: {1 - seen.mean():.0%} hidden"
        notes.append(note(words, -_PANEL[0], lift[1] + _PANEL[1], xanchor="left", yanchor="bottom"))
    reach = 2 * _PANEL[1] + _NAME_ROOM / 2
    return new_figure(
        [*traces, *(key(name, trace) for name, trace in parts.items())],
        title=title,
        xaxis={**BARE_AXIS, "range": [-_PANEL[0] - 0.05, _PANEL[0] + 0.05]},
        yaxis={**BARE_AXIS, "range": [-reach - 0.05, reach + _NAME_ROOM], "scaleanchor": "x"},
        annotations=notes,
        legend={**LEGEND, "font": {"size": 14}},
        margin={"l": 2, "r": 2, "t": 30, "b": 50, "autoexpand": False},
    )


def pairs_figure(alignment: Alignment, title: str) -> go.Figure:
    """A line joins the two views of each complete sample."""
    links = lines(*alignment.pairs, color=MUTED, width=1.2)
    views = _views(alignment, opacity=0.85)
    keys = [key("view A", views[0]), key("view B", views[1]), key("same sample", links)]
    return plane([links, *views, *keys], title, reach=_REACH)


def prototypes_figure(alignment: Alignment, title: str) -> go.Figure:
    """A line joins each pair of matched prototypes."""
    links = lines(*alignment.prototypes, color=INK, width=3.5)
    views = _views(alignment, opacity=0.75)
    marks = [
        stars(points, groups, **look)
        for points, groups, look in zip(
            alignment.prototypes, alignment.prototype_groups, _PROTOTYPE_LOOKS, strict=True
        )
    ]
    names = ("view A", "view B", "matched", "A's prototype", "B's prototype")
    keys = [key(name, trace) for name, trace in zip(names, [*views, links, *marks], strict=True)]
    return plane([*views, links, *marks, *keys], title, reach=_REACH)


def _views(alignment: Alignment, opacity: float) -> list[Trace]:
    return [
        dots(points[seen], alignment.labels[seen], opacity=opacity, **look)
        for points, seen, look in zip(
            alignment.embeddings, alignment.observed.T, _SAMPLE_LOOKS, strict=True
        )
    ]
