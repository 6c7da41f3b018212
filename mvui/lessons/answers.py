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
    "descent": "**Cycle {cycle}, descent.** Weight moves to the pairs that are cheap for their row "
    "and column.",
    "feedback": "**Cycle {cycle}, feedback.** What Eq. 9 clipped earlier is added again. That "
    "raises costly pairs, for now.",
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
        f"{rate:.0%} of the samples lose one of their two views. A line is a prototype's shift; "
        "σ is a group's spread."
        if rate
        else "Nothing is missing yet, so each prototype sits in the middle of its group.",
        [shift_figure(at_random, "Hidden at random"), shift_figure(by_value, "Hidden by value")],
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
        {
            "Favour their own group": f"{right} of {len(step.matrix)}",
            "Cost, Σ P·D": f"{scene.total_cost(step.matrix):z.1f}".replace("-", "−"),
        },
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
    left, right = (weights.alignment(0.0, beta, seed) for seed in weights.STARTS)
    turns = (weights.alignment(0.0, 0.0, seed).angle for seed in weights.STARTS)
    return Answer(
        f"Two real fits with α = 0. Matched prototypes share a true group in **{left.right_pairs} "
        f"of 3** pairs on the left, **{right.right_pairs} of 3** on the right.",
        [
            prototypes_figure(fit, f"Views began {turn:.0f}° apart. Gap: {fit.gap:.2f}")
            for fit, turn in zip((left, right), turns, strict=True)
        ],
        {"Accuracy, left": f"{left.acc:.0%}", "Accuracy, right": f"{right.acc:.0%}"},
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
            "**Too few.** Whole groups are merged: hardly an edge is cut, but chance too cuts "
            "fewer with so few clusters, and which groups merge can vary."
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
