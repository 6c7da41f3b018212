"""Runs the cells of a sweep in an order that lets them share their stages."""

import time
from collections import Counter
from collections.abc import Iterator, MutableMapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from mvcore.data import MultiViewData
from mvcore.errors import InputError, check_integer
from mvcore.runs.fitting import data_key, has_labels
from mvcore.spec import SETTINGS, RunSpec, used_after
from mvcore.sweeps.cells import (
    MODEL,
    Cell,
    Outcome,
    cell_key,
    compute,
    failure,
    without_model_settings,
)
from mvcore.sweeps.workers import Cluster, Processes, Workers, affordable_jobs

_POLL_SECONDS = 0.25
# Workers take seconds to import torch, which a shorter sweep would not win back.
_WORTH_PROCESSES_SECONDS = 12


@dataclass(frozen=True)
class Progress:
    """Cells that have just got their outcome, and the time that the rest may take."""

    outcomes: dict[Cell, Outcome]
    seconds_left: float | None


def iter_sweep(
    cells: Sequence[Cell],
    data: MultiViewData,
    *,
    finished: MutableMapping[str, dict[str, float]] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Progress | None]:
    """Yield first what ``finished`` already holds, then each new result; None while waiting.

    New results are added to ``finished``, failures not, so another call tries only those again.
    With ``jobs=None``, a sweep starts in this process and moves to all cores if it proves long.
    """
    if jobs is not None:
        jobs = check_integer("jobs", jobs, 1, 256)
    if any(cell.method != MODEL for cell in cells) and not has_labels(data.labels):
        raise InputError("Baselines are scored against labels, and this data has none.")
    finished = {} if finished is None else finished
    of_data = data_key(data)
    twins: dict[str, list[Cell]] = {}
    for cell in cells:
        twins.setdefault(cell_key(cell, of_data), []).append(cell)
    known = {key: values for key in twins if (values := finished.get(key)) is not None}
    yield Progress({cell: Outcome(known[key]) for key in known for cell in twins[key]}, None)
    if len(known) == len(twins):
        return

    queue = _Queue({key: same[0] for key, same in twins.items() if key not in known})
    workers = _first_workers(cells, data, jobs, scheduler)
    may_move = jobs is None and type(workers) is Workers and affordable_jobs(data) > 1
    running: dict[Future, str] = {}
    ended: list[float] = []
    try:
        while queue.waiting or running:
            slots = workers.slots()
            while len(running) < slots and (key := queue.take()):
                running[workers.submit(queue.task(key))] = key
            done = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
            if not done:
                yield None
            for future in done:
                key = running.pop(future)
                if (outcome := queue.settle(key, future)) is None:
                    continue
                if outcome.error is None:
                    finished[key] = outcome.values
                ended.append(time.monotonic())
                left = _seconds_left(ended, len(queue.waiting) + len(running))
                if may_move and (left or 0) > _WORTH_PROCESSES_SECONDS and len(queue.waiting) > 1:
                    workers, may_move = Processes(data, affordable_jobs(data)), False
                yield Progress(dict.fromkeys(twins[key], outcome), left)
    finally:
        for future in running:
            future.cancel()
        workers.close()


def _first_workers(
    cells: Sequence[Cell], data: MultiViewData, jobs: int | None, scheduler: str | None
) -> Workers:
    if scheduler is not None:
        return Cluster(data, scheduler)
    if jobs is None and len(cells) > 1 and any(cell.spec.recipe == "paper" for cell in cells):
        # One such cell would keep the caller from showing progress or stopping for minutes.
        jobs = affordable_jobs(data)
    return Processes(data, jobs) if jobs and jobs > 1 else Workers(data)


def _seconds_left(ended: list[float], n_left: int) -> float | None:
    """The first cell pays for the imports, so the pace is measured from its end."""
    return (ended[-1] - ended[0]) / (len(ended) - 1) * n_left if len(ended) > 1 else None


def _families(cell: Cell) -> Iterator[tuple[str, RunSpec]]:
    """The stages that a cell can share, earliest first, each with the settings that decide it."""
    if cell.spec.k is None:
        yield "k", without_model_settings(cell.spec)
    if cell.method == MODEL:
        for stage in ("pretrain", "align"):
            yield stage, cell.spec.replace(**dict.fromkeys(SETTINGS.keys() & used_after(stage)))


class _Queue:
    """Cells in their given order, each held back until the cell whose stages it reuses is done."""

    def __init__(self, cells: dict[str, Cell]) -> None:
        self.waiting = list(cells)
        self._cells = cells
        self._parent: dict[str, str] = {}
        founders: dict[tuple[str, RunSpec], str] = {}
        for key, cell in cells.items():
            for family in _families(cell):
                if (founder := founders.setdefault(family, key)) != key:
                    self._parent[key] = founder
        self._children = Counter(self._parent.values())
        self._stages: dict[str, dict[str, Any]] = {}
        self._retried: set[str] = set()

    def take(self) -> str | None:
        for key in self.waiting:
            if key not in self._parent or self._parent[key] in self._stages:
                self.waiting.remove(key)
                return key
        return None

    def task(self, key: str) -> partial:
        inherited = self._stages[self._parent[key]] if key in self._parent else {}
        return partial(compute, self._cells[key], dict(inherited), self._children[key] > 0)

    def settle(self, key: str, future: Future) -> Outcome | None:
        """The outcome of a finished task, or None if it has gone back in the queue."""
        try:
            outcome, stages = future.result()
        except Exception as error:
            # A process that dies takes its neighbours' tasks with it, so each gets a second go.
            if isinstance(error, BrokenExecutor | CancelledError) and key not in self._retried:
                self._retried.add(key)
                self.waiting.insert(0, key)
                return None
            outcome, stages = failure(error), {}
        if self._children[key]:
            self._stages[key] = stages
        if parent := self._parent.get(key):
            self._children[parent] -= 1
            if not self._children[parent]:
                del self._stages[parent]
        return outcome
