import io
import time
from itertools import combinations

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from mvcore.runs import fit_run
from mvcore.spec import RunSpec
from mvui.figures.prototypes import RINGS, STARS

QUICK = {"sample": "blobs", "pretrain_epochs": 3, "align_epochs": 5}
ENDLESS = {"sample": "plane", "recipe": "paper", "pretrain_epochs": 1000, "align_epochs": 1000}

expect.set_options(timeout=60_000)


def button(page, name):
    return page.locator(".mv-player").get_by_role("button", name=name, exact=True)


def frames(page):
    return int(page.locator(".mv-player").get_attribute("data-frames"))


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


def wait_until_idle(server):
    process, deadline = psutil.Process(server.pid), time.monotonic() + 20
    while process.cpu_percent(interval=0.5) > 8:
        assert time.monotonic() < deadline, "the server is still at work"


def until(page, key, condition):
    """Wait for a JavaScript condition on ``chart``."""
    chart = f"document.querySelector('[data-key={key}]')"
    page.wait_for_function(f"(chart => chart?.data && ({condition}))({chart})")


def selected(app, page, key):
    until(page, key, "chart.data.some(trace => trace.selectedpoints)")
    # A lasso also marks stars and lines, until the chart has drawn its own selection.
    until(page, key, "chart.data.every(trace => trace.customdata || !trace.selectedpoints?.length)")
    traces = app.traces(page, key)
    return {t["customdata"][i] for t in traces for i in t.get("selectedpoints", ())}


def test_a_visit_from_the_shift_through_the_film_to_two_runs_compared(app):
    page = app.open(**QUICK, missing_rate=0, mechanism="value")
    prototypes_leave_their_fixed_markers(app, page)
    count = the_film_plays_by_stages(app, page)
    a_zoom_lasts_as_long_as_its_picture(app, page, count)
    one_selection_is_marked_in_every_picture(app, page)
    words_keep_apart_on_narrow_screens(app, page)


def prototypes_leave_their_fixed_markers(app, page):
    at_rest = app.traces(page, "views")
    assert len(at_rest[STARS]["x"]) == 3 * 6 and at_rest[STARS]["x"] == at_rest[RINGS]["x"]
    page.get_by_role("slider", name="Missing rate").press("End")
    until(page, "views", "chart.data[1].x.length")
    app.painted(page)
    shifted = app.traces(page, "views")
    assert shifted[RINGS]["x"] == at_rest[RINGS]["x"] != shifted[STARS]["x"]


def the_film_plays_by_stages(app, page):
    app.record_paints(page, "film")
    app.press(page, "Train")
    count = app.play_to_end(page)
    paints = page.evaluate("paints")
    assert len({paint["frame"] for paint in paints}) > count / 3
    assert not any(paint["blank"] for paint in paints)
    expect(page.locator(".mv-scores")).to_be_in_viewport(ratio=1)
    expect(page.locator("[data-key=readings]")).to_contain_text("starting groups")
    for chapter, words in {"Lose": "lost", "Shift": "shift", "Embed": "unaligned"}.items():
        page.locator(f".mv-chapters [name={chapter}]").click()
        expect(page.locator(".mv-caption")).to_contain_text(words)
    return count


def a_zoom_lasts_as_long_as_its_picture(app, page, count):
    app.painted(page)
    whole, zoomed = app.x_range(page, "film"), app.zoom(page, "film")
    assert zoomed[1] - zoomed[0] < 1.5
    page.get_by_role("slider", name="Frame").fill(str(count - 4))
    app.choose(page, "Colour by", "Colour: view")
    until(page, "film", "new Set(chart.data[0].marker.color).size === 3")
    assert app.x_range(page, "film") == zoomed
    app.choose(page, "Projection", "PCA")
    expect(page.locator("[data-key=film]")).to_contain_text("PCA")
    player = page.locator(".mv-player[data-complete=true]")
    expect(player).to_have_attribute("data-frame", str(count - 4))
    assert app.x_range(page, "film") == whole
    assert app.zoom(page, "film") != whole
    page.get_by_role("spinbutton", name="Seed").fill("1")
    page.keyboard.press("Enter")
    page.get_by_text("settings have changed").wait_for()
    app.press(page, "Train")
    page.get_by_text("seed 1").wait_for()
    app.skip_to(page, "Cluster")
    assert app.x_range(page, "film") == whole


def words_keep_apart_on_narrow_screens(app, page):
    app.skip_to(page, "Shift")
    for width in (800, 390):
        page.set_viewport_size({"width": width, "height": 900})
        app.chart(page, "film")
        until(page, "film", f"chart._fullLayout.width < {width}")
        app.painted(page)
        boxes = [note.bounding_box() for note in page.locator("[data-key=film] .annotation").all()]
        assert len(boxes) == 7 and not any(overlap(*pair) for pair in combinations(boxes, 2))
        assert page.locator(".mv-lead").bounding_box()["height"] < 100


