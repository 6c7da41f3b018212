"""A class on one server: visitors who train, search and sweep at once, and memory over many runs.

python -m benchmarks.classroom [--visitors 20] [--runs 200]

The browsers run on the same machine and compete with the server, so the times are upper bounds.
"""

import argparse
import io
import time
from typing import Any

import pandas as pd
import psutil
from playwright.sync_api import Page

from benchmarks.browser import App, chromium, serve
from benchmarks.pages import report
from benchmarks.timing import print_table
from mvcore.bandit import BanditClustering
from mvcore.runs import fit_run, full_data, shown_data
from mvcore.spec import RunSpec

_PATIENCE_MS = 900_000
_SCENE: dict[str, Any] = {"sample": "blobs", "missing_rate": 0.5, "k": 6}
# Where a visitor goes, what they press, and the button that shows that their work is done.
_TASKS = (
    ("", "Train", "Download labels"),
    ("Find_k", "Find k", "Train CPSPAN with k"),
    ("What_if", "Loss ablation", "Add a seed"),
    ("", "Train", "Download labels"),
)


def spec_of(visitor: int) -> RunSpec:
    return RunSpec().replace(**_SCENE, seed=visitor)


def agrees_with_python(app: App, page: Page, visitor: int) -> bool:
    """Whether the visitor got what their own settings give in a process with no one else."""
    spec, path = spec_of(visitor), _TASKS[visitor % len(_TASKS)][0]
    if path == "":
        labels = pd.read_csv(io.BytesIO(app.download(page, "Download labels")))["cluster"]
        return labels.tolist() == fit_run(spec).model.labels_.tolist()
    if path == "Find_k":
        search = BanditClustering(random_state=visitor).fit(shown_data(spec, full_data(spec)))
        return search.evidence_.statement in page.get_by_test_id("stMain").inner_text()
    page.get_by_role("button", name="Download", exact=True).click()
    row = pd.read_csv(io.BytesIO(app.download(page, "A row a run"))).iloc[-1]
    varied = row.filter(["missing_rate", "alpha", "beta", "seed"]).dropna().to_dict()
    alone = fit_run(spec.replace(recipe="plain", **varied))
    return bool(abs(alone.scores["nmi"] - row["nmi"]) < 1e-6)


def together(app: App, n_visitors: int) -> None:
    tasks = [_TASKS[visitor % len(_TASKS)] for visitor in range(n_visitors)]
    pages = [app.open(task[0], **_SCENE, seed=visitor) for visitor, task in enumerate(tasks)]
    start = time.perf_counter()
    for page, (_, action, _) in zip(pages, tasks, strict=True):
        page.set_default_timeout(_PATIENCE_MS)
        page.evaluate(
            """() => setInterval(() => {
                const place = document.body.textContent.match(/place (\\d+) in the queue/)?.[1];
                window.farthest = Math.max(window.farthest ?? 0, place ?? 0);
            }, 300)"""
        )
        app.press(page, action)
    with_umap = pages[:: len(_TASKS)]
    for page in with_umap:
        app.choose(page, "Projection", "UMAP")
    for page, (_, _, sign) in zip(pages, tasks, strict=True):
        page.get_by_role("button", name=sign).wait_for()
    for page in with_umap:
        page.locator("[data-key=film]", has_text="UMAP").wait_for()
    report(f"{n_visitors} visitors ({len(with_umap)} with UMAP) all served", seconds_since(start))
    places = [page.evaluate("window.farthest") for page in pages]
    report("Visitors shown a place in the queue", f"{sum(map(bool, places))}, up to {max(places)}")
    agreeing = sum(agrees_with_python(app, page, visitor) for visitor, page in enumerate(pages))
    report("Results equal to a run alone", f"{agreeing} of {n_visitors}")
    report("Server memory with all tabs open", memory(app))
    app.close()


def close_mid_run(app: App) -> None:
    page = app.open(recipe="paper", pretrain_epochs=1000)
    app.press(page, "Train")
    page.locator(".mv-chapters [name=Embed]:enabled").wait_for()
    app.close()
    start, server = time.perf_counter(), psutil.Process(app.server.pid)
    while server.cpu_percent(interval=0.25) > 10 and time.perf_counter() - start < 120:
        pass
    report("Server idle after a tab closes mid-run", seconds_since(start))


def many_runs(app: App, n_runs: int, runs_a_visit: int = 25) -> None:
    """Each visit outlasts its history, and each closed tab leaves a session to be cleared."""
    for run in range(n_runs):
        if run % runs_a_visit == 0:
            app.close()
            page = app.open(**_SCENE, pretrain_epochs=2, align_epochs=2)
        seed = page.get_by_role("spinbutton", name="Seed")
        seed.fill(str(run + 1))
        seed.press("Enter")
        page.wait_for_url(f"**seed={run + 1}*")
        app.press(page, "Train")
        page.locator(".mv-lead", has_text=f"seed {run + 1} ").wait_for()
        page.locator(".mv-scores b").first.wait_for()
        if (run + 1) % max(1, n_runs // 8) == 0:
            report(f"Server memory after {run + 1} runs", memory(app))
    app.close()


def memory(app: App) -> str:
    return f"{psutil.Process(app.server.pid).memory_info().rss / 2**20:,.0f} MB"


def seconds_since(start: float) -> str:
    return f"{time.perf_counter() - start:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20, help="0 skips the class")
    parser.add_argument("--runs", type=int, default=200, help="0 skips the memory test")
    options = parser.parse_args()
    print_table(["Measure", "Result"], [])
    with serve() as server, chromium() as browser:
        app = App(server, browser)
        many_runs(app, options.runs)
        if options.visitors:
            together(app, options.visitors)
            close_mid_run(app)
        faults = app.faults + ["Traceback"] * server.log.read_text().count("Traceback")
        report("Tracebacks, script errors and requests to other hosts", faults or "none")


if __name__ == "__main__":
    main()
