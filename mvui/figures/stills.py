"""Moments of a run's film as ordinary figures, for reports and notebooks."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from mvcore.layout.pictures import drawn_part, lay_out
from mvcore.layout.projection import SteadyLayout
from mvcore.runs import Run
from mvui.figures.prototypes import Painter, empty_picture
from mvui.figures.training import CURVES, curve_patches, empty_curves


def film_figures(run: Run) -> dict[str, go.Figure]:
    """The figures that need a run's steps, by a name that suits a file."""
    return _prototype_pictures(run) | _curves(run)


def still(empty: go.Figure, patches: Iterable[dict[str, Any]]) -> go.Figure:
    """What the player shows after the last of ``patches``."""
    figure, patches = go.Figure(empty), list(patches)
    joined: dict[int, dict[str, list[Any]]] = {}
    for patch in patches:
        for index, attributes in patch.get("extend", {}).items():
            for path, values in attributes.items():
                joined.setdefault(index, {}).setdefault(path, []).extend(values)
    for traces in (patches[-1].get("data", {}), joined):
        for index, attributes in traces.items():
            for path, value in attributes.items():
                figure.data[index][path] = value
    for path, value in patches[-1].get("layout", {}).items():
        figure.layout[path] = value
    return figure


def _prototype_pictures(run: Run) -> dict[str, go.Figure]:
    method = "none" if run.model.prototypes_.shape[2] == 2 else "tsne"
    painter = Painter(run.samples, "cluster", method)
    pretraining = [step for step in run.steps if step.frame.stage == "pretrain"]
    figures = {}
    for name, steps in (("shifted", pretraining), ("aligned", run.steps)):
        for step in steps[-1:]:
            # Each gets a fresh layout: one update would not carry the first to the second.
            layout, frame = SteadyLayout(method, run.spec.seed), drawn_part(step.frame)
            picture = lay_out(layout, frame, run.samples.observed, step.full_prototypes)
            empty = empty_picture(f"{name.capitalize()} prototypes", "")
            figures[name] = still(empty, [painter.patch(frame, picture, first=True)])
    return figures


def _curves(run: Run) -> dict[str, go.Figure]:
    pretrained = max((f.epoch for f in run.frames if f.stage == "pretrain"), default=0)
    patches = [curve_patches(step, pretrained) for step in run.steps]
    return {
        name: still(empty_curves(name), (patch[name] for patch in patches))
        for name in CURVES
        if name != "scores" or run.steps[0].scores
    }
