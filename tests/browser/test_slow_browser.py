import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("path", "button", "sign"),
    [("Find_k", None, "[data-key=consensus] .point"), ("", "Train", ".mv-scores b")],
)
def test_widgets_that_arrive_after_a_rerun_keep_the_links_settings(app, path, button, sign):
    page, held = app.visitor(), []
    page.route(re.compile(r"/js/(Selectbox|Slider|NumberInput)"), lambda route: held.append(route))
    link = f"{app.server.url}/{path}?sample=plane&missing_rate=0.3&mechanism=class&k=3&seed=9"
    page.goto(link)
    if button:
        app.press(page, button)
    page.locator(sign).first.wait_for()
    page.wait_for_timeout(1500)  # for the rerun at the job's end
    assert held
    for route in held:
        route.continue_()
    expect(page.get_by_role("spinbutton", name="Seed")).to_have_value("9")
    app.press(page, button or "Find k")
    app.settle(page)
    assert page.url == link
