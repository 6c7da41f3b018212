"""The first page under AppTest, used as an impatient visitor would."""

import json
import threading
import time
from concurrent.futures import Future

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import mvcore
from mvcore import runs
from mvcore.data.catalogue import APP_DIR, make_mixture
from mvui.shell import jobs, page, state
from mvui.shell.queue import JobQueue
from mvui.train.film import Film

QUICK = {"sample": "plane", "pretrain_epochs": 2, "align_epochs": 2}


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    monkeypatch.setattr(jobs, "_QUEUE", JobQueue(workers=1, most_waiting=2, turn_seconds=600))
    return jobs._QUEUE


@pytest.fixture
def gate(queue):
    """Keeps the only worker busy until it is set, so that a run stays under way."""
    started, gate = threading.Event(), threading.Event()

    def block():
        started.set()
        yield gate.wait()

    queue.submit(block())
    started.wait()
    yield gate
    gate.set()


def visit(script="app.py", data=None, **parameters):
    app = AppTest.from_file(APP_DIR / "app.py", default_timeout=120)
    app.query_params.update({name: str(value) for name, value in parameters.items()})
    if data is not None:
        app.session_state["upload"] = state.OwnData("<i>mine</i>.csv", data)
        app.session_state["spec"] = state.START.replace(**{**QUICK, **parameters, "sample": None})
    return checked(app.switch_page(script).run())


def checked(app):
    assert not app.exception
    return app


def press_train(app):
    checked(next(b for b in app.button if b.label == "Train").click().run())
    return app.session_state["jobs"].get("train")


def finish(app):
    deadline = time.monotonic() + 120
    while True:
        idle = not any(job.active for job in app.session_state["jobs"].values())
        if idle and not any(
            job.active for job in checked(app.run()).session_state["jobs"].values()
        ):
            return app
        assert time.monotonic() < deadline
        time.sleep(0.01)


def words(app):
    return " ".join(element.proto.body for element in app.get("html"))


def sent(app, key):
    messages = [json.loads(element.proto.json) for element in app.get("bidi_component")]
    return next(message for message in messages if message["key"] == key)


def test_train_pressed_twice_runs_once_and_a_tried_setting_needs_no_job(gate):
    app = visit(**QUICK)
    job = press_train(app)
    assert press_train(app) is job
    gate.set()
    finish(app)
    assert press_train(app) is job
    assert len(app.session_state["history"]) == 1
    assert "ACC" in words(app)


def test_k_changed_mid_run_leaves_the_result_under_its_own_settings(gate):
    app = visit(**QUICK)
    press_train(app)
    app.number_input("setting_k").set_value(7).run()
    gate.set()
    finish(app)
    assert app.session_state["history"][0].k == 4
    assert "k = 4" in words(app) and "settings have changed" in words(app)
    press_train(app)
    finish(app)
    assert "k = 7" in words(app) and "settings have changed" not in words(app)


def test_data_changed_mid_run_shows_no_result_for_the_new_data(gate):
    app = visit(**QUICK)
    press_train(app)
    app.selectbox("setting_sample").select("blobs").run()
    assert "Plane" in words(app) and "settings have changed" in words(app)
    gate.set()
    finish(app)
    assert "ACC" not in words(app) and app.session_state["spec"].k == 6
    app.selectbox("setting_sample").select("plane").run()
    assert "ACC" in words(app)


def test_the_scores_do_not_wait_for_the_pictures(monkeypatch):
    never = Future()
    monkeypatch.setattr(Film, "draw", lambda film, method: iter([jobs.Wait("Drawing", never)]))
    app = visit(**QUICK)
    job = press_train(app)
    while job.active:
        time.sleep(0.01)
    assert "ACC" in words(checked(app.run()))
    assert sent(app, "train")["shots"] == "[]" and sent(app, "train")["live"]


def test_another_rate_shows_its_own_shift_and_the_way_back_to_the_run():
    app = visit(**QUICK)
    press_train(app)
    finish(app).slider("setting_missing_rate").set_value(0.0).run()
    assert "nothing shifts" in words(app) and "ACC" not in words(app)
    checked(next(b for b in app.button if b.label == "Back to the last run").click().run())
    assert "ACC" in words(app) and app.session_state["spec"].missing_rate == 0.5


