"""Runs the cells of a sweep in an order that lets them share their stages."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, MutableMapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mvcore.errors import check_integer
from mvcore.runs.fitting import data_key
from mvcore.spec import SETTINGS, used_after
from mvcore.sweeps.cells import Cell, CellResult, cell_key, without_model_settings
from mvcore.sweeps.computing import compute, failure
from mvcore.sweeps.methods import Method
from mvcore.sweeps.planning import Plan
from mvcore.sweeps.workers import Cluster, NoWorkers, Processes, Workers, affordable_jobs

_POLL_SECONDS = 0.25
# Workers take seconds to import torch, which a shorter sweep would not win back.
_WORTH_PROCESSES_SECONDS = 10
# So many samples, summed over the runs, are sure to take that long.
_WORTH_PROCESSES_SAMPLES = 25_000


@dataclass(frozen=True)
class Progress:
    """Cells that have just got their result, and the time that the rest may take."""

    results: dict[Cell, CellResult]
    seconds_left: float | None


def iter_sweep(
    plan: Plan,
    *,
    finished: MutableMapping[str, dict[str, float]] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Progress | None]:
    """Yield first what ``finished`` already holds, then each new result; None while waiting.

    New results are added to ``finished``, failures not, so another call tries only those again.
    With ``jobs=None``, a small sweep starts in this process, and moves to all cores if slow.
    """
    if jobs is not None:
        jobs = check_integer("jobs", jobs, 1, 256)
    finished = {} if finished is None else finished
    data_keys = {
        (name, fold): data_key(dataset.in_fold(fold))
        for name, dataset in plan.datasets.items()
        for fold in dataset.folds
    }
    twins: dict[str, list[Cell]] = {}
    for cell in plan.cells:
        twins.setdefault(cell_key(cell, data_keys[cell.data, cell.fold]), []).append(cell)
    known = {key: values for key in twins if (values := finished.get(key)) is not None}
    yield Progress({cell: CellResult(known[key]) for key in known for cell in twins[key]}, None)
    if len(known) == len(twins):
        return

    to_run = {key: same[0] for key, same in twins.items() if key not in known}
    queue = _Queue(to_run)
    workers = _first_workers(plan, list(to_run.values()), jobs, scheduler)
    may_move = jobs is None and type(workers) is Workers
    running: dict[Future, str] = {}
    ended: list[float] = []
    try:
        while queue.waiting or running:
            slots = workers.slots()
            while len(running) < slots and (key := queue.take(running.values())):
                running[workers.submit(queue.task(key), plan.datasets[to_run[key].data])] = key
            done = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
            if not done:
                yield None
            for future in done:
                key = running.pop(future)
                if (result := queue.settle(key, future)) is None:
                    continue
                if result.error is None:
                    finished[key] = result.values
                ended.append(time.monotonic())
                left = _seconds_left(ended, len(queue.waiting) + len(running))
                if may_move and (left or 0) > _WORTH_PROCESSES_SECONDS and len(queue.waiting) > 1:
                    workers, may_move = _local_workers(plan, None), False
                yield Progress(dict.fromkeys(twins[key], result), left)
    except NoWorkers as error:  # What has finished is kept.
        lost = [cell for key in (*running.values(), *queue.waiting) for cell in twins[key]]
        yield Progress(dict.fromkeys(lost, failure(error)), None)
    finally:
        for future in running:
            future.cancel()
        workers.close()


def _first_workers(
    plan: Plan, cells: list[Cell], jobs: int | None, scheduler: str | None
) -> Workers:
    if scheduler is not None:
        return Cluster(scheduler)
    n_samples = sum(plan.datasets[cell.data].full.n_samples for cell in cells if not cell.rival)
    is_long = n_samples > _WORTH_PROCESSES_SAMPLES or any(c.spec.recipe == "paper" for c in cells)
    return _local_workers(plan, jobs) if jobs or (is_long and len(cells) > 1) else Workers()


def _local_workers(plan: Plan, jobs: int | None) -> Workers:
    jobs = jobs or affordable_jobs(plan.datasets.values())
    versions = {cell.rival.version for cell in plan.cells if isinstance(cell.rival, Method)}
    return Processes(jobs, " ".join(sorted(versions))) if jobs > 1 else Workers()


def _seconds_left(ended: list[float], n_left: int) -> float | None:
    """The first cell pays for the imports, so the pace is measured from its end."""
    return (ended[-1] - ended[0]) / (len(ended) - 1) * n_left if len(ended) > 1 else None


def _families(cell: Cell) -> Iterator[tuple[str, Cell]]:
    """The stages that a cell can share, earliest first, each with the settings that decide it."""
    if cell.spec.k is None:
        yield "k", replace(cell, spec=without_model_settings(cell.spec), rival=None)
    if cell.rival is None:
        for stage in ("pretrain", "align"):
            later = dict.fromkeys(SETTINGS.keys() & used_after(stage))
            yield stage, replace(cell, spec=cell.spec.replace(**later))


class _Queue:
    """Cells in their given order, each held back until the cell whose stages it reuses is done."""

    def __init__(self, cells: dict[str, Cell]) -> None:
        self.waiting = list(cells)
        self._cells = cells
        self._parent: dict[str, str] = {}
        founders: dict[tuple[str, Cell], str] = {}
        for key, cell in cells.items():
            for family in _families(cell):
                if (founder := founders.setdefault(family, key)) != key:
                    self._parent[key] = founder
        self._children = Counter(self._parent.values())
        self._stages: dict[str, dict[str, Any]] = {}
        self._retried: set[str] = set()

    def take(self, running: Collection[str]) -> str | None:
        # A second go runs alone, so that only the cell which kills its process is lost.
        if running and not self._retried.isdisjoint([*running, *self.waiting[:1]]):
            return None
        for key in self.waiting:
            if key not in self._parent or self._parent[key] in self._stages:
                self.waiting.remove(key)
                return key
        return None

    def task(self, key: str) -> partial:
        inherited = self._stages[self._parent[key]] if key in self._parent else {}
        return partial(compute, self._cells[key], dict(inherited), self._children[key] > 0)

    def settle(self, key: str, future: Future) -> CellResult | None:
        """The result of a finished task, or None if it has gone back in the queue."""
        try:
            result, stages = future.result()
        except Exception as error:
            # A process that dies takes its neighbours' tasks with it, so each gets a second go.
            if isinstance(error, BrokenExecutor | CancelledError) and key not in self._retried:
                self._retried.add(key)
                self.waiting.insert(0, key)
                return None
            result, stages = failure(error), {}
        if self._children[key]:
            self._stages[key] = stages
        if parent := self._parent.get(key):
            self._children[parent] -= 1
            if not self._children[parent]:
                del self._stages[parent]
        return result
