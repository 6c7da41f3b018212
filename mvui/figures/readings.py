"""The reading that answers each control, over the epochs: an empty figure and its patches."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from mvcore.runs import Step
from mvcore.spec import ModelSettings
from mvui.figures.theme import ACCENT, ALERT, GRID, INK, MUTED, WARM, new_figure
from mvui.figures.training import losses_in_use

# A shift that changes by less than this share of itself is called the same.
_SAME = 0.1
# Each reading's title, the control that it answers, and how its value is written.
_READINGS = {
    "shift": ("Shift", "in the model, from missing views", "{:.1%}"),
    "angle": ("Angle", "between a sample's views (α)", "{:.0f}°"),
    "gap": ("Gap", "between matched prototypes (β)", "{:.2f}"),
    "acc": ("Accuracy", "against the labels", "{:.3f}"),
}


@functools.cache
def empty_readings(labelled: bool) -> go.Figure:
    """A row for each reading; accuracy needs labels. Cached, so do not change it."""
    names = list(_READINGS)[: 4 if labelled else 3]
    traces, axes = [], {}
    for row, name in enumerate(names):
        top, axis = 1 - row / len(names), f"{row + 1}" if row else ""
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "yaxis": f"y{axis}",
                "line": {"color": ACCENT, "width": 2.5},
                "hovertemplate": f"Epoch %{{x}}: %{{y:.3g}}<extra>{_READINGS[name][0]}</extra>",
            }
        )
        axes[f"yaxis{axis}"] = {
            "domain": [max(0, top - 0.93 / len(names)), top - 0.115],
            "rangemode": "normal" if name == "acc" else "tozero",
            "nticks": 3,
            "tickformat": ".0%" if name == "shift" else "",
            "tickfont": {"size": 11, "color": MUTED},
            "fixedrange": True,
            "automargin": False,
        }
    last = {"anchor": f"y{len(names)}", "fixedrange": True, "showgrid": False, "nticks": 5}
    return new_figure(
        traces,
        xaxis={**last, "tickfont": {"size": 11}, "title": {"text": "Epoch", "font": {"size": 12}}},
        showlegend=False,
        margin={"l": 34, "r": 4, "t": 2, "b": 36},
        **axes,
    )


def readings_patch(
    steps: Sequence[Step], count: int, labelled: bool, settings: ModelSettings
) -> dict[str, Any]:
    """The readings of the first ``count`` steps: from the start of alignment to now."""
    shown, first = steps[:count], steps[0]
    series = {
        "shift": [step.shift for step in shown],
        "angle": [step.frame.angle for step in shown],
        "gap": [step.frame.gap for step in shown],
        "acc": [step.scores.get("acc", math.nan) for step in shown],
    }
    names = list(_READINGS)[: 4 if labelled else 3]
    n_unaligned = sum(step.frame.stage == "pretrain" for step in shown)
    traces, notes, shapes = {}, [], [_pretraining(shown)]
    for row, name in enumerate(names):
        values, (title, about, form) = series[name], _READINGS[name]
        # Accuracy gets no "before": only the last step's comes from the final clustering.
        start = n_unaligned - 1 if name != "acc" and 0 < n_unaligned < count else -1
        words = _change(form, values[start], values[-1], start >= 0) if values else ""
        growth = (
            values[-1] / (values[start] or 1) - 1 if name == "shift" and start >= 0 else math.nan
        )
        worse = growth > _SAME
        if name == "shift" and first.full_prototypes is None:
            words, about = "", "no view was hidden"
        elif worse:
            about = f"{_cause_of_growth(shown[start:], settings)} made it worse"
        elif abs(growth) <= _SAME:
            about = "in the model: about the same"
        elif name == "acc" and "groups_acc" in first.scores:
            about = f"dashed: starting groups, {first.scores['groups_acc']:.3f}"
            shapes += [_level(first.scores["groups_acc"], f"y{row + 1}")] * bool(shown)
        colour = ALERT if worse else ACCENT
        epochs = [step.frame.epoch for step in shown]
        traces[row] = {"x": epochs, "y": list(map(float, values)), "line.color": colour}
        place = {"xref": "paper", "yref": "paper", "y": 1 - row / len(names), "yanchor": "top"}
        left = {**place, "x": 0, "xanchor": "left", "xshift": -32, "showarrow": False}
        notes += [
            {**left, "text": f"<b>{title}</b>", "font": {"size": 16}},
            {**left, "text": about, "font": {"size": 12.5}, "opacity": 0.75, "yshift": -19},
            {**left, "x": 1, "xanchor": "right", "xshift": 0, "text": words}
            | {"font": {"size": 16, "color": ALERT if worse else INK}},
        ]
    layout = {
        "annotations": notes,
        "shapes": shapes,
        "xaxis.range": [0, 1.02 * max(steps[-1].frame.n_epochs, 1)],
    }
    ticks = {f"yaxis{row + 1 if row else ''}.visible": bool(shown) for row in range(len(names))}
    return {"data": traces, "layout": layout | ticks}


def _change(form: str, before: float, now: float, with_before: bool) -> str:
    if math.isnan(now):
        return "not recorded"
    return f"{form.format(before)} → " * with_before + f"<b>{form.format(now)}</b>"


def _cause_of_growth(steps: Sequence[Step], settings: ModelSettings) -> str:
    """What added more to the shift in the course of these steps."""
    imputing = steps[-1].shift - steps[-2].shift if steps[-1].frame.stage == "done" else 0
    if imputing > (steps[-1].shift - steps[0].shift) / 2:
        return "imputation"
    return "alignment" if len(losses_in_use(settings)) > 1 else "training"


def _level(value: float, axis: str) -> dict[str, Any]:
    place = {"xref": "paper", "x0": 0, "x1": 1, "yref": axis, "y0": value, "y1": value}
    return {"type": "line", **place, "line": {"color": WARM, "width": 2, "dash": "4px,3px"}}


def _pretraining(steps: Sequence[Step]) -> dict[str, Any]:
    """A dotted line at the epoch where alignment starts."""
    epoch = max((s.frame.epoch for s in steps if s.frame.stage == "pretrain"), default=0)
    place = {"x0": epoch, "x1": epoch, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", **place, "line": {"color": GRID, "width": 1}, "layer": "below"}
