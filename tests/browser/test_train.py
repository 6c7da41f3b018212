import io
import time

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from mvcore.runs import fit_run
from mvcore.spec import RunSpec

QUICK = {"sample": "blobs", "pretrain_epochs": 3, "align_epochs": 5}
ENDLESS = {"sample": "plane", "recipe": "paper", "pretrain_epochs": 1000, "align_epochs": 1000}
STARS, ARROWS = -2, -1

expect.set_options(timeout=60_000)


def button(page, name):
    return page.locator(".mv-player").get_by_role("button", name=name, exact=True)


def frames(page):
    return int(page.locator(".mv-player").get_attribute("data-frames"))


def wait_until_idle(server):
    process, deadline = psutil.Process(server.pid), time.monotonic() + 20
    while process.cpu_percent(interval=0.5) > 8:
        assert time.monotonic() < deadline, "the server is still at work"


def test_training_plays_without_blanks_and_keeps_the_zoom(app):
    page = app.open(**QUICK, mechanism="value")
    assert len(app.traces(page, "views")) == 6
    app.record_paints(page, "shifted", "aligned")
    app.press(page, "Train")
    page.locator("[data-key=shifted] .point").first.wait_for()
    zoomed = app.zoom(page, "shifted")
    assert zoomed[1] - zoomed[0] < 1.5
    count = app.play_to_end(page)
    for key in ("shifted", "aligned"):
        expect(page.locator(f"[data-key={key}]")).to_be_in_viewport(ratio=1)
        assert len(app.traces(page, key)[STARS]["x"]) == 3 * 6
    assert any(x is not None for x in app.traces(page, "shifted")[ARROWS]["x"])

    # A new colouring and a new projection keep the frame, and scrubbing shows other frames.
    last = app.traces(page, "aligned")[STARS]["x"]
    page.get_by_role("slider", name="Frame").fill(str(count - 4))
    earlier = app.traces(page, "aligned")[STARS]["x"]
    assert earlier != last
    app.choose(page, "Colour by", "Colour: view")
    page.wait_for_function(
        "new Set(document.querySelector('[data-key=aligned]').data[0].marker.color).size === 3"
    )
    assert app.traces(page, "aligned")[STARS]["x"] == earlier
    app.choose(page, "Projection", "PCA")
    expect(page.locator("[data-key=aligned]")).to_contain_text("PCA")
    expect(page.locator(".mv-player[data-complete=true]")).to_have_attribute(
        "data-frame", str(count - 4)
    )
    assert app.x_range(page, "shifted") == zoomed
    paints = page.evaluate("paints")
    assert len({paint["frame"] for paint in paints}) > count / 2
    assert not any(paint["blank"] for paint in paints)

    # A click marks the same sample in both pictures.
    app.click_point(page, "aligned", index=5)
    page.wait_for_function("document.querySelector('[data-key=shifted]').data[0].selectedpoints")
    marked = [app.traces(page, key)[0] for key in ("shifted", "aligned")]
    samples = [{trace["customdata"][i] for i in trace["selectedpoints"]} for trace in marked]
    assert samples[0] == samples[1] and len(samples[0]) == 1

    # So does a lasso, for many.
    aligned = app.chart(page, "aligned")
    aligned.get_by_role("button", name="Lasso Select").click()
    box = aligned.bounding_box()
    for i, (x, y) in enumerate([(0.05, 0.2), (0.5, 0.2), (0.5, 0.95), (0.05, 0.95)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        if i == 0:
            page.mouse.down()
    page.mouse.up()
    page.wait_for_function(
        "document.querySelector('[data-key=shifted]').data[0].selectedpoints.length > 30"
    )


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


def test_pause_step_and_stop_act_on_the_training_across_a_page_switch(app, server):
    page = app.open(sample="plane", pretrain_epochs=500, align_epochs=1000)
    app.press(page, "Train")
    page.locator("[data-key=shifted] .point").first.wait_for()
    button(page, "Pause").click()
    wait_until_idle(server)
    paused_at = frames(page)
    page.get_by_role("link", name="Your data").click()
    page.get_by_text("In use").wait_for()
    page.get_by_role("link", name="Train").click()
    page.locator("[data-key=shifted] .point").first.wait_for()
    assert frames(page) == paused_at

    page.get_by_role("slider", name="Frame").fill(str(paused_at - 1))
    button(page, "Step").click()
    expect(page.locator(".mv-player")).to_have_attribute("data-frame", str(paused_at))
    button(page, "Stop").click()
    expect(page.locator(".mv-player[data-complete=true]")).to_contain_text("Stopped")
    assert frames(page) == paused_at + 1
    assert page.get_by_role("button", name="Download labels").count() == 0


def test_a_reload_keeps_the_settings_and_frees_the_work_of_the_old_tab(app, server):
    page = app.open(**ENDLESS)
    app.press(page, "Train")
    page.locator("[data-key=shifted] .point").first.wait_for()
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
    menu = page.locator(".st-key-menu").get_by_role("link").all_inner_texts()
    assert menu == ["Train", "Find k", "What if", "Your data", "Lessons"]
    expect(page.get_by_role("alert")).to_contain_text("<b>many</b>")
    assert page.get_by_role("alert").locator("img, a, b").count() == 0
