import re

import pandas as pd

QUICK = {"sample": "plane", "pretrain_epochs": 3, "align_epochs": 3}


def finish(app, page):
    page.get_by_role("button", name="Add a seed").wait_for()
    app.settle(page)


def test_a_sweep_outlives_a_page_switch_and_a_cell_opens_its_run(app):
    page = app.open("What_if", **QUICK)
    page.get_by_role("button", name="Alpha × beta").click()
    page.get_by_text("Click a cell").wait_for()
    page.get_by_role("link", name="Your data").click()
    page.wait_for_url("**/Your_data*")
    app.settle(page)
    page.get_by_role("link", name="What if").click()
    finish(app, page)

    cells = app.traces(page, "what_if")[0]
    assert all(0.3 < score <= 1 for row in cells["z"] for score in row)
    page.get_by_role("button", name="Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="LaTeX").click()
    assert f"\\textbf{{{max(map(max, cells['z'])):.3f}}}" in download.value.path().read_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="A row a run").click()
    page.keyboard.press("Escape")
    table = pd.read_csv(download.value.path())
    assert table.pivot(index="beta", columns="alpha", values="acc").round(
        6
    ).to_numpy().tolist() == [[round(score, 6) for score in row] for row in cells["z"]]

    app.click_point(page, "what_if", index=3)
    page.wait_for_url(lambda url: "What_if" not in url and "beta=" in url)
    assert f"beta={sorted(set(table['beta']))[3]:g}" in page.url
    page.locator(".mv-player").wait_for()


def test_a_setting_of_ones_own_choice(app):
    page = app.open("What_if", **QUICK, seed=7)
    page.get_by_role("button", name="Your own").click()
    values = page.get_by_label("Values of alpha")
    values.fill("0, <b>much</b>")
    page.get_by_role("button", name="Run").click()
    assert "<b>much</b>" in page.get_by_role("alert").inner_text()

    values.fill("0, 0.5")
    page.get_by_role("button", name="Run").click()
    finish(app, page)
    (curve,) = app.traces(page, "what_if")
    assert len(curve["y"]) == 2 and None not in curve["error_y"]["array"]
    page.get_by_text(re.compile("spread over seeds|All score")).wait_for()


def test_a_stopped_sweep_offers_the_rest_and_keeps_the_settings_that_produced_it(app):
    page = app.open("What_if", sample="mini_acc", k=4, align_epochs=200)
    page.get_by_role("button", name="Missing rate", exact=True).click()
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Run the other").wait_for()
    page.get_by_text(re.compile(r"Stopped, \d+ of 15 runs")).wait_for()
    page.get_by_text("0.1, 0.3, 0.5 cannot be reached").wait_for()
    page.get_by_text("the seeds that have finished").wait_for()

    page.get_by_role("spinbutton", name="Clusters (k)").fill("5")
    page.keyboard.press("Enter")
    page.get_by_text("not those now in the sidebar").wait_for()
    page.get_by_text("k = 4").wait_for()
