import os

import pytest

from benchmarks import browser


@pytest.fixture(scope="session")
def chromium():
    if browser.find_chromium() is None:
        if os.environ.get("CI"):
            pytest.fail("Browser tests may not skip in CI, and Chromium is not on PATH.")
        pytest.skip("Chromium is not on PATH.")
    with browser.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(chromium):
    with browser.serve() as running:
        yield running


@pytest.fixture
def app(server, chromium):
    """Fails its test on a traceback, a JavaScript error or a request to another host."""
    logged_before = len(server.log.read_text())
    app = browser.App(server, chromium)
    yield app
    app.close()
    logged = server.log.read_text()[logged_before:]
    assert "Traceback" not in logged, logged
    assert not app.faults
