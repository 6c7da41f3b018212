from urllib.parse import parse_qsl, urlsplit

import numpy as np
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def paths(app, page, key):
    """Grey edges, red edges, then in the film one path a cluster and one of disputed samples."""
    return app.chart(page, key).evaluate("div => div.layout.shapes.map(shape => shape.path)")


def field(page, name):
    return page.get_by_role("spinbutton", name=name)


def enter(app, page, name, value):
    field(page, name).fill(value)
    field(page, name).press("Enter")
    app.settle(page)


def test_a_search_plays_ends_on_its_winner_and_keeps_its_settings(app):
    page = app.open("Find_k", sample="plane", missing_rate=0, k=9, k_max=7, budget=12)
    assert len(app.traces(page, "consensus")[0]["x"]) == 600
    enter(app, page, "Epsilon", "0")
    app.press(page, "Find k")
    n_pulls = app.play_to_end(page) - 1
    expect(page.locator(".mv-note")).to_contain_text("k = 4 stands out")
    expect(page.locator(".mv-caption")).to_contain_text("Settled on k = 4")
    expect(app.chart(page, "pulled")).to_contain_text("k = 4 cuts")
    values, pulls, *_ = app.traces(page, "arms")
    assert values["x"][np.argmax(values["y"])] == 4
    assert sum(pulls["y"]) == n_pulls == len(app.traces(page, "rewards")[2]["y"])
    assert app.chart(page, "arms").locator(".xtick").all_text_contents() == list("234567")

    page.get_by_role("slider", name="Frame").fill("6")
    expect(page.locator(".mv-caption")).to_contain_text("Pull 7: k = 4, the highest Q")
    expect(page.locator(".mv-note")).to_be_hidden()
    expect(app.chart(page, "arms")).to_contain_text("exploit")
    assert app.traces(page, "arms")[1]["y"] == [1] * 6
    expect(app.chart(page, "pulled")).to_contain_text("modularity")
    clusters = paths(app, page, "pulled")[2:-1]
    assert (len(clusters), "".join(clusters).count("M")) == (4, 600)
    page.get_by_role("slider", name="Frame").fill(str(n_pulls))

    regret = {trace["name"]: trace["y"][-1] for trace in app.traces(page, "regret")}
    assert regret["UCB"] < regret["Epsilon-greedy"] < regret["Greedy"]
    cut_at_best = paths(app, page, "partition")[1].count("L")
    app.click_point(page, "criteria", 0, 5)
    expect(app.chart(page, "partition")).to_contain_text("k = 7 cuts")
    assert paths(app, page, "partition")[1].count("L") > cut_at_best

    app.press(page, "Train CPSPAN with k = 4")
    expect(field(page, "Clusters (k)")).to_have_value("4")
    page.wait_for_url("**/?*epsilon=0*")
    kept = {"k_max": "7", "epsilon": "0", "policy": "epsilon_greedy"}
    assert kept.items() <= dict(parse_qsl(urlsplit(page.url).query)).items()
    page.go_back()
    expect(field(page, "Epsilon")).to_have_value("0.00")
    page.get_by_role("link", name="Train").click()
    page.wait_for_url(f"{app.server.url}/?*epsilon=0*")
    page.reload()
    page.get_by_role("link", name="Find k").click()
    expect(field(page, "Most k")).to_have_value("7")
    expect(field(page, "Epsilon")).to_have_value("0.00")


def test_a_link_sets_the_controls_and_a_result_never_stands_under_others(app):
    link = {"k_min": 6, "k_max": 4, "epsilon": "lots", "policy": "ucb", "reward": "connectivity"}
    page = app.open("Find_k", sample="plane", budget=3, **link)
    expect(page.locator(".mv-error")).to_contain_text("Most k is 4, but must be at least Least k")
    expect(page.get_by_role("combobox", name="Policy")).to_have_value("UCB")
    expect(page.get_by_role("combobox", name="Reward")).to_have_value("Connectivity (paper)")
    drawn = page.get_by_text("consensus edges.")
    before = drawn.inner_text()
    enter(app, page, "Neighbours", "3")
    expect(drawn).not_to_have_text(before)

    enter(app, page, "Most k", "7")
    app.press(page, "Find k")
    expect(page.get_by_role("button", name="Train CPSPAN with k")).to_be_visible()
    expect(app.chart(page, "pulled")).to_contain_text("allowance")
    enter(app, page, "Most k", "8")
    expect(page.locator(".mv-warning")).to_contain_text("earlier settings")

    app.choose(page, "Data set", "Six blobs")
    expect(page.locator(".mv-player")).to_have_count(0)
    assert len(app.traces(page, "consensus")[0]["x"]) == 900
