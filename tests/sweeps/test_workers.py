import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor, Future, wait
from pathlib import Path

import pandas as pd
import pytest

import mvcore
from mvcore import InputError
from mvcore.runs import fit_run
from mvcore.spec import RunSpec
from mvcore.sweeps import CellResult, as_table, engine, iter_sweep, plan, workers
from mvcore.sweeps.datasets import Dataset

ROOT = str(Path(mvcore.__file__).parent.parent)


@pytest.fixture(scope="module", autouse=True)
def no_workers_left():
    yield
    while workers.Processes._pools:
        workers.Processes._pools.popitem()[1].shutdown(kill_workers=True)


@pytest.fixture(scope="module")
def planned(data, quick):
    class Sign:
        """Local, so that workers can get it only by value."""

        def fit_predict(self, views):
            return views[0][:, 0] > 0

    choices = {"alpha": [0, 0.1, 1], "donor_rank": [1, 5], "seed": [0, 1], "missing_rate": [0.5]}
    choices |= {name: [value] for name, value in quick.items()}
    return plan({"": Dataset(data)}, choices, baselines=True, methods={"sign": Sign()})


def run(planned, midway=lambda: None, **where):
    results = {}
    for progress in filter(None, iter_sweep(planned, **where)):
        results |= progress.results
        if len(results) == len(planned.cells) // 2:
            midway()
    return as_table(planned.cells, results).drop(columns="seconds")


@pytest.fixture(scope="module")
def expected(planned):
    table = run(planned, jobs=1)
    assert len(table) == len(planned.cells) and table["error"].isna().all()
    return table


def test_a_long_sweep_moves_to_processes_and_survives_their_death(planned, expected, monkeypatch):
    monkeypatch.setattr(engine, "_WORTH_PROCESSES_SECONDS", 0)
    monkeypatch.setattr(engine, "affordable_jobs", lambda data: 2)
    killed = []

    def kill_one():
        pool = workers.Processes._pools[next(iter(workers.Processes._pools))]
        killed.append(next(iter(pool._processes.values())))
        killed[0].terminate()

    pd.testing.assert_frame_equal(run(planned, kill_one), expected)
    assert killed and not killed[0].is_alive()


def test_a_cell_that_kills_its_process_costs_only_its_own_row(planned, monkeypatch):
    class Fragile(workers.Workers):
        """As in a process pool, one death fails all the tasks that were sent together."""

        def slots(self):
            self.sent = []
            return 4

        def submit(self, task, dataset):
            self.sent.append((task.args[0].method, Future()))
            return self.sent[-1][1]

    def end_all(running, *_):
        for _, future in pool.sent:
            if any(method == "sign" for method, _ in pool.sent):
                future.set_exception(BrokenExecutor())
            else:
                future.set_result((CellResult({"acc": 1}), {}))
        return wait(running)

    pool = Fragile()
    monkeypatch.setattr(engine, "_first_workers", lambda *_: pool)
    monkeypatch.setattr(engine, "wait", end_all)
    table = run(planned)
    assert table["error"].notna().tolist() == (table["method"] == "sign").tolist()


def test_stopping_frees_the_processes_in_the_middle_of_a_run(data):
    processes = workers.Processes(*next(iter(workers.Processes._pools), (2,)))
    endless = RunSpec(k=3, recipe="paper", pretrain_epochs=1000, align_epochs=1000)
    future = processes.submit(lambda one: fit_run(endless, one.full), Dataset(data))
    processes.close()
    with pytest.raises(InputError, match="stopped"):
        future.result(timeout=60)


@pytest.mark.skipif(os.name != "posix", reason="Only there can a worker tell.")
def test_a_worker_ends_once_its_parent_is_gone():
    script = "import time; from mvcore.sweeps import workers; workers._end_with(-1); time.sleep(60)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=ROOT)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler on loopback, and two worker processes that no nanny restarts."""
    distributed = pytest.importorskip("distributed")
    environment = {**os.environ, "PYTHONPATH": ROOT, "OMP_NUM_THREADS": "1"}
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0"
        ) as scheduler,
        distributed.Client(scheduler, set_as_default=False) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        processes = [subprocess.Popen(command, env=environment) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=90)
            yield client, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_dask_gives_equal_results_when_a_worker_is_killed(planned, expected, cluster):
    client, processes = cluster

    def kill_one():
        assert all(client.run(lambda: "mvcore.sweeps" in sys.modules).values()), "both took part"
        processes[0].kill()

    table = run(planned, kill_one, scheduler=client.scheduler.address)
    pd.testing.assert_frame_equal(table, expected)
    assert len(client.nthreads()) == 1


def test_a_scheduler_without_workers_is_reported(data, quick, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0)
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0"
        ) as empty,
        pytest.warns(UserWarning, match="has no workers"),
        pytest.raises(InputError, match="Start one with"),
    ):
        mvcore.sweep(data, scheduler=empty.scheduler_address, **quick)


def test_a_bad_scheduler_address_is_refused(data, quick):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="Cannot reach"):
        mvcore.sweep(data, scheduler="nonsense://", **quick)
