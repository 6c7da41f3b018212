"""The installed package, in a clean environment outside the checkout: `make test-install`."""

import subprocess
import sys
import venv

import pandas as pd
import psutil
import pytest

from benchmarks import browser

PAGES = ("", "Find_k", "What_if", "Your_data", "Lessons")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_clusters_and_serves_every_page(source, programs, tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    package = f"git+{browser.ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", browser.ROOT)
        (package,) = tmp_path.glob("*.whl")
    # As constraints, the tested versions install only what the package itself asks for.
    run(programs / "pip", "uninstall", "-qy", "mvcore")
    pinned = ("--only-binary=:all:", "-c", browser.ROOT / "requirements.txt")
    run(programs / "pip", "install", "-q", *pinned, package)

    run(
        programs / "mvcore",
        "cluster",
        "--sample",
        "handwritten",
        "--k",
        "10",
        "--out",
        "labels.csv",
    )
    table = pd.read_csv(tmp_path / "labels.csv")
    assert pd.crosstab(table["cluster"], table["label"]).max(axis=1).sum() > 0.95 * 2000

    with (
        browser.serve([programs / "mvcore", "app"], tmp_path) as server,
        browser.chromium() as chromium,
    ):
        sockets = psutil.Process(server.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        app = browser.App(server, chromium)
        train, *_ = [app.open(page) for page in PAGES]
        app.press(train, "Train")
        assert app.play_to_end(train) > 10
        app.close()
        assert not app.faults
        assert "Traceback" not in server.log.read_text()
