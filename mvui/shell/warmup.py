"""Imports and compilation that take seconds, done once a server and off the pages' threads.

``python -m mvui.shell.warmup`` compiles UMAP into numba's cache, which lasts between servers.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import numpy as np

import mvcore
from mvcore.data.catalogue import make_mixture
from mvcore.layout.projection import project

_started: dict[Callable[[], object], Future[object]] = {}
_lock = threading.Lock()


def training() -> Future[object]:
    # Not a daemon: a thread that is inside torch when the interpreter ends aborts the process.
    return _once(_train_a_little, daemon=False)


def training_soon() -> None:
    """Start after a moment, in which the server hands the page's scripts to the browser."""
    if _train_a_little not in _started:
        threading.Timer(1.0, _start_all).start()


def umap() -> Future[object]:
    # A daemon, so that Ctrl-C does not wait a minute for it.
    return _once(_compile_umap, daemon=True)


def _start_all() -> None:
    training().result()
    _once(_fill_umap_cache, daemon=True)


def _fill_umap_cache() -> None:
    # In a process of its own, since compiling would hold the interpreter's lock for a minute.
    subprocess.run([sys.executable, "-m", __name__], cwd=Path(__file__).parents[2], check=False)


def _train_a_little() -> None:
    data = mvcore.hide_views(make_mixture(40, 2, random_state=0), 0.5, random_state=0)
    model = mvcore.CPSPAN(2, pretrain_epochs=1, align_epochs=1, random_state=0).fit(data)
    project(model.embedding_, "tsne")


def _compile_umap() -> None:
    project(np.random.default_rng(0).normal(size=(40, 3)), "umap")


def _once(work: Callable[[], object], daemon: bool) -> Future[object]:
    """A future that ends with ``work``, even in failure: the real job then meets the error."""

    def run(done: Future[object]) -> None:
        try:
            work()
        finally:
            done.set_result(None)

    with _lock:
        if work not in _started:
            _started[work] = Future()
            threading.Thread(target=run, args=(_started[work],), daemon=daemon).start()
        return _started[work]


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    _compile_umap()
