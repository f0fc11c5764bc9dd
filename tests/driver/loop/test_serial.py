import itertools
import math
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest

import evotell as et
from evotell.driver.inputs.outcome import Constrained
from evotell.driver.storage.saved import Saved
from tests.driver.loop.functions import BOX, misspelt, same, sphere, spheres


def counted(f):
    def wrapper(*arguments):
        wrapper.calls.append(arguments)
        return f(*arguments)

    wrapper.calls = []
    return wrapper


def test_it_is_the_ask_and_tell_loop():
    optimizer = et.Optimizer(BOX, seed=3, budget=205, history=True)
    while not optimizer.done:
        batch = optimizer.ask()
        optimizer.tell(batch, spheres(batch.x))
    settings = {"seed": 3, "budget": 205, "history": True}
    assert same(optimizer.result(), et.minimize(sphere, BOX, **settings))
    assert same(optimizer.result(), et.minimize(spheres, BOX, vectorized=True, **settings))


def test_maximizing_mirrors_minimizing():
    low = et.minimize(sphere, BOX, seed=1, target=1e-3)
    high = et.maximize(lambda x: -sphere(x), BOX, seed=1, target=-1e-3)
    assert (high.f, high.evaluations, high.reason) == (-low.f, low.evaluations, "target")


def test_nothing_is_evaluated_after_the_target_is_met():
    f = counted(sphere)
    result = et.minimize(f, BOX, et.CMAES(size=50), seed=1, target=0.5)
    assert result.evaluations == len(f.calls)
    assert [sphere(x) <= 0.5 for (x,) in f.calls].index(True) == len(f.calls) - 1


def test_the_guess_comes_first_and_known_points_are_not_evaluated():
    f, known = counted(sphere), [(np.ones(3), 0.0)]
    result = et.minimize(f, BOX, seed=1, budget=20, guess=np.full(3, 2.5), known=known)
    assert f.calls[0][0].tolist() == [2.5] * 3
    assert (result.f, len(f.calls)) == (0, 20)


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_seeded_function_gets_each_candidates_seed(vectorized):
    f = counted(lambda x, _: spheres(x) if vectorized else sphere(x))
    et.minimize(f, BOX, et.GA(size=10), seed=1, budget=10, seeded=True, vectorized=vectorized)
    expected = [candidate.seed for candidate in et.Optimizer(BOX, et.GA(size=10), seed=1).ask()]
    assert np.hstack([seed for _, seed in f.calls]).tolist() == expected


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_constraint_moves_the_optimum_and_spares_the_function(vectorized, sign):
    f = counted(lambda x: sign * (spheres(x) if vectorized else sphere(x)))
    solve = et.minimize if sign > 0 else et.maximize
    constraints = [lambda x: x[0] + 1, lambda x: -x[1]]
    result = solve(f, BOX, et.CMAES(), seed=1, constraints=constraints, vectorized=vectorized)
    assert result.x == pytest.approx([-1, 1, 1], abs=1e-2)
    assert result.violation == result.failures == 0
    assert np.vstack([x for (x,) in f.calls])[:, 0].max() <= -1


def test_a_constraint_that_nothing_meets():
    result = et.minimize(sphere, BOX, seed=1, budget=400, constraints=[lambda x: 1 + x[0] ** 2])
    assert result.reason == "infeasible"
    assert result.violation == pytest.approx(1, abs=0.01)


def test_the_function_itself_can_report_a_violation():
    result = et.minimize(lambda x: Constrained(sphere(x), x[0] + 1), BOX, et.CMAES(), seed=1)
    assert result.x == pytest.approx([-1, 1, 1], abs=1e-2)


def test_a_constraint_that_returns_a_bool_is_refused():
    with pytest.raises(TypeError, match="constraint 0 returned a bool"):
        et.minimize(sphere, BOX, seed=1, constraints=[lambda x: x[0] < x[1]])


@pytest.mark.parametrize("seed", range(10))
def test_crashes_over_half_of_the_space_are_failures_with_messages(seed):
    def f(x):
        if x[0] < 0:
            raise ArithmeticError("diverged")
        return sphere(x)

    result = et.minimize(f, BOX, seed=seed, target=1e-3, history=True)
    crashes = int(np.sum(result.history["x0"] < 0))
    assert (result.reason, result.failures) == ("target", crashes)
    assert result.errors == ({"ArithmeticError: diverged": crashes} if crashes else {})


