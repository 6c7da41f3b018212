"""The central picture: the views' embeddings, with their prototypes as stars.

A picture is an empty figure and a patch for each frame, in the form that the player takes.
"""

import functools
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.cpspan.frames import Frame
from mvcore.layout.pictures import Picture
from mvcore.layout.projection import METHODS
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Samples
from mvui.figures.colors import coded, color, color_codes, view_symbol
from mvui.figures.theme import GRID, INK, MUTED, PAPER, new_figure, plain

COLOURINGS = {
    "cluster": "Cluster",
    "label": "Label",
    "view": "View",
    "imputed": "Imputed",
}

# A line has one colour a trace. With more clusters than this, all links share one grey trace.
_COLOURED_LINKS = 12
_OBSERVED, _IMPUTED, _GREY_LINKS = 0, 1, 2
_STARS = _GREY_LINKS + 1 + _COLOURED_LINKS
_ARROWS = _STARS + 1
_OBSERVED_COLOUR, _IMPUTED_COLOUR = 4, 5
# An arrow shorter than this would only hide its star.
_SHORTEST_ARROW = 0.035
_SMALL_PRINT = {"font": {"size": 13}, "opacity": 0.7}
_MOST_IN_KEY = 20
# In letters. Labels that do not fit on one line are left to the hover text.
_ROOM_IN_KEY = 85


@functools.cache
def empty_picture(title: str, waiting: str) -> go.Figure:
    """Cached, so do not change it. ``waiting`` stands in the middle until the first patch."""
    points = {"type": "scatter", "mode": "markers", "hoverinfo": "text"}
    link = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "meta": "quick"}
    axis = {
        "range": [-1.08, 1.08],
        "showticklabels": False,
        "showgrid": False,
        "showline": True,
        "mirror": True,
        "linecolor": GRID,
        "automargin": False,
    }
    arrow_head = {
        "symbol": "arrow",
        "angleref": "previous",
        "standoff": 4,
        "color": INK,
        "opacity": 1,
    }
    traces = [
        {**points, "meta": "quick", "marker": {**coded(), "size": 5.5, "opacity": 0.55}},
        {**points, "marker": {**coded(), "size": 5.5, "symbol": "circle-open", "opacity": 0.8}},
        {**link, "line": {"color": MUTED, "width": 1}, "opacity": 0.7},
        *({**link, "line": {"width": 1.8}, "opacity": 0.9} for _ in range(_COLOURED_LINKS)),
        {**points, "marker": {**coded(), "line": {"color": INK, "width": 1.1}}},
        {
            **points,
            "hoverinfo": "skip",
            "mode": "lines+markers",
            "line": {"color": INK, "width": 1.6},
            "marker": {**arrow_head, "line": {"width": 0}},
        },
    ]
    return new_figure(
        traces,
        title={"text": title, "y": 1, "yref": "container", "yanchor": "top", "pad": {"t": 13}},
        xaxis=axis,
        yaxis={**axis, "range": [-1.15, 1.08]},
        showlegend=False,
        margin={"l": 2, "r": 2, "t": 32, "b": 2},
        annotations=[_note(waiting, x=0.5, y=0.5, font={"size": 17, "color": MUTED})],
    )


