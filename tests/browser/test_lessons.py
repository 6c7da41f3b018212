from mvui.lessons.catalogue import LESSONS

OVERFLOW = "main => main.scrollHeight - main.clientHeight"


def test_a_lesson_opens_from_its_link_and_answers_its_control(app):
    page = app.open("Lessons", lesson="matching", at=13, dark=True)
    assert any(0.01 < abs(p) < 0.99 for row in app.traces(page, "matching_1")[0]["z"] for p in row)

    page.get_by_role("slider").press("ArrowRight")
    page.get_by_text("all three constraints hold").wait_for()
    page.wait_for_url("**at=14*")
    page.wait_for_function(
        """() => document.querySelector("[data-key=matching_1]").data[0].z.flat()
            .every(p => Math.abs(p - Math.round(p)) < 0.01)"""
    )
    assert "4 of 4" in page.locator(".mv-readings").inner_text()

    for name, lesson in LESSONS.items():
        page.get_by_role("radio", name=lesson.tab).click()
        app.chart(page, f"{name}_0")
        page.wait_for_url(f"**lesson={name}&at={14 if name == 'matching' else ''}*")
        app.settle(page)
        assert page.get_by_test_id("stMain").evaluate(OVERFLOW) == 0, name
