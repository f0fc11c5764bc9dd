import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import evotell as et
from benchmarks.parallel import kills
from evotell.driver.base import unwrap
from evotell.driver.loop import store
from evotell.driver.storage.journal import read, replay
from tests.driver.loop.functions import BOX, jittery, misspelt, same, sphere, spheres

SETTINGS = {"seed": 1, "budget": 100, "history": True}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.ckpt"


@pytest.fixture
def seldom(monkeypatch):
    """Leaves everything to the journal, however slow the machine."""
    monkeypatch.setattr(store, "INTERVAL", 1e6)


def stopping(f, calls, how=KeyboardInterrupt):
    turns = itertools.count()

    def wrapper(x):
        if next(turns) == calls:
            raise how
        return f(x)

    return wrapper


def crashy(x):
    if x[1] > 2:
        raise ValueError('two\nlines, "é"')
    return sphere(x)


@pytest.mark.parametrize("mode", ["serial", "reproducible", "ahead", "lanes"])
def test_sigkill_loses_nothing_and_counts_nothing_twice(tmp_path, mode):
    budget, _ = kills.audit(tmp_path, mode, kills=3, longest=0.1)
    assert et.Optimizer.load(tmp_path / "run.ckpt", kills.BOX).evaluations == budget
    assert {p.name for p in tmp_path.iterdir()} <= {"calls", "run.ckpt", "run.ckpt.lock"}


@pytest.mark.parametrize("how", [KeyboardInterrupt, SystemExit])
def test_a_resumed_run_is_the_unbroken_one(path, how, seldom):
    with suppress(SystemExit):
        et.minimize(stopping(crashy, 37, how), BOX, et.GA(), checkpoint=path, **SETTINGS)
    resumed = et.minimize(stopping(crashy, 63), BOX, et.GA(), checkpoint=path, **SETTINGS)
    unbroken = et.minimize(crashy, BOX, et.GA(), **SETTINGS)
    assert same(resumed, unbroken)
    assert resumed.errors == unbroken.errors != {}


def test_a_vectorized_run_resumes_from_its_journal(path, seldom):
    settings = SETTINGS | {"vectorized": True}
    with pytest.raises(SystemExit):
        et.minimize(stopping(spheres, 3, SystemExit), BOX, et.GA(), checkpoint=path, **settings)
    resumed = et.minimize(stopping(spheres, 3), BOX, et.GA(), checkpoint=path, **settings)
    assert same(resumed, et.minimize(spheres, BOX, et.GA(), **settings))


def test_ctrl_c_keeps_a_parallel_run_reproducible(path):
    with ThreadPoolExecutor(4) as executor:
        settings = SETTINGS | {"executor": executor, "reproducible": True, "ahead": 9}
        assert et.minimize(stopping(jittery, 40), BOX, checkpoint=path, **settings).evaluations < 99
        resumed = et.minimize(jittery, BOX, checkpoint=path, **settings)
        assert same(resumed, et.minimize(jittery, BOX, **settings))


def test_a_finished_run_is_only_read_until_its_budget_is_raised(path):
    first = et.minimize(sphere, BOX, checkpoint=path, **SETTINGS)
    assert same(first, et.minimize(misspelt, BOX, checkpoint=path, **SETTINGS))
    longer = et.minimize(stopping(sphere, 50), BOX, checkpoint=path, **SETTINGS | {"budget": 150})
    assert (longer.reason, longer.evaluations) == ("budget", 150)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "another seed"),
        ({"strategy": et.GA()}, r"strategy=Auto\(\), not GA\(\)"),
        ({"history": False}, "history=True, not False"),
        ({"budget": 10}, "cannot be resumed"),
        ({"space": et.Box(low=0, high=1, dim=3)}, "another space"),
    ],
)
def test_the_checkpoint_of_another_run_is_refused_and_left_alone(path, change, message):
    et.minimize(sphere, BOX, checkpoint=path, **SETTINGS)
    before = path.read_bytes()
    with pytest.raises(et.CheckpointError, match=message):
        et.minimize(sphere, checkpoint=path, **{"space": BOX} | SETTINGS | change)
    with pytest.raises(et.CheckpointError, match="maximize=False, not True"):
        et.maximize(sphere, BOX, checkpoint=path, **SETTINGS)
    assert path.read_bytes() == before


def test_a_file_that_is_no_checkpoint_is_left_alone(path):
    path.write_text("my notes")
    with pytest.raises(et.CheckpointError, match="not an evotell checkpoint"):
        et.minimize(sphere, BOX, checkpoint=path, **SETTINGS)
    assert path.read_text() == "my notes"


