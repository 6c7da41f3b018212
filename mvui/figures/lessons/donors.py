"""Digits that lack their bottom half, beside the donors that fill it in."""

import numpy as np
import plotly.graph_objects as go

from mvcore.lessons.imputation import Imputation
from mvui.figures.lessons.parts import BARE_AXIS, LEGEND, key, note, path
from mvui.figures.theme import ALERT, INK, MUTED, PAPER, WARM, new_figure

_GAP, _WIDE_GAP = 2, 9


def donors_figure(result: Imputation, rank: int) -> go.Figure:
    """A row an example. The model averages embeddings; the picture, the same donors' ink."""
    height, width = result.images.shape[1:]
    n_donors, half = result.donors.shape[1], height // 2
    gaps = [0, _WIDE_GAP, *[_GAP] * (n_donors - 1), _WIDE_GAP, _WIDE_GAP]
    lefts = np.cumsum(gaps) + width * np.arange(len(gaps))
    own, borrowed = np.full((2, len(result.examples) * (height + _GAP), lefts[-1] + width), np.nan)
    frames: dict[bool, list[np.ndarray]] = {False: [], True: []}
    notes = []
    for line, place in enumerate(result.examples):
        row, donors, top = result.rows[place], result.donors[place], line * (height + _GAP)
        image, given = result.images[row], result.images[donors]
        upper, lower = slice(top, top + half), slice(top + half, top + height)
        # Each column's picture, what fills its lower half, and whether it is another digit.
        columns = [
            (image, None, False),
            *zip(given, given, result.labels[donors] != result.labels[row], strict=True),
            (image, given.mean(axis=0), False),
            (image, None, False),
        ]
        for left, (picture, filling, foreign) in zip(lefts, columns, strict=True):
            own[upper, left : left + width] = picture[:half]
            if filling is not None:
                borrowed[lower, left : left + width] = filling[half:]
            frames[bool(foreign)].append(_frame(left, top, width, height))
        own[lower, lefts[-1] :] = image[half:]
        middle = top + half - 0.5
        notes.append(note("<b>?</b>", width / 2 - 0.5, middle + half / 2, 24, WARM))
        notes += [note("→", x - _WIDE_GAP / 2 - 0.5, middle, 22, MUTED) for x in lefts[[1, -2]]]
    titles = {
        "Sample": lefts[0],
        f"Donors: neighbours {rank} to {rank + n_donors - 1} by top half": lefts[1:-2].mean(),
        "Their mean": lefts[-2],
        "The truth": lefts[-1],
    }
    notes += [note(f"<b>{words}</b>", x + width / 2, -3.5, 17) for words, x in titles.items()]
    marked = path(np.array(frames[True]), color=ALERT, width=3)
    return new_figure(
        [
            _ink(own, INK),
            _ink(borrowed, WARM),
            path(np.array(frames[False]), color=MUTED, width=1),
            marked,
            key(
                "the bottom half, which donors give",
                {**marked, "line": {"color": WARM, "width": 9}},
            ),
            key("a donor that is another digit", marked),
        ],
        xaxis={**BARE_AXIS, "range": [-2, own.shape[1] + 2]},
        yaxis={**BARE_AXIS, "range": [len(own) - 1, -7], "scaleanchor": "x"},
        annotations=notes,
        legend={**LEGEND, "x": 0.5, "xanchor": "center"},
        margin={"t": 0},
    )


def _ink(pixels: np.ndarray, colour: str) -> dict[str, object]:
    scale = {"zmin": 0, "zmax": 1, "colorscale": [[0, PAPER], [1, colour]], "showscale": False}
    return {"type": "heatmap", "z": pixels.astype(np.float32), "hoverinfo": "skip", **scale}


def _frame(left: int, top: int, width: int, height: int) -> np.ndarray:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0], [np.nan, np.nan]])
    return corners * [width, height] + [left - 0.5, top - 0.5]
