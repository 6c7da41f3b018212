"""The central picture: each view's samples, with their prototypes as stars.

A picture is an empty figure and a patch for each slide, in the form that the player takes.
"""

import functools
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mvcore.cpspan.frames import Frame
from mvcore.data import MultiViewData
from mvcore.layout.pictures import Picture
from mvcore.layout.projection import METHODS
from mvcore.layout.stages import UNMATCHED, UNTRAINED, Slide
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Samples
from mvui.figures.colors import coded, color, color_codes
from mvui.figures.panel_grid import EDGE, border, boxes, into_panels
from mvui.figures.theme import INK, MUTED, new_figure, plain, short_names

COLOURINGS = ("stage", "cluster", "label", "view")
"""By stage, the colour is that of the view while the views are apart, else of the cluster."""

# A line has one colour a trace. With more clusters than this, all links share one grey trace.
_COLOURED_LINKS = 12
_MOST_IN_KEY = 10
OBSERVED, MISSING, LINKS = 0, 1, 2
RINGS = LINKS + 1 + _COLOURED_LINKS
STARS, ARROWS, _KEY = RINGS + 1, RINGS + 2, RINGS + 3
# An arrow shorter than this would only hide its star.
_SHORTEST_ARROW = 0.04
_NOTHING = np.empty((0, 2), dtype=np.float32)

_CROSS = {"symbol": "x-thin", "line": {"color": MUTED, "width": 1.1}}
_RING = {"symbol": "circle-open", "color": INK, "line": {"width": 1.5}}
_DOT = {"color": MUTED, "size": 9, "line": {"width": 0}}
_MEANINGS: dict[str, dict[str, Any]] = {
    "prototype": {"symbol": "star", "size": 15, "color": MUTED},
    "its place in the full data": {**_RING, "size": 14},
    "sample": _DOT,
    "lost view": {**_CROSS, "size": 7},
    "imputed view": {"symbol": "diamond-open", "color": MUTED, "size": 7},
}


@functools.cache
def empty_picture() -> go.Figure:
    """Cached, so do not change it."""
    points = {"type": "scatter", "mode": "markers", "hoverinfo": "text", "showlegend": False}
    link = {**points, "mode": "lines", "hoverinfo": "skip", "meta": "quick", "visible": False}
    head = {"symbol": "arrow", "angleref": "previous", "color": INK, "line": {"width": 0}}
    entry = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "visible": False}
    outline = {"line": {"color": INK, "width": 1}}
    traces = [
        {**points, "meta": "quick", "marker": {**coded(), "size": 5.5, "opacity": 0.6}},
        {**points, "marker": {**coded(), **_CROSS, "size": 5}},
        {**link, "line": {"color": MUTED, "width": 1}, "opacity": 0.7},
        *({**link, "line": {"width": 1.6}, "opacity": 0.8} for _ in range(_COLOURED_LINKS)),
        {**points, "hoverinfo": "skip", "marker": {**_RING, "opacity": 0.6}},
        {**points, "marker": {**coded(), **outline, "symbol": "star", "opacity": 1}},
        {
            **points,
            "hoverinfo": "skip",
            "mode": "lines+markers",
            "line": {"color": INK, "width": 1.6},
            "marker": {**head, "opacity": 1},
        },
        *({**entry, "marker": outline} for _ in range(_MOST_IN_KEY)),
    ]
    axis = {"range": [-EDGE, EDGE], "visible": False}
    key = {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "font": {"size": 13}}
    return new_figure(
        traces,
        xaxis=axis,
        yaxis=axis,
        showlegend=True,
        legend={**key, "itemclick": False, "itemdoubleclick": False, "maxheight": 90},
        margin={"l": 1, "r": 1, "t": 1, "b": 32},
    )


