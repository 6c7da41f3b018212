"""Where cells run: in this process, in worker processes on this machine, or on a Dask cluster."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from mvcore.cancel import Cancelled, cancelled_when
from mvcore.errors import InputError
from mvcore.sweeps.cells import code_key
from mvcore.sweeps.datasets import Dataset

type Task = Callable[[Dataset], Any]

_IDLE_SECONDS = 120
_MOST_AUTOMATIC_JOBS = 8
_BYTES_FOR_COPIES = 2**30
_PATIENCE_SECONDS = 20


class NoWorkers(InputError):
    """Nothing is left that could run a task."""


class Workers:
    """Runs each task at once, in the calling thread."""

    def slots(self) -> int:
        """How many tasks may be under way. No more are sent, so that stopping wastes little."""
        return 1

    def submit(self, task: Task, dataset: Dataset) -> Future:
        future: Future = Future()
        future.set_result(task(dataset))
        return future

    def close(self) -> None:
        pass


class Processes(Workers):
    """One thread a process, because torch's thread count is shared by all threads of a process.

    loky, unlike multiprocessing, does not run the main script (app.py) again in its workers. All
    sweeps share the pool, so a class of visitors starts no more processes than one does.
    """

    _pools: ClassVar[dict[tuple[int, str], ProcessPoolExecutor]] = {}
    _lock = threading.Lock()

    def __init__(self, jobs: int, versions: str = "") -> None:
        self.jobs = jobs
        # A process keeps the modules that it has imported, so changed methods get new processes.
        self._key = (jobs, versions)
        # The pool is shared, so a stopped sweep cannot kill it. Its tasks watch this folder.
        self._wanted = TemporaryDirectory(prefix="mvcore-sweep-")

    def slots(self) -> int:
        return self.jobs

    def submit(self, task: Task, dataset: Dataset) -> Future:
        task = partial(_while_wanted, Path(self._wanted.name), task)
        with self._lock:
            try:
                return self._pools[self._key].submit(task, dataset)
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
                self._pools[self._key] = pool
                return pool.submit(task, dataset)

    def close(self) -> None:
        self._wanted.cleanup()


def _while_wanted(sign: Path, task: Task, dataset: Dataset) -> Any:
    try:
        with cancelled_when(lambda: not sign.exists()):
            return task(dataset)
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


def affordable_jobs(datasets: Iterable[Dataset]) -> int:
    """A process a core, as far as their copies of the data leave room."""
    size = max(
        sum((view if hasattr(view, "nbytes") else view.data).nbytes for view in one.full.views)
        for one in datasets
    )
    return max(1, min(cpu_count(), _MOST_AUTOMATIC_JOBS, _BYTES_FOR_COPIES // (3 * size + 1)))


class Cluster(Workers):
    """A Dask cluster, which itself runs again whatever a lost worker held."""

    def __init__(self, address: str) -> None:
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
        self._remote: dict[Dataset, Any] = {}
        self._empty_since: float | None = None

    def slots(self) -> int:
        if self.client.status != "running":
            raise NoWorkers(f"Lost the Dask scheduler at {self.address!r}.")
        if n_threads := sum(self.client.nthreads().values()):
            self._empty_since = None
            return n_threads
        problem = f"The Dask scheduler at {self.address!r} has no workers."
        if self._empty_since is None:
            self._empty_since = time.monotonic()
            warnings.warn(f"{problem} Waiting {_PATIENCE_SECONDS} s for one.", stacklevel=2)
        elif time.monotonic() - self._empty_since > _PATIENCE_SECONDS:
            raise NoWorkers(f"{problem} Start one with `dask worker {self.address}`.")
        return 1  # An adaptive cluster starts workers only once it has a task.

    def submit(self, task: Task, dataset: Dataset) -> Future:
        if dataset not in self._remote:
            # As a task, not scattered: the scheduler can then restore it after any worker dies.
            as_task = partial(self.client.submit, pure=False)
            self._remote[dataset] = self._send(as_task, partial(_same, dataset))
        checked = partial(_on_same_code, code_key(), task)
        return self._send(self.executor.submit, checked, self._remote[dataset])

    def close(self) -> None:
        self.client.close()

    @staticmethod
    def _send(submit: Callable[..., Any], *call: Any) -> Any:
        import dask

        # The data and the checkpoints are in the graph on purpose.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return submit(*call)


def _same(dataset: Dataset) -> Dataset:
    return dataset


def _on_same_code(expected: str, task: Task, dataset: Dataset) -> Any:
    if code_key() != expected:
        raise InputError("A Dask worker has another release of mvcore than this machine.")
    return task(dataset)
