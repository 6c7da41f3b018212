"""The real app on a loopback port, in headless Chromium. Browser tests and benchmarks share it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Locator, Page, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

ROOT = Path(__file__).parent.parent
PATIENCE_MS = 90_000
_ONE_TRY_MS = 10_000

_STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", "app.py")

_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
)

# A paint is blank if a chart that has shown points shows none.
_RECORDER = """keys => {
    const started = performance.now(), filled = new Set();
    window.paints = [];
    (function note() {
        let blank = false, draws = 0;
        for (const key of keys) {
            const chart = document.querySelector(`.mv-chart[data-key='${key}']`);
            if (chart?.querySelector('.trace .point, .shapelayer path')) filled.add(key);
            else blank ||= filled.has(key);
            draws += Number(chart?.dataset.draws ?? 0);
        }
        const frame = Number(document.querySelector('.mv-player')?.dataset.frame ?? -1);
        const seconds = (performance.now() - started) / 1000;
        if (filled.size) paints.push({seconds, blank, draws, frame});
        requestAnimationFrame(note);
    })();
}"""

# A page polls its jobs at least twice a second.
_UNTIL_POLLING_ENDS = """() => new Promise(resolve => {
    const app = document.querySelector('[data-testid=stApp]');
    let timer;
    const wait = () => {
        clearTimeout(timer);
        timer = setTimeout(app.dataset.testScriptState === 'notRunning' ? resolve : wait, 800);
    };
    new MutationObserver(wait).observe(app, {attributes: true});
    wait();
})"""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@contextmanager
def serve(
    command: Sequence[str] = _STREAMLIT_RUN, cwd: Path = ROOT, **environment: str
) -> Iterator[Server]:
    """Start the app with the project's own settings, on a free port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder, (log := Path(folder, "server.log")).open("w") as output:
        process = subprocess.Popen(
            [*command, "--server.headless=true", f"--server.port={port}"],
            cwd=cwd,
            env=os.environ | environment,
            stdout=output,
            stderr=output,
        )
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield Server(port, process.pid, log)
        finally:
            process.kill()
            process.wait()


def find_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=list(_QUIET))


