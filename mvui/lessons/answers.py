"""What each lesson shows for a value of its control. Every number in it is measured."""

from dataclasses import dataclass

import plotly.graph_objects as go

from mvcore.lessons import greed, imputation, matching, shift, weights
from mvui.figures.lessons.donors import donors_figure
from mvui.figures.lessons.greed import cuts_figure, pulls_figure
from mvui.figures.lessons.matching import links_figure, matrix_figure
from mvui.figures.lessons.planes import pairs_figure, prototypes_figure, shift_figure

_STEP_REMARKS = {
    "number": "**By number.** k-means numbers its prototypes at random, so A0 need not be B0.",
    "nearest": "**By nearness.** The shift puts another group's prototype closest. "
    "One is taken twice, and one is left out.",
    "start": "**The projections start** with every pair equally likely.",
    "descent": "**Cycle {cycle}, descent.** Weight moves to the pairs that are cheap in D.",
    "Eq. 9": "**Cycle {cycle}, Eq. 9.** No weight may be negative. Clipping upsets the sums.",
    "Eq. 10": "**Cycle {cycle}, Eq. 10.** Rows shift to sum to 1: each A gets one partner.",
    "Eq. 11": "**Cycle {cycle}, Eq. 11.** Columns shift to sum to 1: each B gets one partner.",
    "end": "**After {cycle} cycles** all three constraints hold: the cheapest one-to-one matching.",
}


@dataclass(frozen=True)
class Answer:
    remark: str
    """One line of Markdown over the figures."""
    figures: list[go.Figure]
    readings: dict[str, str]


def on_shift(rate: float) -> Answer:
    at_random, by_value = shift.shifts(rate).values()
    return Answer(
        "One data set, hidden in two ways. A line is a prototype's shift; σ is a group's spread."
        if rate
        else "Nothing is missing yet, so each prototype sits in the middle of its group.",
        [
            shift_figure(at_random, f"At random: {1 - at_random.seen.mean():.0%} of view A hidden"),
            shift_figure(by_value, f"By value: {1 - by_value.seen.mean():.0%} of view A hidden"),
        ],
        {
            "Shift, at random": f"{at_random.distance:.2f} σ",
            "Shift, by value": f"{by_value.distance:.2f} σ",
        },
    )


def on_matching(number: float) -> Answer:
    scene = matching.matching()
    step = scene.steps[min(int(number), len(scene.steps)) - 1]
    right = scene.right(step.matrix)
    return Answer(
        _STEP_REMARKS[step.name].format(cycle=step.cycle),
        [links_figure(scene, step.matrix), matrix_figure(scene, step.matrix)],
        {"Prototypes that favour their own group": f"{right} of {len(step.matrix)}"},
    )


def on_alpha(alpha: float) -> Answer:
    before, after = weights.alignment(0.0, 0.0), weights.alignment(alpha, 0.0)
    return Answer(
        "Both views' embeddings after a real fit, coloured by true group. β stays at 0.",
        [
            pairs_figure(before, "Without it: α = 0"),
            pairs_figure(after, f"Trained with α = {alpha:g}"),
        ],
        {"Mean angle between a sample's views": f"{before.angle:.0f}° → {after.angle:.0f}°"},
    )


def on_beta(beta: float) -> Answer:
    before, after = weights.alignment(0.0, 0.0), weights.alignment(0.0, beta)
    return Answer(
        "Both views' embeddings after a real fit, coloured by true group. α stays at 0.",
        [
            prototypes_figure(before, "Without it: β = 0"),
            prototypes_figure(after, f"Trained with β = {beta:g}"),
        ],
        {
            "Prototype gap": f"{before.gap:.2f} → {after.gap:.2f}",
            "Cluster radius": f"{before.spread:.2f} → {after.spread:.2f}",
        },
    )


def on_rank(rank: float) -> Answer:
    result = imputation.imputation(int(rank))
    return Answer(
        f"{len(result.examples)} of {len(result.rows)} such digits. "
        "The model averages the donors' embeddings; the picture averages their ink.",
        [donors_figure(result, int(rank))],
        {
            "Donors of the same digit": f"{result.same_digit:.0%}",
            "Cosine to the truth": f"{result.similarity:.2f}",
        },
    )


def on_k(value: float) -> Answer:
    k, landscape = int(value), greed.landscape()
    greedy = greed.greedy(k)
    if k < greed.GROUPS:
        remark = (
            "**Too few.** Whole groups are merged: hardly an edge is cut, but the reward is low."
        )
    elif k > greed.GROUPS:
        remark = "**Too many.** A group has to be split, and the split cuts edges."
    else:
        remark = "**Right.** Every group is whole. The greedy bandit was lucky to start here."
    return Answer(
        remark,
        [cuts_figure(landscape, k), pulls_figure(landscape, k, greedy)],
        {
            "Edges cut": f"{landscape.n_cut(k)}",
            "Greedy picks": f"{greedy.k}",
            "Exploring picks": f"{landscape.explorer.k}",
        },
    )
