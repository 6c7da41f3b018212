"""At every value of every lesson, the words on screen against what is drawn."""

import re
from itertools import pairwise

import numpy as np
import pytest

from mvcore.lessons import imputation, matching, shift, weights
from mvui.lessons.catalogue import LESSONS


def numbers(text):
    return [float(x) for x in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


def points(trace):
    return np.column_stack([trace.x, trace.y]).astype(float)


def drawn(figure, symbol):
    """The traces with this marker, without the legend's."""
    return [
        t
        for t in figure.data
        if t.mode == "markers" and t.marker.symbol == symbol and not t.showlegend
    ]


@pytest.mark.parametrize("rate", shift.RATES)
def test_each_star_is_the_mean_of_the_dots_of_its_colour(rate):
    answer = LESSONS["shift"].answer(rate)
    assert numbers(answer.remark) == ([round(100 * rate)] if rate else [])
    for figure, reading in zip(answer.figures, answer.readings.values(), strict=True):
        stars, moves, shares = drawn(figure, "star"), [], []
        views = zip(
            drawn(figure, None), drawn(figure, "x-thin"), stars[::2], stars[1::2], strict=True
        )
        for (dots, hidden, full, moved), note in zip(views, figure.layout.annotations, strict=True):
            colours = np.array(dots.marker.color)
            means = [points(dots)[colours == colour].mean(axis=0) for colour in moved.marker.color]
            np.testing.assert_allclose(points(moved), means, atol=1e-4)
            moves += list(np.linalg.norm(points(moved) - points(full), axis=1))
            shares.append(len(hidden.x) / (len(hidden.x) + len(dots.x)))
            assert numbers(note.text) == [round(100 * shares[-1])]
        assert len(shares) == 2 and sum(shares) == pytest.approx(rate)
        assert numbers(reading) == pytest.approx([np.mean(moves)], abs=0.006)


def test_each_step_of_the_matching_does_what_its_caption_says():
    cost = matching.matching().cost
    dear = cost - cost.mean(axis=0) - cost.mean(axis=1, keepdims=True) + cost.mean() > 0
    claims = {
        "By number": lambda _, p: (p == np.eye(4)).all(),
        "taken twice, and one is left out": lambda _, p: sorted(p.sum(axis=0)) == [0, 1, 1, 2],
        "equally likely": lambda _, p: (p == 0.25).all(),
        "cheap for their row and column": lambda q, p: ((p < q) == dear).all(),
        "raises costly pairs": lambda q, p: (
            (p > q - 1e-9).all() and (p - q)[dear].sum() > (p - q)[~dear].sum()
        ),
        "upsets the sums": lambda q, p: q.min() < 0 == p.min() and p.sum() > q.sum() > 3.99,
        "Rows shift": lambda _, p: np.allclose(p.sum(axis=1), 1),
        "Columns shift": lambda _, p: np.allclose(p.sum(axis=0), 1),
        "all three constraints hold": lambda _, p: (
            p.min() >= 0 and np.allclose([p.sum(axis=0), p.sum(axis=1)], 1, atol=0.005)
        ),
    }
    answers = [LESSONS["matching"].answer(step) for step in matching.STEPS]
    matrices = [None, *(np.array(answer.figures[1].data[0].z) for answer in answers)]
    for answer, (before, now) in zip(answers, pairwise(matrices), strict=True):
        (holds,) = (claim for words, claim in claims.items() if words in answer.remark)
        assert holds(before, now), answer.remark
        assert numbers(answer.readings["Cost, Σ P·D"]) == pytest.approx(
            [(now * cost).sum()], abs=0.06
        )


@pytest.mark.parametrize("alpha", weights.WEIGHTS)
def test_the_angle_is_that_of_the_lines_drawn(alpha):
    answer = LESSONS["alpha"].answer(alpha)
    angles = []
    for figure in answer.figures:
        first, second, _ = (points(figure.data[0]) @ [1, 1j]).reshape(-1, 3).T
        angles.append(np.abs(np.angle(first / second, deg=True)).mean())
    assert numbers(*answer.readings.values()) == pytest.approx(angles, abs=0.51)
    assert angles[0] > 45 and (angles[1] < angles[0] if alpha else angles[1] == angles[0])


@pytest.mark.parametrize("beta", weights.WEIGHTS)
def test_the_gap_and_the_right_pairs_are_those_of_the_stars_drawn(beta):
    answer, unweighted = (LESSONS["beta"].answer(value) for value in (beta, 0.0))
    n_right = numbers(answer.remark)[1::2]
    for figure, start, count in zip(answer.figures, unweighted.figures, n_right, strict=True):
        ((a,), (b,)) = drawn(figure, "star"), drawn(figure, "star-diamond")
        assert count == np.equal(a.marker.color, b.marker.color).sum()
        sides = [np.linalg.norm(points(x) - np.roll(points(x), 1, axis=0), axis=1) for x in (a, b)]
        gap = np.linalg.norm(points(a) - points(b), axis=1).mean() / np.mean(sides)
        assert numbers(figure.layout.title.text)[1] == pytest.approx(gap, abs=0.006)
        assert not beta or gap < numbers(start.layout.title.text)[-1]
    assert n_right[1] < 3 == n_right[0], "unaligned views pair different groups"
    assert all(numbers(reading)[0] > 90 for reading in answer.readings.values())


@pytest.mark.parametrize("rank", imputation.RANKS)
def test_the_donors_drawn_are_those_counted(rank):
    answer, result = LESSONS["imputation"].answer(rank), imputation.imputation(rank)
    figure = answer.figures[0]
    foreign = result.labels[result.donors] != result.labels[result.rows, None]
    assert numbers(answer.remark) == [5, len(foreign)]
    assert len(figure.data[3].x) == 6 * foreign[result.examples].sum()
    assert numbers(answer.readings["Donors of the same digit"]) == [
        round(100 - 100 * foreign.mean())
    ]
    assert f"neighbours {rank} to {rank + 4} " in str(figure.layout.annotations)
