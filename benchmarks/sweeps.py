"""The 5 x 5 alpha x beta grid on HandWritten, through the page, Python and the command line.

Run as `python -m benchmarks.sweeps`. Each row starts a new process, so its imports are counted.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import browser
from benchmarks.timing import print_table

Times = tuple[float, float, float]


def in_python(recipe: str, jobs: int | None) -> Times:
    start = time.perf_counter()
    from mvcore import load_sample
    from mvcore.sweeps import EXPERIMENTS, iter_sweep, plan
    from mvcore.sweeps.datasets import Dataset

    choices = {"k": [10], "missing_rate": [0.5], "recipe": [recipe]}
    datasets = {"": Dataset(load_sample("handwritten"))}
    grid = plan(datasets, choices, experiment=EXPERIMENTS["alpha-beta"])
    finished: dict[str, dict[str, float]] = {}
    arrivals = [
        time.perf_counter() - start
        for progress in iter_sweep(grid, finished=finished, jobs=jobs)
        if progress and progress.results
    ]
    if len(finished) != 25:
        raise RuntimeError("Some cells failed.")
    start = time.perf_counter()
    list(iter_sweep(grid, finished=finished))
    return arrivals[0], arrivals[-1], time.perf_counter() - start


def in_new_python(recipe: str, jobs: int | None) -> Times:
    code = (
        f"import json, benchmarks.sweeps as b; print(json.dumps(b.in_python({recipe!r}, {jobs})))"
    )
    first, whole, again = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    return first, whole, again


def on_the_command_line(recipe: str) -> Times:
    with TemporaryDirectory() as folder:
        out = Path(folder, "sweep.csv")
        command = [sys.executable, "-m", "mvcore", "sweep", "--sample=handwritten", "--k=10"]
        command += ["--missing-rate=0.5", "--experiment=alpha-beta", "--quiet", f"--out={out}"]
        command += [f"--recipe={recipe}"]
        start = time.perf_counter()
        with subprocess.Popen(command) as process:
            while not out.exists() and process.poll() is None:
                time.sleep(0.02)
            first = time.perf_counter() - start
        whole = time.perf_counter() - start
        if process.returncode:
            raise RuntimeError("The sweep failed.")
        subprocess.run(command, check=True)
        return first, whole, time.perf_counter() - start - whole


def on_the_page() -> Times:
    """From the click, a moment after the page has opened on a fresh server."""
    with browser.serve() as server, browser.chromium() as chromium:
        app = browser.App(server, chromium)
        marks = []
        page = app.open("What_if")
        button = page.get_by_role("button", name="Alpha × beta")
        for again in (False, True):
            if again:
                page.get_by_role("button", name="Donor rank").click()
                page.get_by_text("Click a point").wait_for()
            button.hover()
            page.wait_for_timeout(1000)
            start = time.perf_counter()
            button.click()
            for n_cells in (1, 25):
                page.wait_for_function(
                    """n => document.querySelector('.mv-chart')?.data?.[0].z?.flat()
                        .filter(Number.isFinite).length >= n""",
                    arg=n_cells,
                    polling=50,
                )
                marks.append(time.perf_counter() - start)
        app.close()
    return marks[0], marks[1], marks[3]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    routes = {
        "What if page, plain": on_the_page,
        "Python, plain": lambda: in_new_python("plain", None),
        "Python, tuned": lambda: in_new_python("tuned", None),
        "Python, tuned, `jobs=1`": lambda: in_new_python("tuned", 1),
        "`mvcore sweep`, tuned": lambda: on_the_command_line("tuned"),
    }
    print_table(
        ("Interface", "First cell (s)", "All 25 (s)", "The same again (s)"),
        ([name, *(f"{x:.2f}" for x in measure())] for name, measure in routes.items()),
    )


if __name__ == "__main__":
    main()
