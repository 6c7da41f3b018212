"""The look that all figures share, and the escaping of users' text in them."""

import html
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

# In the app, these two are swapped for the theme's text and background colours.
INK = "#1c2330"
PAPER = "#fffffe"
# These read on light and dark alike.
MUTED = "#8a93a3"
GRID = "rgba(138,147,163,0.22)"
ACCENT = "#2f86e0"
WARM = "#e69f00"
ALERT = "#e0443e"
SEQUENTIAL = [[0, "rgba(47,134,224,0.06)"], [1, "rgba(47,134,224,1)"]]

HIDDEN_AXIS = {"visible": False}

_AXIS = {
    "gridcolor": GRID,
    "linecolor": GRID,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 6, "font": {"size": 14}},
}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"color": INK, "size": 14},
        "title": {
            "font": {"size": 17, "weight": 600},
            "x": 0,
            "xref": "container",
            "pad": {"l": 4},
        },
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "margin": {"l": 8, "r": 8, "t": 40, "b": 8},
        "colorway": [ACCENT, WARM, "#009e73", "#cc79a7", "#d55e00", "#56b4e9", MUTED],
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "font": {"color": INK}},
        "legend": {"bgcolor": "rgba(0,0,0,0)"},
        "modebar": {"bgcolor": PAPER, "color": MUTED, "activecolor": ACCENT},
    }
)


def new_figure(traces: Sequence[Any] = (), **layout: Any) -> go.Figure:
    """A themed figure. ``layout`` takes what ``go.Layout`` does."""
    return go.Figure(list(traces), {"template": _TEMPLATE, **layout})


def plain(words: object) -> str:
    """Text that plotly shows as it is: it would render tags such as <a> and <b>."""
    return html.escape(str(words), quote=False)


def short_names(names: Iterable[object], most: int) -> list[str]:
    """Names cut in the middle to ``most`` letters. Those that would look alike lose their start."""
    texts = [str(name) for name in names]
    alike = defaultdict(set)
    for text in texts:
        cut = text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"
        alike[cut].add(text)
    short = {}
    for cut, group in alike.items():
        if len(group) == 1:
            short[group.pop()] = cut
            continue
        first, last = min(group), max(group)
        shared = next(i for i in range(len(last)) if first[i : i + 1] != last[i])
        rests = short_names((f"…{text[shared:]}" for text in group), most)
        short |= zip(group, rests, strict=True)
    return [short[text] for text in texts]
