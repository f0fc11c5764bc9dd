import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

import evotell as et
from benchmarks.parallel import workers as simulated
from tests.driver.loop import functions
from tests.driver.loop.functions import BOX, eventually, gone, jittery, same, sphere, spheres


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    # The helpers of `multiprocessing` belong to the tests' own pools.
    left = [" ".join(child.cmdline()) for child in psutil.Process().children(recursive=True)]
    assert not [line for line in left if "evotell.driver" in line]


class Immediate(Executor):
    def submit(self, function, /, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


@pytest.mark.parametrize(
    "make", [partial(ThreadPoolExecutor, 3), partial(ProcessPoolExecutor, 2), Immediate]
)
def test_any_executor_spends_the_budget_exactly_and_stays_open(make):
    with make() as executor:
        result = et.minimize(jittery, BOX, seed=1, budget=151, executor=executor, history=True)
        assert executor.submit(abs, -1).result() == 1
    assert sorted(result.history["id"]) == list(range(151))
    assert result.f == sphere(result.x) < 1


def test_a_slow_evaluation_does_not_hold_up_the_others():
    turns, others_done = itertools.count(), threading.Event()

    def f(x):
        turn = next(turns)
        if turn == 99:
            others_done.set()
        assert turn != 15 or others_done.wait(20)
        return sphere(x)

    with ThreadPoolExecutor(4) as executor:
        result = et.minimize(f, BOX, et.GA(size=10), seed=1, budget=100, executor=executor)
    assert result.failures == 0


def test_eight_simulated_workers_are_busy_and_five_times_as_fast():
    run = partial(simulated.simulate, et.CMAES(), simulated.ellipsoid, dim=8, sigma=0.5)
    alone, together = (np.array([run(workers=n, seed=s) for s in range(3)]) for n in (1, 8))
    assert together[:, 1].min() >= 0.95
    assert alone[:, 0].sum() >= 5 * together[:, 0].sum()


def test_evaluations_under_way_at_the_target_still_count():
    calls = []
    with ThreadPoolExecutor(6) as executor:
        result = et.minimize(
            lambda x: calls.append(x) or jittery(x), BOX, seed=1, target=1, executor=executor
        )
    assert (result.reason, result.evaluations) == ("target", len(calls))


@pytest.mark.parametrize("strategy", [None, et.GA(size=12)], ids=repr)
def test_a_reproducible_run_is_the_serial_one(strategy):
    settings = {"seed": 2, "budget": 200, "target": 0.05, "history": True}
    settings["constraints"] = [lambda x: x[0] - 2]
    serial = et.minimize(sphere, BOX, strategy, **settings)
    assert same(
        serial, et.minimize(jittery, BOX, strategy, workers=3, reproducible=True, **settings)
    )


def test_asking_ahead_reproducibly_does_not_depend_on_the_workers():
    def run(workers, **options):
        with ThreadPoolExecutor(workers) as executor:
            return et.minimize(
                jittery, BOX, seed=2, budget=150, history=True, executor=executor, **options
            )

    assert same(run(2, reproducible=True, ahead=12), run(7, reproducible=True, ahead=12))
    assert not same(run(2), run(7))


def test_a_vectorized_batch_is_shared_out():
    sizes, settings = [], {"seed": 1, "budget": 100, "vectorized": True, "history": True}
    with ThreadPoolExecutor(4) as executor:
        shared = et.minimize(
            lambda x: sizes.append(len(x)) or spheres(x),
            BOX,
            et.CMAES(size=20),
            executor=executor,
            **settings,
        )
    assert sizes == [5] * 20
    assert same(shared, et.minimize(spheres, BOX, et.CMAES(size=20), **settings))


def test_quick_crashes_do_not_condemn_a_function_whose_first_success_is_slow():
    turns, crashed = itertools.count(), threading.Event()

    def f(x):
        turn = next(turns)
        if turn == 0:
            crashed.wait(20)
            time.sleep(0.05)
        elif turn <= 10:
            crashed.set() if turn == 10 else None
            raise TypeError
        return sphere(x)

    with ThreadPoolExecutor(2) as executor:
        result = et.minimize(f, BOX, et.GA(size=20), seed=1, budget=30, executor=executor)
    assert (result.evaluations, result.failures) == (30, 10)


def test_an_error_from_a_worker_comes_with_its_traceback():
    with pytest.raises(AttributeError, match=r"(?s)summ.*In the worker.*in misspelt"):
        et.minimize(functions.misspelt, BOX, seed=1, workers=2)


def test_a_function_that_cannot_be_pickled_is_raised():
    lock = threading.Lock()
    with ProcessPoolExecutor(2) as executor, pytest.raises(Exception, match="cannot pickle"):
        et.minimize(lambda _: lock.locked(), BOX, seed=1, executor=executor)


def test_an_error_that_cannot_be_unpickled_is_a_failure_like_any_other():
    f = functions.raises_what_cannot_be_unpickled
    with ProcessPoolExecutor(2) as executor:
        result = et.minimize(f, BOX, et.GA(), seed=1, budget=40, executor=executor)
        assert executor.submit(abs, -1).result() == 1
    assert result.errors == {"AwkwardError: this and that": result.failures}


def guilty(seed, budget):
    run = et.Optimizer(BOX, et.GA(), seed=seed).ask().run
    return [et.Candidate(identity, None, run).seed % 8 == 0 for identity in range(budget)]


@pytest.mark.parametrize("borrowed", [False, True])
def test_a_worker_that_dies_fails_only_its_own_candidate(borrowed):
    settings = {"seed": 1, "budget": 50, "seeded": True, "history": True}
    if borrowed:
        with ProcessPoolExecutor(3, initializer=functions.prepare, initargs=(100,)) as executor:
            f = functions.needs_preparing
            result = et.minimize(f, BOX, et.GA(), executor=executor, **settings)
        assert result.f > 100
    else:
        result = et.minimize(functions.segfaults, BOX, et.GA(), workers=3, **settings)
    failed = np.isnan(result.history["value"])[np.argsort(result.history["id"])]
    assert failed.tolist() == guilty(1, 50)
    [message] = result.errors
    assert "the worker process was killed by signal 9" in message


@pytest.mark.parametrize("borrowed", [False, True])
def test_an_evaluation_that_hangs_is_ended_with_its_children(tmp_path, borrowed):
    f = partial(functions.hangs_with_children, tmp_path)
    with ProcessPoolExecutor(2) as executor:
        options = {"executor": executor} if borrowed else {}
        result = et.minimize(f, BOX, seed=1, budget=20, timeout=1.5, **options)
    assert (result.evaluations, result.errors) == (20, {"TimeoutError: no result after 1.5 s": 1})
    assert eventually(lambda: all(gone(int(p)) for p in (tmp_path / "pids").read_text().split()))


KILLED = """
import functools, sys
import evotell as et
from tests.driver.loop.functions import BOX, hangs_with_children
et.minimize(functools.partial(hangs_with_children, sys.argv[1]), BOX, seed=1, workers=2)
"""


def killed_run(folder):
    command = [sys.executable, "-c", KILLED, folder]
    return psutil.Popen(command, cwd=Path(__file__).parents[3], stderr=subprocess.PIPE)


def test_workers_and_their_children_die_with_a_run_that_is_killed(tmp_path):
    pids = tmp_path / "pids"
    with killed_run(tmp_path) as run:
        started = eventually(lambda: pids.exists() and pids.read_text())
        run.kill()
    assert started
    assert eventually(lambda: all(gone(int(pid)) for pid in pids.read_text().split()))


def test_workers_that_are_still_starting_end_quietly_at_a_sigterm(tmp_path):
    with killed_run(tmp_path) as run:
        eventually(run.children)
        workers = run.children()
        run.terminate()
        assert run.stderr.read() == b""
    assert workers
    assert eventually(lambda: all(gone(worker.pid) for worker in workers))


def test_the_time_that_workers_take_to_start_does_not_count():
    with ProcessPoolExecutor(1, initializer=time.sleep, initargs=(0.6,)) as executor:
        result = et.minimize(sphere, BOX, seed=1, budget=5, executor=executor, timeout=0.5)
    assert result.failures == 0


def test_processes_that_stand_in_for_a_pool_are_replaced_as_its_own_are():
    with ProcessPoolExecutor(1, max_tasks_per_child=2) as executor:
        result = et.minimize(
            lambda _: os.getpid(), BOX, seed=1, budget=4, executor=executor, timeout=9
        )
    assert np.unique(result.history["value"], return_counts=True)[1].tolist() == [2, 2]


def test_a_worker_that_cannot_start_is_reported_at_once():
    with (
        ProcessPoolExecutor(1, initializer=os._exit, initargs=(3,)) as executor,
        pytest.raises(RuntimeError, match="exited with status 3 as it started"),
    ):
        et.minimize(sphere, BOX, seed=1, executor=executor)


def hanging_threads(hangs, workers, timeout):
    turns, release = itertools.count(), threading.Event()

    def f(x):
        if hangs(next(turns)):
            release.wait(60)
        return sphere(x)

    with ThreadPoolExecutor(workers) as executor:
        try:
            return et.minimize(f, BOX, seed=1, budget=40, executor=executor, timeout=timeout)
        finally:
            release.set()


def test_a_thread_that_hangs_is_left_behind():
    result = hanging_threads(lambda turn: turn == 5, workers=2, timeout=0.5)
    assert (result.evaluations, result.failures) == (40, 1)


def test_when_every_thread_hangs_the_best_so_far_is_returned():
    with pytest.warns(RuntimeWarning, match="every worker is held") as caught:
        result = hanging_threads(lambda turn: turn >= 20, workers=2, timeout=0.1)
    assert (result.reason, result.evaluations, result.failures) == ("unfinished", 22, 2)
    assert caught[0].filename == __file__


def test_an_executor_that_is_shut_down_costs_no_budget():
    turns = itertools.count()

    def f(x):
        if next(turns) == 20:
            executor.shutdown(wait=False, cancel_futures=True)
        return sphere(x)

    with ThreadPoolExecutor(2) as executor, pytest.warns(RuntimeWarning, match="executor broke"):
        result = et.minimize(f, BOX, seed=1, budget=1000, executor=executor)
    assert (result.reason, result.failures) == ("unfinished", 0)


def interrupts_at_a_good_point(pid, x):
    if sphere(x) < 0.1:
        os.kill(pid, signal.SIGINT)
        time.sleep(60)
    return sphere(x)


def test_ctrl_c_ends_the_workers_and_returns_the_best_so_far():
    result = et.minimize(partial(interrupts_at_a_good_point, os.getpid()), BOX, seed=1, workers=1)
    assert (result.reason, result.failures) == ("unfinished", 0)


def global_noise(_):
    return np.random.random()  # noqa: NPY002


def test_workers_draw_different_numbers():
    result = et.minimize(global_noise, BOX, seed=1, budget=12, workers=3, history=True)
    assert len(set(result.history["value"])) == 12
