"""How quickly each page answers in Chromium, and how smoothly it plays.

python -m benchmarks.pages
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

_READING_SECONDS = 4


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
    pictures = len({paint["draws"] for paint in playing})
    frames = len({paint["frame"] for paint in playing})
    report(f"{what}: pictures drawn a second", f"{pictures / seconds:.1f}")
    report(f"{what}: recorded frames a second", f"{frames / seconds:.1f} ({frames} in all)")
    report(f"{what}: blank paints", f"{sum(paint['blank'] for paint in paints)} of {len(paints)}")


def train(app: App, who: str) -> Page:
    page = arrive(app, f"Train, {who}: first picture", "", "[data-key=views] .point")
    app.record_paints(page, "shifted", "aligned")
    start = time.perf_counter()
    report_time(
        f"Train, {who}: first frame", lambda: app.press(page, "Train"), drawn(page, "shifted")
    )
    appears(page, ".mv-scores b")()
    report(f"Train, {who}: scores on screen", f"{time.perf_counter() - start:.2f} s")
    app.play_to_end(page)
    report_playback(page, f"Train, {who}")
    return page


def replay_and_umap(app: App, page: Page) -> None:
    zoomed = app.zoom(page, "aligned")
    page.get_by_role("button", name="Play", exact=True).click()
    app.play_to_end(page)
    kept = zoomed[1] - zoomed[0] < 2 and app.x_range(page, "aligned") == zoomed
    report("Train: zoom kept through a replay", "yes" if kept else "NO")

    start, slowest = time.perf_counter(), 0.0
    app.choose(page, "Projection", "UMAP")
    seed = page.get_by_role("spinbutton", name="Seed")
    for number in range(1, 1000):
        asked = time.perf_counter()
        seed.fill(str(number))
        seed.press("Enter")
        page.wait_for_function("n => location.search.includes(`seed=${n}`)", arg=number, polling=20)
        slowest = max(slowest, time.perf_counter() - asked)
        if page.locator("[data-key=shifted]", has_text="UMAP").count():
            break
        time.sleep(1)
    report("UMAP: compiled and all frames laid out", f"{time.perf_counter() - start:.1f} s")
    report("UMAP: slowest answer to a widget meanwhile", f"{slowest:.2f} s")


def find_k(app: App) -> None:
    page = arrive(app, "Find k: first picture", "Find_k", "[data-key=consensus] .point")
    app.record_paints(page, "pulled")
    report_time("Find k: first frame", lambda: app.press(page, "Find k"), drawn(page, "pulled"))
    app.play_to_end(page)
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
    report_time(
        f"{what}: answer to the missing rate",
        lambda: page.get_by_role("slider", name="Missing rate").press("PageUp"),
        appears(page, "[data-key=views] .trace:nth-child(2) .point"),
    )
    app.record_paints(page, "shifted", "aligned")
    report_time(f"{what}: first frame", lambda: app.press(page, "Train"), drawn(page, "shifted"))
    app.play_to_end(page)
    report_playback(page, what)


def main() -> None:
    print_table(["Measure", "Result"], [])
    with (
        TemporaryDirectory() as nothing_compiled,
        serve(NUMBA_CACHE_DIR=nothing_compiled) as server,
        chromium() as browser,
    ):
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
