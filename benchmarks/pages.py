"""How quickly each page answers in Chromium, and how smoothly it plays.

python -m benchmarks.pages

The server is new and the browser's cache is empty. UMAP is compiled, as `make run` leaves it.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page

from benchmarks.browser import App, chromium, serve
from benchmarks.timing import print_table
from mvcore.data.catalogue import make_mixture
from mvcore.runs import fit_run
from mvui.shell.state import START

_READING_SECONDS = 4
# Timed in the page, because a glide keeps the browser from answering Playwright.
_TIME_THE_CROSSES = """() => {
    const crosses = () => document.querySelector('[data-key=views]').data[1].x.length;
    const before = crosses();
    window.answered = new Promise(resolve => addEventListener('keydown', ({timeStamp}) => {
        const look = () => requestAnimationFrame(
            crosses() === before ? look : () => resolve(performance.now() - timeStamp));
        look();
    }, {once: true, capture: true}));
}"""


def report(what: str, value: object) -> None:
    print(f"| {what} | {value} |", flush=True)


def report_time(what: str, act: Callable[[], object], *signs: Callable[[], object]) -> None:
    """Report the time from just before ``act`` until each of ``signs`` has returned."""
    start = time.perf_counter()
    for step in (act, *signs):
        step()
    report(what, f"{time.perf_counter() - start:.2f} s")


def appears(page: Page, selector: str) -> Callable[[], object]:
    # Playwright's own waits back off to half a second, which is too coarse to time with.
    return lambda: page.wait_for_function(
        "s => document.querySelector(s)", arg=selector, polling=20
    )


def drawn(page: Page, key: str) -> Callable[[], object]:
    return appears(page, f".mv-chart[data-key='{key}'] :is(.trace .point, .shapelayer path)")


def arrive(app: App, what: str, path: str, selector: str) -> Page:
    page = app.visitor()
    url = f"{app.server.url}/{path}"
    report_time(what, lambda: page.goto(url, wait_until="commit"), appears(page, selector))
    time.sleep(_READING_SECONDS)
    return page


def report_playback(page: Page, what: str) -> None:
    paints = page.evaluate("paints")
    final = max(paint["frame"] for paint in paints)
    playing = paints[: next(i for i, paint in enumerate(paints) if paint["frame"] == final) + 1]
    seconds = max(playing[-1]["seconds"] - playing[0]["seconds"], 1e-9)
    frames = len({paint["frame"] for paint in playing})
    # The film rests between its stages, so the pace is that of draws that follow each other.
    draws = {paint["draws"]: paint["seconds"] for paint in reversed(playing)}
    pace = 1 / np.median(np.diff(sorted(draws.values())))
    report(f"{what}: pictures drawn a second, median", f"{pace:.1f}")
    report(f"{what}: recorded frames a second", f"{frames / seconds:.1f} ({frames} in all)")
    report(f"{what}: blank paints", f"{sum(paint['blank'] for paint in paints)} of {len(paints)}")


def missing_rate(page: Page, what: str) -> None:
    """Time a press of the slider until a paint has the new rate's crosses. The stars then glide."""
    page.get_by_role("slider", name="Missing rate").focus()
    page.evaluate(_TIME_THE_CROSSES)
    page.keyboard.press("PageUp")
    report(f"{what}: answer to the missing rate", f"{page.evaluate('answered') / 1000:.2f} s")


def train(app: App, who: str) -> Page:
    page = arrive(app, f"Train, {who}: first picture", "", "[data-key=views] .point")
    start = time.perf_counter()
    report_time(
        f"Train, {who}: scores on screen",
        lambda: app.press(page, "Train"),
        appears(page, ".mv-scores b"),
    )
    appears(page, ".mv-player[data-complete=true]")()
    report(f"Train, {who}: the whole film laid out", f"{time.perf_counter() - start:.2f} s")
    return page


def replay_and_umap(app: App, page: Page) -> None:
    page.get_by_role("slider", name="Frame").fill("0")
    app.record_paints(page, "film")
    page.get_by_role("button", name="Play", exact=True).click()
    app.play_to_end(page, speed="2")
    report_playback(page, "Train at double speed")

    page.get_by_role("slider", name="Frame").fill("0")
    page.get_by_role("combobox", name="Projection").fill("UMAP")
    report_time(
        "Train: first UMAP picture",
        page.get_by_role("option", name="UMAP").click,
        lambda: page.wait_for_function(
            "document.querySelector('[data-key=film]').textContent.includes('UMAP')", polling=20
        ),
    )
    appears(page, ".mv-player[data-complete=true]")()
    page.get_by_role("slider", name="Missing rate").press("PageUp")
    drawn(page, "views")()
    app.settle(page)
    missing_rate(page, "Train")


def find_k(app: App) -> None:
    page = arrive(app, "Find k: first picture", "Find_k", "[data-key=consensus] .point")
    app.record_paints(page, "pulled")
    report_time("Find k: first frame", lambda: app.press(page, "Find k"), drawn(page, "pulled"))
    app.play_to_end(page, speed="1")
    report_playback(page, "Find k")


def what_if(app: App) -> None:
    page = arrive(app, "What if: ready", "What_if", "[class*=st-key-experiment_] button")
    start = time.perf_counter()
    report_time(
        "What if, alpha x beta: first cell",
        lambda: app.press(page, "Alpha × beta"),
        lambda: page.wait_for_function(
            """() => document.querySelector('[data-key=what_if]')?.data?.[0].z
                .some(row => Array.from(row).some(Number.isFinite))""",
            polling=20,
        ),
    )
    page.get_by_role("button", name="Add a seed").wait_for()
    report("What if, alpha x beta: all cells", f"{time.perf_counter() - start:.1f} s")


def lessons(app: App) -> None:
    """benchmarks.lessons times each lesson's control."""
    arrive(app, "Lessons: first picture", "Lessons", ".mv-chart .point")


def large_upload(app: App) -> None:
    data, what = make_mixture(100_000, 10, random_state=0), "100,000 samples"
    page = app.open("Your_data")
    with TemporaryDirectory() as folder:
        path = Path(folder, "large.npz")
        arrays = {f"view_{v}": view for v, view in enumerate(data.views)}
        np.savez(path, allow_pickle=False, labels=np.asarray(data.labels), **arrays)
        report_time(
            f"{what}: upload and read",
            lambda: page.locator("input[type=file]").set_input_files(path),
            lambda: app.press(page, "Use this data"),
        )
    app.settle(page)
    menu = page.get_by_role("link", name="Train")
    report_time(f"{what}: first picture", menu.click, drawn(page, "views"))
    app.settle(page)
    missing_rate(page, what)
    report_time(
        f"{what}: scores on screen", lambda: app.press(page, "Train"), appears(page, ".mv-scores b")
    )


def main() -> None:
    print_table(["Measure", "Result"], [])
    fit_run(START)
    report("The fit of the Train page, alone", f"{fit_run(START).seconds:.2f} s")
    with serve() as server, chromium() as browser:
        app = App(server, browser)
        train(app, "a server's first visitor").close()
        replay_and_umap(app, train(app, "a later visitor"))
        for measure in (find_k, what_if, lessons, large_upload):
            app.close()
            measure(app)
        app.close()
        report("Tracebacks, script errors and requests to other hosts", app.faults or "none")


if __name__ == "__main__":
    main()
