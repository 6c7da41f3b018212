"""Where cells run: in this process, in worker processes on this machine, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from mvcore.cancel import Cancelled, cancelled_when
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.sweeps.cells import code_key

type Task = Callable[[MultiViewData], Any]

_IDLE_SECONDS = 120
_MOST_AUTOMATIC_JOBS = 8
_BYTES_FOR_COPIES = 2**30


class Workers:
    """Runs each task at once, in the calling thread."""

    def __init__(self, data: MultiViewData) -> None:
        self.data = data

    def slots(self) -> int:
        """How many tasks may be under way. No more are sent, so that stopping wastes little."""
        return 1

    def submit(self, task: Task) -> Future:
        future: Future = Future()
        future.set_result(task(self.data))
        return future

    def close(self) -> None:
        pass


class Processes(Workers):
    """One thread a process, because torch's thread count is shared by all threads of a process.

    loky, unlike multiprocessing, does not run the main script (app.py) again in its workers. All
    sweeps share the pool, so a class of visitors starts no more processes than one does.
    """

    _pools: dict[int, ProcessPoolExecutor] = {}  # noqa: RUF012
    _lock = threading.Lock()

    def __init__(self, data: MultiViewData, jobs: int) -> None:
        super().__init__(data)
        self.jobs = jobs
        # The pool is shared, so a stopped sweep cannot kill it. Its tasks watch this folder.
        self._wanted = TemporaryDirectory(prefix="mvcore-sweep-")

    def slots(self) -> int:
        return self.jobs

    def submit(self, task: Task) -> Future:
        task = partial(_while_wanted, Path(self._wanted.name), task)
        with self._lock:
            try:
                return self._pools[self.jobs].submit(task, self.data)
            except KeyError, BrokenExecutor:
                threads = str(max(1, cpu_count() // self.jobs))
                limits = {f"{name}_NUM_THREADS": threads for name in ("OMP", "MKL", "OPENBLAS")}
                pool = ProcessPoolExecutor(
                    self.jobs,
                    timeout=_IDLE_SECONDS,
                    env=limits,
                    initializer=_end_with,
                    initargs=(os.getpid(),),
                )
                self._pools[self.jobs] = pool
                return pool.submit(task, self.data)

    def close(self) -> None:
        self._wanted.cleanup()


def _while_wanted(sign: Path, task: Task, data: MultiViewData) -> Any:
    try:
        with cancelled_when(lambda: not sign.exists()):
            return task(data)
    except Cancelled:
        raise InputError("The run was stopped.") from None


def _end_with(parent: int) -> None:
    """A worker whose parent is killed would wait for ever to hand over its result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    # On Windows a launcher may stand in between, and the parent's ID never changes.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def affordable_jobs(data: MultiViewData) -> int:
    """A process a core, as far as their copies of the data leave room."""
    size = sum((view if hasattr(view, "nbytes") else view.data).nbytes for view in data.views)
    return max(1, min(cpu_count(), _MOST_AUTOMATIC_JOBS, _BYTES_FOR_COPIES // (3 * size + 1)))


class Cluster(Workers):
    """A Dask cluster, which itself runs again whatever a lost worker held."""

    def __init__(self, data: MultiViewData, address: str) -> None:
        super().__init__(data)
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("A scheduler needs Dask: pip install 'mvcore[dask]'.") from error
        self.address = address
        try:
            self.client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from error
        self.executor = self.client.get_executor(pure=False)
        # As a task, not scattered: the scheduler can then restore it after any worker dies.
        self.remote_data = self._send(partial(self.client.submit, pure=False), partial(_same, data))

    def slots(self) -> int:
        self._require_connection()
        return max(1, sum(self.client.nthreads().values()))

    def submit(self, task: Task) -> Future:
        self._require_connection()
        checked = partial(_on_same_code, code_key(), task)
        return self._send(self.executor.submit, checked, self.remote_data)

    def close(self) -> None:
        self.client.close()

    def _require_connection(self) -> None:
        if self.client.status != "running":
            raise InputError(f"Lost the Dask scheduler at {self.address!r}.")

    @staticmethod
    def _send(submit: Callable[..., Any], *call: Any) -> Any:
        import dask

        # The data and the checkpoints are in the graph on purpose.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return submit(*call)


def _same(data: MultiViewData) -> MultiViewData:
    return data


def _on_same_code(expected: str, task: Task, data: MultiViewData) -> Any:
    if code_key() != expected:
        raise InputError("A Dask worker has another release of mvcore than this machine.")
    return task(data)
