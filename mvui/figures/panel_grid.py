"""A panel for each view within one pair of axes, so that points can glide out of them."""

import math
from typing import Any

import numpy as np

from mvui.figures.theme import GRID

EDGE = 1.08
"""Both axes run from minus this to this."""
_TITLE_HEIGHT = 0.25


def boxes(n_panels: int) -> list[tuple[float, float, float, float]]:
    """Left, right, bottom and top of each panel, over a strip for the footer."""
    across = max(1, n_panels if n_panels <= 3 else math.ceil(n_panels / 2))
    down = math.ceil(max(n_panels, 1) / across)
    width, height, gap = 2 * EDGE / across, (2 * EDGE - 0.1) / down, 0.008
    corners = (divmod(v, across) for v in range(max(n_panels, 1)))
    return [
        (
            column * width - EDGE + gap,
            (column + 1) * width - EDGE - gap,
            EDGE - (row + 1) * height + 2 * gap,
            EDGE - row * height - gap,
        )
        for row, column in corners
    ]


def into_panels(places: np.ndarray, n_panels: int) -> np.ndarray:
    """Positions (views x points x 2) moved into their boxes."""
    margin = _TITLE_HEIGHT if n_panels else 0
    sides = np.array(boxes(n_panels)) + np.array([0, 0, margin / 2, -margin / 2])
    sides = np.resize(sides, (len(places), 1, 2, 2))
    middles, reaches = sides.mean(axis=3), np.ptp(sides, axis=3) / 2
    return (middles + 0.93 * reaches * places).astype(np.float32)


def border(left: float, right: float, bottom: float, top: float) -> dict[str, Any]:
    corners = {"x0": left, "x1": right, "y0": bottom, "y1": top}
    return {"type": "rect", **corners, "line": {"color": GRID, "width": 1}, "layer": "below"}
