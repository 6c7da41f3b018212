import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import mvcore
from mvcore import InputError
from mvcore.runs import fit_run
from mvcore.spec import RunSpec
from mvcore.sweeps import as_table, engine, iter_sweep, workers
from mvcore.sweeps.cells import grid

ROOT = str(Path(mvcore.__file__).parent.parent)


@pytest.fixture(scope="module", autouse=True)
def no_workers_left():
    yield
    while workers.Processes._pools:
        workers.Processes._pools.popitem()[1].shutdown(kill_workers=True)


@pytest.fixture(scope="module")
def cells(quick):
    choices = {"alpha": [0, 0.1, 1], "donor_rank": [1, 5], "seed": [0, 1]}
    return grid(RunSpec(missing_rate=0.5, **quick), choices, baselines=True)


def run(cells, data, midway=lambda: None, **where):
    outcomes = {}
    for progress in filter(None, iter_sweep(cells, data, **where)):
        outcomes |= progress.outcomes
        if len(outcomes) == len(cells) // 2:
            midway()
    return as_table(cells, outcomes).drop(columns="seconds")


@pytest.fixture(scope="module")
def expected(cells, data):
    table = run(cells, data, jobs=1)
    assert len(table) == len(cells) and table["error"].isna().all()
    return table


def test_a_long_sweep_moves_to_processes_and_survives_their_death(
    cells, data, expected, monkeypatch
):
    monkeypatch.setattr(engine, "_WORTH_PROCESSES_SECONDS", 0)
    monkeypatch.setattr(engine, "affordable_jobs", lambda data: 2)
    killed = []

    def kill_one():
        pool = workers.Processes._pools[2]
        killed.append(next(iter(pool._processes.values())))
        killed[0].terminate()

    pd.testing.assert_frame_equal(run(cells, data, kill_one), expected)
    assert killed and not killed[0].is_alive()


def test_stopping_frees_the_processes_in_the_middle_of_a_run(data):
    processes = workers.Processes(data, 2)
    endless = RunSpec(k=3, recipe="paper", pretrain_epochs=1000, align_epochs=1000)
    future = processes.submit(partial(fit_run, endless))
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


def test_dask_gives_equal_results_when_a_worker_is_killed(cells, data, expected, cluster):
    client, processes = cluster

    def kill_one():
        assert all(client.run(lambda: "mvcore.sweeps" in sys.modules).values()), "both took part"
        processes[0].kill()

    table = run(cells, data, kill_one, scheduler=client.scheduler.address)
    pd.testing.assert_frame_equal(table, expected)
    assert len(client.nthreads()) == 1


def test_a_bad_scheduler_address_is_refused(data, quick):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="Cannot reach"):
        mvcore.sweep(data, scheduler="nonsense://", **quick)