class App:
    """Opens visitors, and notes each JavaScript error and request to another host as a fault."""

    def __init__(self, server: Server, browser: Browser) -> None:
        self.server = server
        self.browser = browser
        self.pages: list[Page] = []
        self.faults: list[str] = []

    def visitor(self, dark: bool = False) -> Page:
        """A blank tab that shares nothing with the others, on a 1280 x 720 screen."""
        context = self.browser.new_context(
            viewport={"width": 1280, "height": 720}, color_scheme="dark" if dark else "light"
        )
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: self.faults.append(f"JavaScript: {error.stack}"))
        page.on("request", lambda request: self._check_host(request.url))
        page.on("websocket", lambda channel: self._check_host(channel.url))
        self.pages.append(page)
        return page

    def open(self, path: str = "", *, dark: bool = False, **parameters: Any) -> Page:
        page = self.visitor(dark)
        page.goto(f"{self.server.url}/{path}?{urlencode(parameters)}".rstrip("?"))
        page.locator(".st-key-menu, [data-testid=stException]").first.wait_for()
        self.settle(page)
        return page

    def settle(self, page: Page) -> None:
        """Wait for the rerun that the last action caused."""
        page.wait_for_timeout(300)
        page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()

    def chart(self, page: Page, key: str) -> Locator:
        """The chart with this key, scrolled into view and drawn."""
        page.locator(f".mv-chart[data-key='{key}']").evaluate(
            "div => div.scrollIntoView({block: 'nearest'})"
        )
        drawn = page.locator(f".mv-chart[data-key='{key}'][data-draws]")
        drawn.wait_for()
        return drawn

    def traces(self, page: Page, key: str) -> list[dict[str, Any]]:
        return self.chart(page, key).evaluate(
            """div => JSON.parse(JSON.stringify(
                div.data, (_, v) => ArrayBuffer.isView(v) ? Array.from(v) : v))"""
        )

    def click_point(self, page: Page, key: str, trace: int = 0, index: int = 0) -> None:
        x, y = self.chart(page, key).evaluate(
            """(div, [trace, i]) => {
                const {x, y} = div.data[trace], {xaxis, yaxis} = div._fullLayout;
                const box = div.getBoundingClientRect();
                return [box.x + xaxis._offset + xaxis.d2p(x[i]),
                        box.y + yaxis._offset + yaxis.d2p(y[i])];
            }""",
            [trace, index],
        )
        page.mouse.move(x, y)
        page.wait_for_timeout(150)  # plotly clicks what it last hovered over
        page.mouse.click(x, y)

    def play_to_end(self, page: Page, speed: str = "4") -> int:
        """Wait until the job has ended and its last frame is on show. Returns the frame count."""
        page.get_by_role("combobox", name="Speed").select_option(speed)
        page.wait_for_function(
            """() => {
                const player = document.querySelector('.mv-player');
                const {complete, frame, frames} = player?.dataset ?? {};
                return complete === 'true' && frames > 0 && Number(frame) === frames - 1;
            }""",
            polling=100,
        )
        self.settle(page)
        return int(page.locator(".mv-player").get_attribute("data-frames") or 0)

    def skip_to(self, page: Page, chapter: str) -> None:
        """Wait until the film is complete, and show the end of one of its stages."""
        self.settle(page)
        page.locator(f".mv-player[data-complete=true] [name={chapter}]").click()
        self.painted(page)

    def painted(self, page: Page) -> None:
        """Wait until no chart on the screen has anything left to draw."""
        page.wait_for_function(
            """() => [...document.querySelectorAll('.mv-chart')]
                .every(div => div.parentElement.mvChart.upToDate)"""
        )

    def press(self, page: Page, name: str) -> None:
        page.get_by_test_id("stMain").get_by_role("button", name=name).first.click()

    def choose(self, page: Page, label: str, option: str) -> None:
        menu = page.get_by_role("combobox", name=label)
        # Scrolling closes an open menu, so it must be over before the menu opens.
        menu.scroll_into_view_if_needed()
        self.settle(page)
        for tries_left in reversed(range(PATIENCE_MS // _ONE_TRY_MS)):
            try:
                menu.fill(option)
                page.get_by_role("option", name=option, exact=True).click(timeout=_ONE_TRY_MS)
                break
            except PlaywrightTimeout:  # A late change of the layout has closed it.
                if not tries_left:
                    raise
                menu.blur()
        self.settle(page)

    def download(self, page: Page, button: str) -> bytes:
        # Streamlit loses a click on a file that is yet to be built if a job's end reruns the page.
        page.wait_for_function("!document.querySelector('.mv-player[data-complete=false]')")
        page.evaluate(_UNTIL_POLLING_ENDS)
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        return download.value.path().read_bytes()

    def record_paints(self, page: Page, *keys: str) -> None:
        """From now on, note each screen refresh in ``window.paints``, for these charts."""
        page.evaluate(_RECORDER, keys)

    def zoom(self, page: Page, key: str) -> list[float]:
        """Drag a box over the middle of a chart. Returns the new range of its x axis."""
        box = self.chart(page, key).locator(".nsewdrag").first.bounding_box()
        assert box is not None
        corners = [(box["x"] + f * box["width"], box["y"] + f * box["height"]) for f in (0.2, 0.8)]
        page.mouse.move(*corners[0])
        page.mouse.down()
        page.mouse.move(*corners[1], steps=3)
        page.mouse.up()
        return self.x_range(page, key)

    def lasso(self, page: Page, key: str, corners: Sequence[tuple[float, float]]) -> None:
        """Select the points within ``corners``, which are shares of the chart's sides."""
        chart = self.chart(page, key)
        chart.get_by_role("button", name="Lasso Select").click()
        box = chart.bounding_box()
        assert box is not None
        for i, (x, y) in enumerate(corners):
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
            if i == 0:
                page.mouse.down()
        page.mouse.up()

    def x_range(self, page: Page, key: str) -> list[float]:
        return self.chart(page, key).evaluate("div => div._fullLayout.xaxis.range")

    def close(self) -> None:
        """Close every tab, noting any traceback that it shows."""
        for page in self.pages:
            if not page.is_closed():
                self.faults += page.get_by_test_id("stException").all_inner_texts()
            page.context.close()
        self.pages.clear()

    def _check_host(self, url: str) -> None:
        home = f"127.0.0.1:{self.server.port}/"
        if not url.startswith((f"http://{home}", f"ws://{home}", "blob:", "data:")):
            self.faults.append(f"A request to another host: {url}")


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
