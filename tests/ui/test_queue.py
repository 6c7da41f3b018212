import itertools
import threading
import time
from concurrent.futures import Future

import pytest

from mvcore import CPSPAN
from mvcore.data.catalogue import make_mixture
from mvcore.errors import InputError
from mvui.shell.queue import JobQueue, QueueFull, Wait


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "the queue is stuck"
        time.sleep(0.002)


def endless(closed=None):
    try:
        for number in itertools.count():
            time.sleep(0.001)
            yield number
    finally:
        if closed:
            closed.set()


def blocked(gate):
    gate.wait()
    yield "through"


@pytest.fixture
def queue():
    return JobQueue(workers=1, most_waiting=3, turn_seconds=60)


def test_a_job_keeps_its_items_and_its_result(queue):
    def work():
        yield from (1, None, Wait("thinking"), 2)
        return "the end"

    job = queue.submit(work())
    until(lambda: not job.active)
    assert (job.state, job.items, job.result) == ("done", [1, 2], "the end")


def test_waiting_jobs_know_their_place_and_the_line_is_bounded(queue):
    gate = threading.Event()
    first = queue.submit(blocked(gate))
    until(lambda: first.state == "running")
    waiting = [queue.submit([n]) for n in range(3)]
    assert [(job.state, job.place) for job in waiting] == [("waiting", n) for n in (1, 2, 3)]
    with pytest.raises(QueueFull):
        queue.submit([])
    waiting[0].stop()
    assert [job.place for job in waiting] == [None, 1, 2]
    gate.set()
    until(lambda: not waiting[2].active)
    assert [job.items for job in waiting] == [[], [1], [2]]


def test_a_paused_job_holds_no_worker_and_steps_one_item_at_a_time(queue):
    job = queue.submit(endless())
    until(lambda: job.items)
    job.pause()
    for steps in (1, 2):
        other = queue.submit(["served"])
        until(lambda other=other: other.state == "done")
        expected = len(job.items) + steps
        for _ in range(steps):
            job.step()
        other = queue.submit(["served"])
        until(lambda other=other: other.state == "done")
        assert (job.state, len(job.items)) == ("paused", expected)
    job.resume()
    until(lambda: len(job.items) > expected + 3)
    job.stop()
    assert job.items == list(range(len(job.items)))


@pytest.mark.parametrize("paused", [False, True])
def test_stopping_closes_the_generator(queue, paused):
    closed = threading.Event()
    job = queue.submit(endless(closed))
    until(lambda: job.items)
    if paused:
        job.pause()
        other = queue.submit([])
        until(lambda: not other.active)
    job.stop()
    assert closed.wait(30)
    job.resume()
    assert job.state == "stopped"


def test_stopping_frees_the_worker_in_the_middle_of_a_fit(queue):
    def fit():
        yield "started"
        data = make_mixture(500, 2, random_state=0)
        yield CPSPAN(2, pretrain_epochs=10_000, random_state=0).fit(data)

    job, other = queue.submit(fit()), queue.submit(["served"])
    until(lambda: job.items)
    time.sleep(0.05)
    job.stop()
    until(lambda: other.state == "done")
    assert (job.state, job.items) == ("stopped", ["started"])


def test_a_long_job_takes_turns_with_a_short_one():
    queue = JobQueue(workers=1, most_waiting=3, turn_seconds=0.01)
    long, short = queue.submit(endless()), queue.submit(range(3))
    until(lambda: short.state == "done")
    before = len(long.items)
    until(lambda: len(long.items) > before)
    long.stop()
    assert short.items == [0, 1, 2]


def test_a_job_that_awaits_a_future_holds_no_worker(queue):
    compiled = Future()
    job, other = queue.submit([Wait("compiling", compiled), "picture"]), queue.submit(["served"])
    until(lambda: other.state == "done")
    assert (job.note, job.items) == ("compiling", [])
    compiled.set_result(None)
    until(lambda: job.state == "done")
    assert (job.note, job.items) == ("", ["picture"])


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("k is too large"), "k is too large"), (KeyError("x"), "Something went wrong")],
)
def test_a_failure_becomes_a_message_and_spares_the_worker(queue, error, message):
    def work():
        yield 1
        raise error

    job, other = queue.submit(work()), queue.submit(["served"])
    until(lambda: other.state == "done")
    assert (job.state, job.items) == ("failed", [1])
    assert job.error.startswith(message)
