"""A fixed colour for each cluster, class or view."""

import functools
from typing import Any

import numpy as np
from plotly.colors import hex_to_rgb

from mvui.figures.theme import MUTED

N_COLORS = 100

# Okabe and Ito's colours that show on both white and near-black. The rest are chosen below.
_FIRST = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")

# Linear RGB as seen with full colour vision, deuteranopia and protanopia (Machado et al., 2009).
_VISIONS = np.array(
    [
        np.eye(3),
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    ]
)
# Linear RGB to cone responses, and their cube roots to Oklab (Ottosson, 2020).
_CONES = np.array([[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]])
_OKLAB = np.array([[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]])


def color(number: int) -> str:
    """The colour of a cluster, class or view. Negative numbers, for "unknown", are grey."""
    return MUTED if number < 0 else _palette()[number % N_COLORS]


def color_codes(numbers: Any) -> np.ndarray:
    """What ``marker.color`` takes under :func:`coded`."""
    numbers = np.asarray(numbers, dtype=np.int64)
    return np.where(numbers < 0, -1, numbers % N_COLORS).astype(np.int8)


def coded(numbers: Any = ()) -> dict[str, Any]:
    """Marker attributes that give each point the :func:`color` of its number."""
    return {
        "color": color_codes(numbers),
        "colorscale": [[(i + 1) / N_COLORS, color(i)] for i in range(-1, N_COLORS)],
        "cmin": -1,
        "cmax": N_COLORS - 1,
    }


def appearances(rgb: np.ndarray) -> np.ndarray:
    """Oklab coordinates (visions x colours x 3) of 8-bit colours."""
    seen = np.clip((rgb / 255) ** 2.2 @ _VISIONS.transpose(0, 2, 1), 0, 1)
    return np.cbrt(seen @ _CONES.T) @ _OKLAB.T


@functools.cache
def _palette() -> tuple[str, ...]:
    """Each next colour is the farthest from all before it, for the viewer who sees it worst."""
    grid = np.stack(np.meshgrid(*[np.arange(0, 256, 17)] * 3), axis=-1).reshape(-1, 3)
    lightness, *hue = appearances(grid)[0].T
    chroma = np.hypot(*hue)
    grid = grid[(lightness > 0.46) & (lightness < 0.85) & (chroma > 0.07) & (chroma < 0.2)]
    candidates = np.vstack([[hex_to_rgb(c) for c in _FIRST], grid])
    looks = appearances(candidates)
    room = np.full(len(candidates), np.inf)
    chosen: list[str] = []
    for number in range(N_COLORS):
        best = number if number < len(_FIRST) else int(room.argmax())
        chosen.append("#{:02x}{:02x}{:02x}".format(*candidates[best]))
        room = np.minimum(room, np.linalg.norm(looks - looks[:, [best]], axis=2).min(axis=0))
    return tuple(chosen)
