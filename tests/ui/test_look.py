import base64
import json

import numpy as np
import pytest
from markdown_it import MarkdownIt
from plotly.colors import hex_to_rgb
from scipy.spatial.distance import pdist

from mvui.figures.colors import appearances, coded, color
from mvui.figures.theme import MUTED, plain, short_names
from mvui.shell import bridge, text


def test_a_hundred_clusters_have_a_hundred_colours():
    assert len({color(number) for number in range(100)} - {MUTED}) == 100


def test_ten_colours_stay_apart_for_colour_blind_viewers():
    # In Oklab, 0.02 is a just noticeable difference.
    for seen in appearances(np.array([hex_to_rgb(color(number)) for number in range(10)])):
        assert pdist(seen).min() > 0.06


def test_coded_points_get_the_colour_of_their_number():
    numbers = [-1, 0, 7, 99, 107]
    marker = coded(numbers)
    scale = {round(stop, 6): name for stop, name in marker["colorscale"]}
    stops = (marker["color"] - marker["cmin"]) / (marker["cmax"] - marker["cmin"])
    assert [scale[round(stop, 6)] for stop in stops.tolist()] == [color(n) for n in numbers]


@pytest.mark.parametrize(
    "words", ["![x](y.png)", "<b>x</b>", "`", "a``b` [c](d)", "one\n\n# two", "*x*"]
)
def test_users_text_stays_text(words):
    (paragraph,) = MarkdownIt().parseInline(text.code(words))
    assert [(t.type, t.content) for t in paragraph.children] == [
        ("code_inline", " ".join(words.split()))
    ]
    assert "<" not in plain(words)


def test_arrays_travel_as_binary_and_nan_as_null():
    packed = json.loads(bridge.pack({"z": np.arange(6).reshape(2, 3).T, "y": [np.nan]}))
    values = np.frombuffer(base64.b64decode(packed["z"]["bdata"]), packed["z"]["dtype"])
    assert (values.tolist(), packed["z"]["shape"]) == ([0, 3, 1, 4, 2, 5], "3,2")
    assert packed["y"] == [None]


@pytest.mark.parametrize(
    "names",
    [
        [f"blood_pressure_{kind}_visit{i}" for kind in ("systolic", "diastolic") for i in range(8)],
        [f"{'a' * 30}{i}{'z' * 30}" for i in range(120)],
    ],
)
def test_long_names_stay_apart_when_they_are_cut(names):
    short = short_names([*names, "age", "age"], 16)
    assert short[-2:] == ["age", "age"]
    assert len(set(short)) == len(names) + 1 and max(map(len, short)) <= 16
