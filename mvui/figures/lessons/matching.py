"""A matching of two views' prototypes, as lines between them and as the matrix P."""

import numpy as np
import plotly.graph_objects as go

from mvcore.lessons.matching import Matching
from mvui.figures.lessons.parts import BARE_AXIS, LEGEND, dots, key, lines, note, stars
from mvui.figures.theme import ALERT, INK, MUTED, new_figure

_LIFTS = (2.0, -2.0)
_SIGNED = [
    [0, "rgba(224,68,62,0.75)"],
    [0.5, "rgba(138,147,163,0.08)"],
    [1, "rgba(47,134,224,0.75)"],
]


def links_figure(scene: Matching, matrix: np.ndarray) -> go.Figure:
    """The views share one space, and are drawn one above the other to keep them apart."""
    clouds, marks, notes, places = [], [], [], []
    for v, (name, lift) in enumerate(zip("AB", _LIFTS, strict=True)):
        points, seen = scene.points[v] + [0, lift], scene.seen[:, v]
        clouds.append(dots(points[seen], scene.labels[seen], size=6, opacity=0.65))
        places.append(scene.prototypes[v] + [0, lift])
        marks.append(stars(places[v], scene.groups[v]))
        notes += [
            note(f"<b>{name}{j}</b>", x, 1.58 * lift, 18) for j, (x, _) in enumerate(places[v])
        ]
    links = []
    for i, j in zip(*np.nonzero(matrix > 0.01), strict=True):
        right = scene.groups[0, i] == scene.groups[1, j]
        look = {"color": INK} if right else {"color": ALERT}
        width = 0.5 + 6 * min(matrix[i, j], 1.5)
        links.append(lines(places[0][[i]], places[1][[j]], width=width, **look, dash=_dash(right)))
    keys = [
        key(name, lines(*places, color=colour, width=3, dash=_dash(right)))
        for name, colour, right in (("same group", INK, True), ("different groups", ALERT, False))
    ]
    return new_figure(
        [*clouds, *links, *marks, *keys],
        title="Prototypes of view A above those of view B",
        xaxis=BARE_AXIS,
        yaxis={**BARE_AXIS, "range": [-3.5, 3.5]},
        annotations=notes,
        legend=LEGEND,
    )


def matrix_figure(scene: Matching, matrix: np.ndarray) -> go.Figure:
    """P with its sums, in red where they break a constraint of Eq. 7."""
    k = len(matrix)
    notes = [note("sum", k, -0.72), note("sum", -0.8, k - 0.2)]
    for i in range(k):
        notes += [note(f"<b>B{i}</b>", i, -0.72, 18), note(f"<b>A{i}</b>", -0.8, i, 18)]
        notes += [_sum(matrix[i].sum(), k, i), _sum(matrix[:, i].sum(), i, k - 0.2)]
        for j in range(k):
            notes.append(note(_decimal(matrix[i, j]), j, i - 0.1, 21))
            notes.append(note(f"D = {scene.cost[i, j]:.1f}", j, i + 0.27, 13))
    cells = {"type": "heatmap", "z": matrix, "zmin": -1, "zmax": 1, "colorscale": _SIGNED}
    return new_figure(
        [{**cells, "xgap": 3, "ygap": 3, "showscale": False, "hoverinfo": "skip"}],
        title="The matching P, and squared distances D",
        xaxis={**BARE_AXIS, "range": [-1.1, k + 0.4]},
        yaxis={**BARE_AXIS, "range": [k + 0.1, -1]},
        annotations=notes,
    )


def _dash(right: bool) -> str:
    return "solid" if right else "9px,5px"


def _sum(total: float, x: float, y: float) -> dict[str, object]:
    if abs(total - 1) < 0.005:
        return note(_decimal(total), x, y, 18, MUTED)
    return note(f"<b>{_decimal(total)}</b>", x, y, 18, ALERT)


def _decimal(value: float) -> str:
    return f"{value:z.2f}".removesuffix(".00").replace("-", "−")
