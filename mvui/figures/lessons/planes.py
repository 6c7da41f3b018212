"""Samples and prototypes in a plane: prototype shift, and the work of alpha and beta."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.lessons.shift import Shift
from mvcore.lessons.weights import Alignment
from mvui.figures.lessons.parts import Trace, crosses, dots, key, lines, plane, stars
from mvui.figures.theme import INK, MUTED, PAPER

_REACH = 2.1
_SAMPLE_LOOKS: tuple[dict[str, Any], ...] = (
    {"size": 8},
    {"size": 10, "symbol": "triangle-up-open", "line": {"width": 1.6}},
)
# The second is the smaller, so that both show once they have met.
_PROTOTYPE_LOOKS: tuple[dict[str, Any], ...] = (
    {"size": 32},
    {"size": 17, "symbol": "star-diamond"},
)


def shift_figure(shift: Shift, title: str) -> go.Figure:
    seen = shift.seen
    parts = {
        "hidden": crosses(shift.points[~seen]),
        "observed": dots(shift.points[seen], shift.labels[seen]),
        "prototype of all samples": stars(shift.full_prototypes, color=PAPER),
        "of the observed": stars(shift.prototypes, range(len(shift.prototypes))),
    }
    hidden, observed, *prototypes = parts.values()
    moves = lines(shift.full_prototypes, shift.prototypes, color=INK, width=4)
    keys = [key(name, trace) for name, trace in parts.items()]
    return plane([hidden, observed, moves, *prototypes, *keys], title, reach=4.6)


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
            alignment.prototypes, _prototype_groups(alignment), _PROTOTYPE_LOOKS, strict=True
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


def _prototype_groups(alignment: Alignment) -> list[np.ndarray]:
    """A prototype takes the colour of the sample nearest to it."""
    groups = []
    for v, seen in enumerate(alignment.observed.T):
        offsets = alignment.prototypes[v, :, None] - alignment.embeddings[v, seen]
        groups.append(alignment.labels[seen][np.linalg.norm(offsets, axis=2).argmin(axis=1)])
    return groups