@pytest.mark.parametrize("bad", [None, "1.5", -math.inf, [1.0, 2.0]])
def test_what_is_no_value_is_a_failure(bad):
    turns = itertools.count()
    result = et.minimize(lambda x: bad if next(turns) == 3 else sphere(x), BOX, seed=1, budget=20)
    assert (result.failures, list(result.errors.values())) == (1, [1])


def test_an_infinitely_good_row_fails_alone():
    def f(x):
        return np.where(np.arange(len(x)) == 0, -np.inf, spheres(x))

    result = et.minimize(f, BOX, et.GA(size=10), seed=1, budget=10, vectorized=True)
    assert (result.failures, list(result.errors.values())) == (1, [1])


@pytest.mark.parametrize(
    ("f", "budget", "error", "calls"),
    [
        (misspelt, 1000, AttributeError, 10),
        (lambda _: None, 1000, TypeError, 10),
        (lambda _: 1 / 0, 1000, ZeroDivisionError, 100),
        (lambda _: 1 / 0, 3, ZeroDivisionError, 3),
    ],
)
def test_a_function_that_never_works_raises_its_own_error(f, budget, error, calls):
    f = counted(f)
    with pytest.raises(error, match=f"first {calls} evaluations failed"):
        et.minimize(f, BOX, seed=1, budget=budget, known=[(np.zeros(3), 3.0)])
    assert len(f.calls) == calls


def test_a_function_of_one_point_that_is_declared_vectorized_is_named():
    with pytest.raises(ValueError, match=r"candidates need \d+ values"):
        et.minimize(sphere, BOX, seed=1, vectorized=True)


def test_nothing_but_nan_is_no_result():
    with pytest.raises(et.NoResult, match="all 50 evaluations failed"):
        et.minimize(lambda _: math.nan, BOX, seed=1, budget=50)


def test_ctrl_c_returns_the_best_so_far():
    def f(x):
        if len(values) == 23:
            signal.raise_signal(signal.SIGINT)
        values.append(sphere(x))
        return values[-1]

    values = []
    result = et.minimize(f, BOX, et.GA(size=10), seed=1)
    assert (result.reason, result.evaluations, result.f) == ("unfinished", 23, min(values))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_before_any_result_is_raised():
    with pytest.raises(KeyboardInterrupt):
        et.minimize(lambda _: signal.raise_signal(signal.SIGINT), BOX, seed=1)


def test_ctrl_c_waits_for_a_tell_to_finish(monkeypatch):
    tell = Saved.tell

    def interrupted(*arguments, **keywords):
        signal.raise_signal(signal.SIGINT)
        tell(*arguments, **keywords)

    monkeypatch.setattr(Saved, "tell", interrupted)
    assert et.minimize(sphere, BOX, et.GA(size=10), seed=1).evaluations == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "workers must be at least 1"),
        ({"timeout": 0}, "timeout must be a positive"),
        ({"timeout": math.nan}, "timeout must be a positive"),
        ({"executor": 4}, "executor must be"),
        ({"constraints": sphere}, "constraints must be a list"),
        ({"ahead": 4}, "ahead is for runs that are reproducible"),
        ({"bugdet": 4}, "bugdet"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        et.minimize(sphere, BOX, seed=1, **options)


SLOW_RUN = """
import time, evotell as et
turns = iter(range(100))
def f(x):
    time.sleep(0.03)
    return 1 / (next(turns) != 28)
et.minimize(f, et.Box(low=0, high=1, dim=2), seed=1, budget=30)
"""


def test_progress_is_shown_on_a_terminal_only():
    command = [sys.executable, "-c", SLOW_RUN]
    piped = subprocess.run(command, capture_output=True, check=True)
    assert piped.stdout + piped.stderr == b""
    screen, terminal = pty.openpty()
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "dumb"}, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "30/30  best 1  1 failed" in shown
    assert "failed: ZeroDivisionError" in shown
