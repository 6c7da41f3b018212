"""How many samples each pair of views shares."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mvui.figures.theme import SEQUENTIAL, new_figure, plain, short_names

_LONGEST_NAME = 16


def overlap_figure(overlap: np.ndarray, view_names: Sequence[str]) -> go.Figure:
    """A views x views heat map. The diagonal is each view's own count."""
    names = short_names(view_names, _LONGEST_NAME)
    axis = {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(name) for name in names],
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
    }
    cells = go.Heatmap(
        z=overlap.tolist(),
        zmin=0,
        zmax=int(overlap.max()),
        colorscale=SEQUENTIAL,
        showscale=False,
        xgap=2,
        ygap=2,
        texttemplate="%{z:,}",
        hovertemplate="%{z:,} samples<extra></extra>",
    )
    return new_figure(
        [cells],
        title="Samples that have both views",
        xaxis=axis,
        yaxis={**axis, "autorange": "reversed"},
    )
