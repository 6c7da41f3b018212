"""`mvcore app`."""

import runpy
import sys

from mvcore.data.catalogue import APP_DIR


def serve_app(port: int | None, browser: bool, extra: list[str]) -> None:
    """Become `streamlit run app.py`, so that signals and the exit code are the server's own.

    Streamlit reads the .streamlit/config.toml beside the script, whatever the current folder is.
    """
    options = [f"--server.port={port}"] if port else []
    options += [] if browser else ["--server.headless=true"]
    sys.argv = ["streamlit", "run", str(APP_DIR / "app.py"), *options, *extra]
    runpy.run_module("streamlit", run_name="__main__")
