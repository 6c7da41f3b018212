"""A bounded, fair queue that advances generators on a few worker threads."""

import atexit
import logging
import math
import threading
import time
import uuid
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from mvcore.cancel import Cancelled, cancelled_when
from mvcore.errors import InputError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wait:
    """Yield this to say what a job is busy with. Until ``until`` is done, it holds no worker."""

    note: str
    until: Future[Any] | None = None


class QueueFull(RuntimeError):
    """So much work is waiting that no more is taken."""


class Job:
    """One generator's progress. Any thread may read it, pause it or stop it."""

    def __init__(self, queue: JobQueue, work: Iterable[Any], about: Any) -> None:
        self.id = uuid.uuid4().hex
        self.about = about
        self.items: list[Any] = []
        self.result: Any = None
        self.note = ""
        self.error = ""
        self._queue = queue
        self._work = iter(work)
        self._allowance = math.inf  # items that it may yield before it rests
        self._busy = False  # on a worker, or parked on a future
        self._ending: str | None = None

    @property
    def active(self) -> bool:
        return self._ending is None

    @property
    def state(self) -> str:
        """One of waiting, running, paused, done, stopped and failed."""
        if self._ending:
            return self._ending
        if self._allowance < math.inf:
            return "paused"
        return "running" if self._busy else "waiting"

    @property
    def place(self) -> int | None:
        """1 for the next job to get a worker; None for a job that is not waiting for one."""
        with self._queue.changed:
            waiting = self._queue.waiting
            return waiting.index(self) + 1 if self in waiting else None

    def pause(self) -> None:
        self._allow(0)

    def resume(self) -> None:
        self._allow(math.inf)

    def step(self) -> None:
        """Yield one more item, then pause."""
        with self._queue.changed:
            self._allow(1 if self._allowance == math.inf else self._allowance + 1)

    def stop(self) -> None:
        """End the job and keep the items that it has. Never waits for the generator."""
        with self._queue.changed:
            if self.active:
                self._ending = "stopped"
                self._settle()

    def _allow(self, items: float) -> None:
        with self._queue.changed:
            self._allowance = items
            self._settle()

    def _settle(self) -> None:
        """Join the line, leave it or clean up, as the job's state asks. Needs the lock."""
        if self._busy:
            return
        waiting = self._queue.waiting
        wants_worker = self.active and self._allowance > 0
        if wants_worker and self not in waiting:
            waiting.append(self)
            self._queue.changed.notify()
        elif not wants_worker and self in waiting:
            waiting.remove(self)
        if not self.active:
            work, self._work = self._work, iter(())
            if isinstance(work, Generator):
                # Its clean-up may be slow, and a closed tab stops jobs on the server's event loop.
                threading.Thread(target=work.close, daemon=True).start()

    def _release(self, _: object = None) -> None:
        with self._queue.changed:
            self._busy = False
            self._settle()

    def _take_turn(self) -> Future[Any] | None:
        """Advance until the turn is over, or until there is a future to wait for."""
        ends = time.monotonic() + self._queue.turn_seconds
        while self.active and self._allowance > 0:
            awaited = self._advance()
            if awaited is not None and not awaited.done():
                return awaited
            if self._queue.waiting and time.monotonic() >= ends:
                break
        return None

    def _advance(self) -> Future[Any] | None:
        try:
            with cancelled_when(lambda: not self.active):
                item = next(self._work)
        except Cancelled:
            pass
        except StopIteration as end:
            self._end("done", result=end.value)
        except InputError as error:
            self._end("failed", error=str(error))
        except MemoryError:
            self._end("failed", error="The server ran out of memory.")
        except Exception as error:
            _log.exception("A background job failed")
            self._end("failed", error=f"Something went wrong ({type(error).__name__}: {error}).")
        else:
            if isinstance(item, Wait):
                self.note = item.note
                return item.until
            with self._queue.changed:
                if item is not None and self.active:
                    self.items.append(item)
                    self.note = ""
                    self._allowance = max(0, self._allowance - 1)
        return None

    def _end(self, ending: str, result: Any = None, error: str = "") -> None:
        with self._queue.changed:
            if self.active:
                self.result, self.error, self._ending = result, error, ending


class JobQueue:
    """First come, first served. After ``turn_seconds`` a job goes behind those that wait."""

    def __init__(self, workers: int, most_waiting: int, turn_seconds: float) -> None:
        self.turn_seconds = turn_seconds
        self.waiting: deque[Job] = deque()
        self.changed = threading.Condition()
        self._most_waiting = most_waiting
        self._running: set[Job] = set()
        self._closed = False
        # A thread that is still inside torch when the interpreter ends aborts the process.
        atexit.register(self.close)
        for _ in range(workers):
            threading.Thread(target=self._serve, name="mvui-worker", daemon=True).start()

    def submit(self, work: Iterable[Any], about: Any = None) -> Job:
        with self.changed:
            if len(self.waiting) >= self._most_waiting:
                raise QueueFull(
                    f"The server is busy: {len(self.waiting)} jobs are waiting. Try again shortly."
                )
            job = Job(self, work, about)
            job.resume()
            return job

    def close(self) -> None:
        """Start nothing more, and give running jobs a moment to reach their next yield."""
        with self.changed:
            self._closed = True
            for job in self._running:
                job.stop()
            self.changed.wait_for(lambda: not self._running, timeout=5)

    def _serve(self) -> None:
        while True:
            self._serve_one()

    def _serve_one(self) -> None:
        with self.changed:
            self.changed.wait_for(lambda: self.waiting and not self._closed)
            job = self.waiting.popleft()
            job._busy = True
            self._running.add(job)
        awaited = job._take_turn()
        with self.changed:
            self._running.discard(job)
            self.changed.notify_all()
        if awaited is None:
            job._release()
        else:
            awaited.add_done_callback(job._release)
