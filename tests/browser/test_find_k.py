from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def paths(app, page, key):
    """Grey edges, red edges, then in the film one path a cluster."""
    return app.chart(page, key).evaluate("div => div.layout.shapes.map(shape => shape.path)")


def test_a_search_plays_and_carries_its_k_to_page_one(app):
    page = app.open("Find_k", sample="plane", missing_rate=0, k=9, k_max=8)
    assert len(app.traces(page, "consensus")[0]["x"]) == 600
    app.press(page, "Find k")
    n_pulls = app.play_to_end(page)
    expect(page.locator(".mv-note")).to_contain_text("k = 4 stands out")
    values, pulls, pointer, _ = app.traces(page, "arms")
    assert values["x"] == list(range(2, 9))
    assert values["y"].index(max(values["y"])) == 2
    assert sum(pulls["y"]) == n_pulls == len(app.traces(page, "rewards")[2]["y"])
    assert pointer["text"][0] in ("explore", "exploit")

    page.get_by_role("slider", name="Frame").fill("0")
    expect(page.locator(".mv-caption")).to_contain_text("Pull 1: k = 2")
    expect(app.chart(page, "pulled")).to_contain_text("k = 2 cuts")
    clusters = paths(app, page, "pulled")[2:]
    assert (len(clusters), "".join(clusters).count("M")) == (2, 600)

    cut_at_best = paths(app, page, "partition")[1].count("L")
    app.click_point(page, "criteria", 0, 5)
    expect(app.chart(page, "partition")).to_contain_text("k = 7 cuts")
    assert len(set(app.traces(page, "partition")[0]["marker"]["color"])) == 7
    assert paths(app, page, "partition")[1].count("L") > cut_at_best

    app.press(page, "Train CPSPAN with this k")
    expect(page.get_by_role("spinbutton", name="Clusters (k)")).to_have_value("4")


def test_a_result_never_stands_under_other_settings(app):
    page = app.open("Find_k", sample="plane", k_min=6, k_max=4, epsilon="lots")
    app.press(page, "Find k")
    expect(page.locator(".mv-error")).to_contain_text("k_max must be")

    most = page.get_by_role("spinbutton", name="Most k")
    most.fill("7")
    most.press("Enter")
    app.settle(page)
    app.press(page, "Find k")
    expect(page.get_by_role("button", name="Train CPSPAN with this k")).to_be_visible()
    most.fill("8")
    most.press("Enter")
    expect(page.locator(".mv-warning")).to_contain_text("earlier settings")

    app.choose(page, "Data set", "Six blobs")
    expect(page.locator(".mv-player")).to_have_count(0)
    assert len(app.traces(page, "consensus")[0]["x"]) == 900