class Painter:
    """Turns slides of one data set into patches, in one of the ``COLOURINGS``."""

    def __init__(
        self, samples: Samples | MultiViewData, colouring: str = "stage", method: str = "pca"
    ) -> None:
        self._samples = samples
        self._colouring = colouring
        self._method = method
        self._names = [plain(name) for name in short_names(samples.view_names, 18)]
        self._codes: np.ndarray | None = None
        self._classes: list[str] = []
        if samples.labels is not None:
            self._codes, self._classes = label_codes(samples.labels)
        self._short_classes = list(map(plain, short_names(self._classes[: _MOST_IN_KEY + 1], 14)))

    def patch(self, slide: Slide, frame: Frame | None, first: bool) -> dict[str, Any]:
        """``first`` adds what no later slide changes, such as the samples' names."""
        picture, stage = slide.picture, slide.stage
        seen = self._samples.observed[picture.rows].T
        colouring = self._colouring_of(stage)
        dots, stars = self._colours(slide, frame, colouring, seen)
        points, prototypes, rings = (
            into_panels(places, picture.panels)
            for places in (picture.points, picture.prototypes, _unshifted(picture))
        )
        if stage == "group":
            prototypes = rings = np.full_like(prototypes, np.nan)
        matched = stage not in (*UNTRAINED, *UNMATCHED)
        traces = {
            OBSERVED: {**_xy(points[seen]), "marker.color": color_codes(dots[seen])},
            MISSING: _missing(stage, points[~seen], dots[~seen]),
            **_links(prototypes if matched else None, stars[0] if colouring == "cluster" else None),
            **_prototypes(prototypes, rings, stars, _rings_drawn(picture)),
            **self._key(slide, colouring, lacking=np.isfinite(points[~seen]).any()),
        }
        layout = {
            "shapes": [border(*box) for box in boxes(picture.panels)],
            "annotations": self._titles(slide) if picture.panels else [self._footer(slide)],
            # A zoom is kept until the picture is of another space.
            "uirevision": f"{self._method} {picture.panels}",
        }
        patch = {"data": traces, "layout": layout, "glide": True}
        return {**patch, "extend": self._identities(picture, seen)} if first else patch

    def _colouring_of(self, stage: str) -> str:
        by_stage = {"group": "starting group", **dict.fromkeys(UNMATCHED, "view")}.get(
            stage, "cluster"
        )
        unlabelled = self._colouring == "label" and self._codes is None
        if self._colouring == "stage" or unlabelled:
            return by_stage
        return by_stage if (stage, self._colouring) == ("group", "cluster") else self._colouring

    def _colours(
        self, slide: Slide, frame: Frame | None, colouring: str, seen: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Colour numbers of the points (views x samples) and the stars (views x k)."""
        picture = slide.picture
        n_views, k = picture.prototypes.shape[:2]
        dots: Any = picture.members
        stars: Any = np.arange(k)
        if colouring == "view":
            dots = stars = np.arange(n_views)[:, None]
        elif colouring == "starting group" and frame:
            dots = frame.groups
        elif colouring == slide.stage == "cluster" and frame:
            dots = frame.labels
        elif colouring == "label" and self._codes is not None:
            dots = self._codes[picture.rows]
            # A star takes the commonest label among its samples, so a wrong match shows.
            counts = np.zeros((n_views, k, len(self._classes) + 1))
            views, samples = np.nonzero(seen & (dots >= 0))
            np.add.at(counts, (views, picture.members[views, samples], dots[samples] + 1), 1)
            stars = counts.argmax(axis=2) - 1
        return np.broadcast_to(dots, seen.shape), np.broadcast_to(stars, (n_views, k))

    def _key(self, slide: Slide, colouring: str, lacking: bool) -> dict[int, dict[str, Any]]:
        """The legend: what the colours stand for, or else the marks that this slide has."""
        stage, picture = slide.stage, slide.picture
        has = {
            "prototype": stage != "group",
            "its place in the full data": stage != "group" and _rings_drawn(picture).any(),
            "sample": True,
            "lost view": lacking and stage in ("lose", "shift"),
            "imputed view": lacking and stage in ("impute", "cluster"),
        }
        entries = [(name, marker) for name, marker in _MEANINGS.items() if has[name]]
        named = {"view": self._names, "label": self._short_classes}.get(colouring, [])
        if 0 < len(named) <= _MOST_IN_KEY:
            entries = [(name, {**_DOT, "color": color(i)}) for i, name in enumerate(named)]
        return {
            _KEY + i: {"name": name, "visible": True} | _dotted("marker", marker)
            for i, (name, marker) in enumerate(entries)
        }

    def _titles(self, slide: Slide) -> list[dict[str, Any]]:
        notes = []
        for v, (left, right, bottom, top) in enumerate(boxes(slide.picture.panels)):
            notes.append(_note(f"<b>{self._names[v]}</b>", left, top, "left", "top", size=14))
            if slide.stage in ("lose", "shift") and slide.shift:
                facts = f"{1 - self._samples.observed[:, v].mean():.0%} missing"
                if slide.stage == "shift" and slide.shift.mean:
                    facts += f" · shift <b>{slide.shift.by_view[v]:.0%}</b>"
                notes.append(_note(facts, right, bottom, "right", "bottom"))
        return [*notes, self._footer(slide)]

    def _footer(self, slide: Slide) -> dict[str, Any]:
        picture, (n_samples, n_views) = slide.picture, self._samples.observed.shape
        method = "pca" if picture.panels and self._method == "none" else self._method
        parts = [
            METHODS[method],
            f"{len(picture.rows):,} of {n_samples:,} samples",
            f"first {picture.panels} of {n_views} views" * (0 < picture.panels < n_views),
            f"colour: {self._colouring_of(slide.stage)}",
        ]
        words = " · ".join(filter(None, parts))
        place = {"xref": "paper", "yref": "paper", "opacity": 0.7}
        return _note(words, 0, 0, "left", "bottom", size=12) | place

    def _identities(self, picture: Picture, seen: np.ndarray) -> dict[int, dict[str, Any]]:
        names = [plain(name) for name in self._samples.view_names]

        def of_points(which: np.ndarray, remark: str) -> dict[str, Any]:
            views, columns = np.nonzero(which)
            rows = picture.rows[columns]
            texts = [
                f"Sample {plain(self._samples.sample_ids[row])}{self._label(row)}<br>"
                f"{names[view]}{remark}"
                for view, row in zip(views, rows, strict=True)
            ]
            return {"customdata": rows, "hovertext": texts}

        k = picture.prototypes.shape[1]
        return {
            OBSERVED: of_points(seen, ""),
            MISSING: of_points(~seen, " (missing)"),
            STARS: {"hovertext": [f"Prototype {j}<br>{name}" for name in names for j in range(k)]},
        }

    def _label(self, row: int) -> str:
        code = -1 if self._codes is None else self._codes[row]
        return "" if code < 0 else f", label {plain(self._classes[code])}"


def _missing(stage: str, places: np.ndarray, colours: np.ndarray) -> dict[str, Any]:
    """Views that samples lack: dots while they are there, then crosses, at last imputed."""
    symbol = {"full": "circle", "lose": "x-thin", "shift": "x-thin"}.get(stage, "diamond-open")
    return {
        **_xy(_NOTHING if stage in ("group", *UNMATCHED, "match", "align") else places),
        "marker.color": MUTED if symbol == "x-thin" else color_codes(colours),
        "marker.symbol": symbol,
        "marker.size": 4.5 if symbol == "x-thin" else 5.5,
        "marker.line.width": 0 if symbol == "circle" else 1,
        "marker.opacity": 0.6 if symbol == "circle" else 0.85,
    }


def _prototypes(
    places: np.ndarray, rings: np.ndarray, colours: np.ndarray, ringed: np.ndarray
) -> dict[int, dict[str, Any]]:
    """Stars, rings where the full data puts them, and an arrow from each ring to its star."""
    n_views, k = colours.shape
    size = float(np.clip(50 / (n_views * k) ** 0.25, 9, 26))
    far = (np.linalg.norm(places - rings, axis=-1) >= _SHORTEST_ARROW).ravel()
    return {
        RINGS: {**_xy(rings), "marker.size": ringed.ravel() * np.float32(0.95 * size)},
        STARS: {
            **_xy(places),
            "marker.color": color_codes(colours.ravel()),
            "marker.size": 0.8 * size,
        },
        ARROWS: {
            **_xy(_segments(rings, places)),
            "marker.size": np.outer(far, [0, 9, 0]).ravel(),
            "marker.standoff": 0.2 * size,
        },
    }


def _links(prototypes: np.ndarray | None, colours: np.ndarray | None) -> dict[int, dict[str, Any]]:
    """Spokes from each set of matched prototypes to the one that is nearest to the rest."""
    if prototypes is None:
        return {}
    apart = np.linalg.norm(prototypes[:, None] - prototypes, axis=-1).sum(axis=1)
    hubs = prototypes[apart.argmin(axis=0), np.arange(prototypes.shape[1])]
    spokes = _segments(np.broadcast_to(hubs, prototypes.shape), prototypes)
    if colours is None or len(colours) > _COLOURED_LINKS:
        return {LINKS: {**_xy(spokes), "visible": True}}
    return {
        LINKS + 1 + j: {**_xy(spokes[:, j]), "line.color": color(number), "visible": True}
        for j, number in enumerate(colours)
    }


def _rings_drawn(picture: Picture) -> np.ndarray:
    """In the embedding, matched stars lie on each other, and all their rings would bury them."""
    moves = np.linalg.norm(picture.prototypes - _unshifted(picture), axis=-1)
    return moves >= (0 if picture.panels else 2 * _SHORTEST_ARROW)


def _unshifted(picture: Picture) -> np.ndarray:
    known = picture.full_prototypes
    return np.full_like(picture.prototypes, np.nan) if known is None else known


def _segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.stack([starts, ends, np.full_like(ends, np.nan)], axis=-2)


def _xy(points: np.ndarray) -> dict[str, np.ndarray]:
    return {"x": points[..., 0].ravel(), "y": points[..., 1].ravel()}


def _dotted(name: str, attributes: dict[str, Any]) -> dict[str, Any]:
    return {f"{name}.{attribute}": value for attribute, value in attributes.items()}


def _note(words: str, x: float, y: float, side: str, edge: str, size: int = 13) -> dict[str, Any]:
    place = {"x": x, "y": y, "xanchor": side, "yanchor": edge, "borderpad": 3}
    return {"text": words, "showarrow": False, "font": {"size": size}, **place}