def one_selection_is_marked_in_every_picture(app, page):
    dots = app.traces(page, "film")[0]
    app.click_point(page, "film", index=dots["y"].index(min(dots["y"])))
    (row,) = selected(app, page, "film")
    expect(page.locator(".mv-portrait")).to_contain_text(f"Sample {row}Label")
    page.mouse.down()  # without a move: the tooltip is of the same place
    expect(page.locator("[data-key=film] .hovertext")).to_contain_text(f"Sample {row},")
    page.mouse.up()

    app.lasso(page, "film", [(0.05, 0.1), (0.5, 0.1), (0.5, 0.85), (0.05, 0.85)])
    page.locator(".mv-portrait").wait_for(state="detached")
    until(page, "film", "chart.data[0].selectedpoints?.length > 30")
    chosen = selected(app, page, "film")
    expect(page.locator(".mv-selection")).to_contain_text(f"{len(chosen)} samples selected")
    for tab, key in (("Result", "final"), ("History", "run_A")):
        page.get_by_role("tab", name=tab).click()
        app.chart(page, key)
        assert not page.get_by_role("button", name="Stop", disabled=False).count()
        assert selected(app, page, key) == chosen
    page.get_by_role("button", name="Close", exact=True).click()
    until(page, "run_A", "!chart.data[0].selectedpoints")


def test_a_shared_link_gives_the_same_labels_as_python(app):
    lecturer = app.open(**QUICK)
    app.choose(lecturer, "Mechanism", "By class")
    lecturer.get_by_text("More settings").click()
    lecturer.get_by_role("spinbutton", name="Donors").fill("2")
    lecturer.keyboard.press("Enter")
    lecturer.get_by_role("spinbutton", name="Seed").fill("3")
    lecturer.keyboard.press("Enter")
    lecturer.wait_for_url("**seed=3*")
    student = app.visitor(dark=True)
    student.goto(lecturer.url)
    app.press(student, "Train")
    labels = pd.read_csv(io.BytesIO(app.download(student, "Download labels")))
    spec = RunSpec(**QUICK, k=6, missing_rate=0.5, mechanism="class", seed=3, n_donors=2)
    assert labels["cluster"].tolist() == fit_run(spec).model.labels_.tolist()
    assert lecturer.locator(".mv-player").count() == 0


def test_a_training_obeys_the_player_and_outlasts_a_page_switch_and_a_replay(app, server):
    page = app.open(sample="plane", pretrain_epochs=1, align_epochs=1)
    app.press(page, "Train")
    page.locator(".mv-scores b").first.wait_for()
    expect(button(page, "Stop")).to_be_disabled()  # drawing alone cannot be cut short
    page.get_by_text("More settings").click()
    page.get_by_role("spinbutton", name="Pre-training epochs").fill("5000")
    page.keyboard.press("Enter")
    page.get_by_text("settings have changed").wait_for()
    app.press(page, "Train")
    expect(button(page, "Stop")).to_be_enabled()
    page.locator(".mv-chapters [name=Embed]:enabled").wait_for()
    button(page, "Pause").click()
    wait_until_idle(server)
    paused_at = frames(page)
    page.get_by_role("link", name="Your data").click()
    page.get_by_text("In use").wait_for()
    page.get_by_role("link", name="Train").click()
    expect(page.locator(".mv-player")).to_have_attribute("data-frames", str(paused_at))
    page.get_by_role("slider", name="Frame").fill(str(paused_at - 1))
    button(page, "Step").click()
    expect(page.locator(".mv-player")).to_have_attribute("data-frame", str(paused_at))

    page.get_by_role("tab", name="History").click()
    app.press(page, "Replay")
    page.get_by_text("Your training is paused").wait_for()
    app.press(page, "Back to it")
    page.wait_for_url("**pretrain_epochs=5000*")
    expect(page.locator(".mv-player")).to_have_attribute("data-frames", str(paused_at + 1))

    expect(button(page, "Play")).to_be_visible()
    app.press(page, "Train")
    expect(button(page, "Pause")).to_be_visible()
    button(page, "Stop").click()
    app.skip_to(page, "Embed")
    expect(page.locator(".mv-player")).to_contain_text("Stopped")
    assert page.get_by_role("button", name="Download labels").count() == 0


def test_a_reload_keeps_the_settings_and_frees_the_work_of_the_old_tab(app, server):
    page = app.open(**ENDLESS)
    app.press(page, "Train")
    page.locator(".mv-chapters [name=Embed]:enabled").wait_for()
    page.reload()
    app.chart(page, "views")
    assert "recipe=paper" in page.url and page.locator(".mv-player").count() == 0
    wait_until_idle(server)


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert all(s.raddr.ip == "127.0.0.1" for s in sockets if s.raddr)


@pytest.mark.parametrize("path", ["Your_data", "Lessons"])
def test_a_deep_link_with_nonsense_shows_the_menu_and_a_plain_message(app, path):
    picture = f"![x]({app.server.url}/x.png)"
    page = app.open(path, sample="plane", k="<b>many</b>", seed=picture)
    menu = page.locator(".st-key-menu").get_by_role("link")
    expect(menu).to_have_text(["Train", "Find k", "What if", "Your data", "Lessons"])
    expect(page.get_by_role("alert")).to_contain_text("<b>many</b>")
    assert page.get_by_role("alert").locator("img, a, b").count() == 0
