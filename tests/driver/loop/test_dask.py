import logging
import os
import signal
import time
from contextlib import suppress

import pytest
from distributed import Client, LocalCluster

import evotell as et
from evotell.driver.loop.pools import workers_of
from tests.driver.loop.functions import BOX, sphere

# Dask leaves some of its own sockets and files for the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def test_a_run_outlives_a_dask_worker(tmp_path):
    marker = tmp_path / "killed"

    def f(x):
        if sphere(x) < 1:
            with suppress(FileExistsError), marker.open("x") as file:
                print(os.getpid(), file=file, flush=True)
                os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.002)
        return sphere(x)

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=str(tmp_path),
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        executor, pids = client.get_executor(), client.run(os.getpid).values()
        assert workers_of(executor) == 4
        result = et.minimize(
            f, BOX, et.CMAES(), seed=1, budget=200, executor=executor, history=True
        )
    assert int(marker.read_text()) in pids
    assert sorted(result.history["id"]) == list(range(200))
    assert (result.reason, result.failures) == ("budget", 0)
    assert result.f == sphere(result.x) < 1


def test_only_the_time_that_a_task_runs_counts_against_the_timeout():
    def f(x):
        time.sleep(1.5 if x[0] == 4 else 0)
        return sphere(x)

    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, threads_per_worker=1, **local) as client:
        options = {"executor": client.get_executor(), "timeout": 0.5, "workers": 2}
        other_work = client.submit(time.sleep, 1, priority=1)
        assert et.minimize(sphere, BOX, seed=1, budget=3, **options).failures == 0
        assert other_work.result() is None
        result = et.minimize(f, BOX, seed=1, budget=3, guess=[4, 0, 0], **options)
    assert result.errors == {"TimeoutError: no result after 0.5 s": 1}