def test_the_scene_is_a_click_away_and_alignment_another():
    app = visit()
    for label in ("See a shift cost accuracy", "Now align"):
        finish(checked(next(b for b in app.button if b.label == label).click().run()))
    aligned, unaligned = app.session_state["history"]
    assert (unaligned.spec.alpha, unaligned.spec.beta) == (0, 0)
    assert aligned.scores["acc"] > unaligned.scores["acc"]


def test_an_impossible_k_leaves_the_last_good_run_in_place():
    app = visit(**QUICK)
    press_train(app)
    finish(app).number_input("setting_k").set_value(900).run()
    press_train(app)
    finish(app)
    assert all(part in words(app) for part in ("600 distinct", "k = 4", "ACC"))


def test_a_nan_loss_leaves_the_last_good_run_in_place(monkeypatch):
    app = visit(**QUICK)
    press_train(app)
    finish(app).number_input("setting_seed").set_value(1).run()

    def diverging(spec, k):
        return mvcore.CPSPAN(k, latent_dim=2, learning_rate=1e30, random_state=0)

    monkeypatch.setattr(runs.fitting, "build_model", diverging)
    press_train(app)
    finish(app)
    assert all(part in words(app) for part in ("finite", "seed 0", "ACC"))


def test_visitors_see_their_place_in_the_queue_and_only_their_own_runs(gate):
    first, second, third = (visit(**QUICK, seed=seed) for seed in range(3))
    for place, app in enumerate((first, second), start=1):
        press_train(app)
        assert f"place {place} in the queue" in sent(app, "train")["note"]
    assert press_train(third) is None and "busy" in words(third)
    gate.set()
    for seed, app in enumerate((first, second)):
        (run,) = finish(app).session_state["history"]
        assert run.spec.seed == seed
        np.testing.assert_array_equal(run.model.labels_, runs.fit_run(run.spec).model.labels_)


def test_history_is_bounded(monkeypatch):
    monkeypatch.setattr(state, "MOST_RUNS", 2)
    app = visit(**QUICK)
    for seed in range(3):
        app.number_input("setting_seed").set_value(seed).run()
        press_train(app)
        finish(app)
    assert [run.spec.seed for run in app.session_state["history"]] == [2, 1]
    assert len(app.session_state["screen"].finished) == 2


@pytest.mark.parametrize("script", page.PAGES.values())
def test_every_page_opens_on_a_link_full_of_nonsense(script):
    app = visit(script, sample="plane", k=-3, alpha="nan", missing_rate=7, recipe="", colour="x")
    assert "Part of this link was ignored" in words(app)
    assert app.session_state["spec"] == state.START.replace(sample="plane", k=4)
    for job in app.session_state.get("jobs", {}).values():
        job.stop()


@pytest.mark.parametrize("labelled", [True, False])
def test_every_tab_shows_a_run_on_three_samples_and_keeps_names_as_text(labelled):
    data = mvcore.MultiViewData(
        [np.eye(3), np.arange(6.0).reshape(3, 2)],
        labels=["<b>a</b>", None, "c"] if labelled else None,
        sample_ids=["<a href=x>1</a>", "2", "3"],
        view_names=["<b>left</b>", "right"],
    )
    app = visit(data=data, k=2, missing_rate=0)
    press_train(app)
    finish(app)
    assert "&lt;i&gt;mine" in words(app)
    for tab in [tab.label for tab in app.tabs]:
        for _ in range(2):
            app.session_state["details"] = tab
            finish(app)
        figures = " ".join(element.proto.json for element in app.get("bidi_component"))
        assert "<a href" not in figures and "b>left" not in figures
    assert app.session_state["jobs"]["maps"].state == "done"


def test_a_hundred_thousand_samples_are_drawn_as_a_stated_sample():
    app = visit(data=make_mixture(100_000, 5, (4, 4), random_state=0), k=5)
    assert "750 of 100,000 samples" in sent(app, "views")["patch"]
    assert sum(len(element.proto.json) for element in app.get("bidi_component")) < 250_000


@pytest.mark.filterwarnings("ignore:No k stands out")
def test_the_page_says_when_no_k_stands_out():
    noise = mvcore.MultiViewData(list(np.random.default_rng(0).normal(size=(2, 120, 10))))
    app = visit(data=noise, k=None, missing_rate=0)
    press_train(app)
    assert "No k stands out" in words(finish(app))
