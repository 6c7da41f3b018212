import subprocess
import sys

import pytest

from mvcore.process import calm_idle_threads

calm_idle_threads()


@pytest.fixture(scope="session", autouse=True)
def umap_compiles_meanwhile():
    """A first import of UMAP compiles for a minute. Its tests come last, and find it cached."""
    with subprocess.Popen([sys.executable, "-c", "import umap"]) as compiling:
        yield
        compiling.kill()