class Painter:
    """Turns the frames of one run into patches, in one of the ``COLOURINGS``."""

    def __init__(self, samples: Samples, colouring: str, method: str) -> None:
        self._method = METHODS[method]
        self._samples = samples
        self._colouring = colouring
        self._names = [plain(name) for name in samples.view_names]
        self._codes: np.ndarray | None = None
        self._classes: list[str] = []
        if samples.labels is not None:
            self._codes, self._classes = label_codes(samples.labels)

    def patch(self, frame: Frame, picture: Picture, first: bool) -> dict[str, Any]:
        """``first`` adds what never changes, such as the samples' names, to a chart's patches."""
        seen = self._samples.observed[frame.rows].T
        n_views, k = frame.prototypes.shape[:2]
        points, stars = self._colours(frame, seen)
        traces: dict[int, dict[str, Any]] = {
            _OBSERVED: {**_xy(picture.observed), "marker.color": color_codes(points[seen])},
            _STARS: {
                **_xy(picture.prototypes),
                "marker.color": color_codes(stars.ravel()),
                "marker.size": float(np.clip(46 / (n_views * k) ** 0.25, 9, 24)),
            },
            **self._links(picture.prototypes, stars[0]),
        }
        if frame.stage == "done":
            traces[_IMPUTED] = {
                **_xy(picture.imputed),
                "marker.color": color_codes(points[~seen]),
                **self._identities(frame, ~seen, " (imputed)"),
            }
        gap = f"prototype gap <b>{frame.gap:.2f}</b>"
        drawn = f"{self._method}, {len(frame.rows):,} of {len(self._samples.observed):,} samples"
        notes = [
            _note(gap, x=1, y=1, xanchor="right", yanchor="bottom", font={"size": 16}),
            _note(drawn, x=0, y=0, **_SMALL_PRINT),
        ]
        if picture.full_prototypes is not None:
            traces[_ARROWS] = _arrows(picture.full_prototypes, picture.prototypes)
            shift = f"mean shift from the full data <b>{picture.shift:.2f}</b>"
            notes.append(_note(shift, x=1, y=0, **_SMALL_PRINT))
        patch: dict[str, Any] = {"data": traces, "layout": {"annotations": notes}, "glide": True}
        if first:
            patch["extend"] = {
                _OBSERVED: self._identities(frame, seen),
                _STARS: {
                    "marker.symbol": [view_symbol(v) for v in range(n_views) for _ in range(k)],
                    "hovertext": [f"Prototype {j}<br>{n}" for n in self._names for j in range(k)],
                },
            }
        return patch

    def key(self, arrows: bool) -> go.Figure:
        """The legend that both pictures share."""
        by_view = self._colouring == "view"
        traces = [
            _entry(name, symbol=view_symbol(v), color=color(v) if by_view else PAPER, size=14)
            for v, name in enumerate(self._names[:_MOST_IN_KEY])
        ]
        meanings = [{**_entry("matched prototypes"), "mode": "lines", "line": {"color": MUTED}}]
        if arrows:
            meanings.append(_entry("shift from the full data", symbol="arrow-right", color=INK))
        by_origin = self._colouring == "imputed"
        if self._colouring == "label" and sum(len(c) + 7 for c in self._classes) <= _ROOM_IN_KEY:
            meanings += [
                _entry(plain(name), color=color(c), outline=0)
                for c, name in enumerate(self._classes)
            ]
        else:
            observed, imputed = (
                color(c if by_origin else -1) for c in (_OBSERVED_COLOUR, _IMPUTED_COLOUR)
            )
            meanings += [
                _entry("one view of a sample", color=observed, outline=0),
                _entry("imputed view", symbol="circle-open", color=imputed),
            ]
        place = {"orientation": "h", "x": 0, "itemclick": False, "itemdoubleclick": False}
        return new_figure(
            [*traces, *({**trace, "legend": "legend2"} for trace in meanings)],
            legend={
                **place,
                "y": 1,
                "yanchor": "top",
                "title": {"text": "Prototypes:", "font": {"size": 14}},
                "maxheight": 40,
            },
            legend2={**place, "y": 0.54, "yanchor": "top", "maxheight": 40, "bgcolor": PAPER},
            xaxis={"visible": False, "fixedrange": True},
            yaxis={"visible": False, "fixedrange": True},
            margin={"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": False},
        )

    def _colours(self, frame: Frame, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Colour numbers of the points (views x samples) and the stars (views x k)."""
        n_views, k = frame.prototypes.shape[:2]
        points: Any
        stars: Any
        if self._colouring == "view":
            points = stars = np.arange(n_views)[:, None]
        elif self._colouring == "imputed":
            points, stars = np.where(seen, _OBSERVED_COLOUR, _IMPUTED_COLOUR), -1
        elif self._colouring == "label" and self._codes is not None:
            points = self._codes[frame.rows]
            # A star takes the commonest label among its samples, so a wrong match shows.
            counts = np.zeros((n_views, k, len(self._classes) + 1))
            views, samples = np.nonzero(seen & (points >= 0))
            np.add.at(counts, (views, frame.assignments[views, samples], points[samples] + 1), 1)
            stars = counts.argmax(axis=2) - 1
        else:
            points, stars = np.where(seen, frame.assignments, frame.labels), np.arange(k)
        return np.broadcast_to(points, seen.shape), np.broadcast_to(stars, (n_views, k))

    def _links(self, prototypes: np.ndarray, colours: np.ndarray) -> dict[int, dict[str, Any]]:
        """Spokes from each set of matched prototypes to the one that is nearest to the rest."""
        apart = np.linalg.norm(prototypes[:, None] - prototypes, axis=-1).sum(axis=1)
        hubs = prototypes[apart.argmin(axis=0), np.arange(len(colours))]
        spokes = _segments(np.broadcast_to(hubs, prototypes.shape), prototypes)
        if self._colouring != "cluster" or len(colours) > _COLOURED_LINKS:
            return {_GREY_LINKS: _xy(spokes)}
        return {
            _GREY_LINKS + 1 + j: {**_xy(spokes[:, j]), "line.color": color(number)}
            for j, number in enumerate(colours)
        }

    def _identities(self, frame: Frame, which: np.ndarray, remark: str = "") -> dict[str, Any]:
        views, columns = np.nonzero(which)
        rows = frame.rows[columns]
        texts = [
            f"Sample {plain(self._samples.sample_ids[row])}{self._label(row)}<br>"
            f"{self._names[view]}{remark}"
            for view, row in zip(views, rows, strict=True)
        ]
        return {"customdata": rows, "hovertext": texts}

    def _label(self, row: int) -> str:
        code = -1 if self._codes is None else self._codes[row]
        return "" if code < 0 else f", label {plain(self._classes[code])}"


def _arrows(tails: np.ndarray, heads: np.ndarray) -> dict[str, Any]:
    long = np.linalg.norm(heads - tails, axis=-1) >= _SHORTEST_ARROW
    segments = np.where(long[..., None, None], _segments(tails, heads), np.nan)
    return {**_xy(segments), "marker.size": np.tile([0, 13, 0], long.size)}


def _segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.stack([starts, ends, np.full_like(ends, np.nan)], axis=-2)


def _xy(points: np.ndarray) -> dict[str, np.ndarray]:
    return {"x": points[..., 0].ravel(), "y": points[..., 1].ravel()}


def _note(words: str, **place: Any) -> dict[str, Any]:
    return {"text": words, "xref": "paper", "yref": "paper", "showarrow": False, **place}


def _entry(name: str, outline: float = 1, **marker: Any) -> dict[str, Any]:
    marker = {"size": 10, "line": {"color": INK, "width": outline}, **marker}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [None],
        "y": [None],
        "name": name,
        "marker": marker,
    }
