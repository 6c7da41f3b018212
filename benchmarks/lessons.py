"""Time each lesson in Chromium, from a key press on its control to the redrawn picture."""

import statistics
import time
from collections.abc import Iterator

from playwright.sync_api import Page

from benchmarks.browser import App, chromium, serve
from benchmarks.timing import print_table
from mvui.lessons.catalogue import LESSONS

_DRAWS = "key => Number(document.querySelector(`.mv-chart[data-key='${key}']`).dataset.draws)"


def answer_seconds(app: App, page: Page, chart: str, key: str) -> float:
    app.settle(page)
    drawn = page.evaluate(_DRAWS, chart)
    page.get_by_role("slider").focus()
    start = time.perf_counter()
    page.keyboard.press(key)
    page.wait_for_function(f"key => ({_DRAWS})(key) > {drawn}", arg=chart)
    return time.perf_counter() - start


def rows(app: App) -> Iterator[list[str]]:
    start = time.perf_counter()
    page = app.open("Lessons")
    for name, lesson in LESSONS.items():
        page.get_by_role("radio", name=lesson.tab).click()
        app.chart(page, f"{name}_0")
        opens = time.perf_counter() - start
        chart = str(page.locator(".mv-chart").last.get_attribute("data-key"))
        app.chart(page, chart)
        new, tried = (
            [answer_seconds(app, page, chart, key) for _ in lesson.values[1:]]
            for key in ("ArrowRight", "ArrowLeft")
        )
        seconds = (opens, statistics.median(new), max(new), statistics.median(tried))
        yield [lesson.tab, *(f"{s:.2f}" for s in seconds)]
        start = time.perf_counter()


def main() -> None:
    header = ("Lesson", "Opens (s)", "New value, median", "slowest", "Value tried before, median")
    with serve() as server, chromium() as browser:
        app = App(server, browser)
        print_table(header, rows(app))
        app.close()


if __name__ == "__main__":
    main()
