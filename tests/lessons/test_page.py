import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from streamlit.testing.v1 import AppTest

from mvcore.data.catalogue import APP_DIR
from mvcore.spec import RunSpec, spell
from mvui.lessons.catalogue import LESSONS


def opened(**parameters):
    app = AppTest.from_file(APP_DIR / "app.py", default_timeout=60)
    app.switch_page("pages/4_Lessons.py")
    app.query_params.update(parameters)
    assert not app.run().exception
    return app


def boxes(app):
    return "".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("name", LESSONS)
def test_the_control_changes_the_pictures_and_the_readings(name):
    lesson = LESSONS[name]
    first, last = lesson.answer(lesson.values[0]), lesson.answer(lesson.values[-1])
    assert first.readings != last.readings
    assert first.figures[-1].to_json() != last.figures[-1].to_json()


def test_every_step_of_the_matching_is_explained():
    lesson = LESSONS["matching"]
    assert len({lesson.answer(step).remark for step in lesson.values}) == len(lesson.values)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [({"lesson": "<b>x</b>"}, "no lesson"), ({"lesson": "shift", "at": "<b>x</b>"}, "has no")],
)
def test_nonsense_in_a_link_is_named_as_text_and_the_first_scene_opens(parameters, words):
    app = opened(**parameters)
    assert words in boxes(app) and "&lt;b&gt;x" in boxes(app)
    assert app.select_slider(key="at_shift").value == 0


def test_every_link_in_the_teaching_guide_is_understood():
    guide = (APP_DIR / "docs" / "teaching.md").read_text(encoding="utf-8")
    links = [urlsplit(link) for link in re.findall(r"\((http://localhost:8501[^)]*)\)", guide)]
    linked_lessons = set()
    for link in links:
        parameters = dict(parse_qsl(link.query))
        assert link.path == "/" or list((APP_DIR / "pages").glob(f"?_{link.path[1:]}.py"))
        assert not RunSpec.from_strings(parameters)[1]
        if link.path == "/Lessons":
            assert parameters["at"] in map(spell, LESSONS[parameters["lesson"]].values)
            linked_lessons.add(parameters["lesson"])
    assert linked_lessons == set(LESSONS)