def test_a_function_that_never_works_spends_none_of_the_saved_budget(path):
    with pytest.raises(AttributeError):
        et.minimize(misspelt, BOX, checkpoint=path, **SETTINGS)
    assert not path.exists()
    et.minimize(stopping(sphere, 50), BOX, checkpoint=path, **SETTINGS)
    with pytest.raises(ZeroDivisionError):
        et.minimize(lambda _: 1 / 0, BOX, checkpoint=path, **SETTINGS)
    resumed = et.minimize(sphere, BOX, checkpoint=path, **SETTINGS)
    assert same(resumed, et.minimize(sphere, BOX, **SETTINGS))


def test_a_second_run_on_one_checkpoint_is_refused(path):
    inside, release, results = threading.Event(), threading.Event(), []

    def f(x):
        inside.set()
        release.wait(20)
        return sphere(x)

    first = threading.Thread(
        target=lambda: results.append(et.minimize(f, BOX, checkpoint=path, **SETTINGS))
    )
    first.start()
    inside.wait(20)
    with pytest.raises(et.CheckpointError, match="in use by another run"):
        et.minimize(sphere, BOX, checkpoint=path, **SETTINGS)
    release.set()
    first.join()
    assert same(results[0], et.minimize(sphere, BOX, **SETTINGS))


KILLED_BY_ITS_POOL = """
import multiprocessing, os, sys
from concurrent.futures import ProcessPoolExecutor
import evotell as et

def f(x):
    if x @ x < 2:
        os.kill(os.getppid(), 9)
    return x @ x

with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as executor:
    box, options = et.Box(low=-5, high=5, dim=3), {"seed": 1, "budget": 100, "history": True}
    et.minimize(f, box, checkpoint=sys.argv[1], executor=executor, **options)
"""


def test_the_orphans_of_a_process_pool_do_not_keep_the_lock(path):
    command = [sys.executable, "-c", KILLED_BY_ITS_POOL, path]
    env = os.environ | {"TMPDIR": str(path.parent)}
    with subprocess.Popen(command, env=env, start_new_session=True) as run:
        try:
            assert run.wait() == -signal.SIGKILL
            assert et.minimize(sphere, BOX, checkpoint=path, **SETTINGS).evaluations == 100
        finally:
            os.killpg(run.pid, signal.SIGKILL)


@pytest.fixture
def journal(path, seldom):
    with pytest.raises(SystemExit):
        et.minimize(stopping(crashy, 25, SystemExit), BOX, et.GA(size=10), checkpoint=path, seed=1)
    return path.with_name("run.ckpt.journal").read_bytes()


@pytest.fixture
def results_after(tmp_path):
    def count(lines, optimizer):
        (tmp_path / "lines").write_bytes(lines)
        held = replay(unwrap(optimizer)[0], read(tmp_path / "lines"))
        return optimizer.evaluations + len(held)

    return count


def test_a_journal_cut_anywhere_gives_the_results_before_the_cut(journal, results_after):
    for cut in range(0, len(journal), 7):
        whole_lines = journal[: journal.rfind(b"\n", 0, cut) + 1]
        for garbage in (b"", b"\0\xff\n"):
            optimizer = et.Optimizer(BOX, et.GA(size=10), seed=1)
            assert results_after(journal[:cut] + garbage, optimizer) == whole_lines.count(b"point ")


def test_a_journal_that_the_state_already_holds_changes_nothing(journal, results_after):
    optimizer = et.Optimizer(BOX, et.GA(size=10), seed=1)
    assert results_after(journal, optimizer) == 25
    pending = optimizer.pending()
    assert results_after(journal, optimizer) == 25
    assert np.array_equal(optimizer.pending().x, pending.x)


def test_a_search_that_now_proposes_other_points_keeps_each_result_with_its_own(
    journal, results_after
):
    optimizer = et.Optimizer(BOX, et.CMAES(), seed=2, budget=30)
    assert results_after(journal, optimizer) == 25
    paid = et.minimize(crashy, BOX, et.GA(size=10), seed=1, budget=25)
    assert optimizer.result().errors == paid.errors
    for name in ("id", "value", "x0", "x1", "x2"):
        assert np.array_equal(optimizer.result().history[name], paid.history[name], equal_nan=True)
    assert list(optimizer.ask(99).ids) == [25, 26, 27, 28, 29]
