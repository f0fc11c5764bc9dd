import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import evotell as et
from evotell.driver.base import unwrap
from evotell.driver.loop.clock import Clock

BOX = et.Box(low=-5, high=5, dim=4)
CMA = et.CMAES(size=8)


def sphere(x):
    return ((x - 1) ** 2).sum(axis=-1)


@pytest.fixture
def costing(monkeypatch):
    """Makes functions that take a second each, on a clock that nothing else moves."""
    now = [0.0]
    monkeypatch.setattr(Clock, "seconds", property(lambda _: now[0]))

    def slowed(f):
        now[0] = 0.0

        def slow(x):
            now[0] += 1
            return f(x)

        return slow

    return slowed


@pytest.mark.parametrize("vectorized", [False, True])
def test_the_callback_sees_each_batch_with_the_users_sign(vectorized):
    seen = []
    result = et.maximize(
        lambda x: -sphere(x),
        BOX,
        CMA,
        seed=1,
        budget=40,
        vectorized=vectorized,
        callback=lambda now: seen.append((now, now.result().f)) or len(seen),
    )
    assert result.reason == "budget"
    assert [now.evaluations for now, _ in seen] == [8, 16, 24, 32, 40]
    assert all(now.f == f == -sphere(now.x) for now, f in seen)
    assert seen[-1][0].f == result.f


def test_the_callback_sees_no_best_until_one_is_feasible():
    seen = []
    rule = [lambda x: x[0] + 4.95]
    et.minimize(sphere, BOX, CMA, seed=1, budget=400, constraints=rule, callback=seen.append)
    assert seen[0].x is seen[0].f is None
    assert seen[-1].x[0] <= -4.95


@pytest.mark.parametrize("end", [True, StopIteration(), KeyError("mine")])
@pytest.mark.parametrize("threads", [False, True])
def test_a_run_that_the_callback_ends_resumes_as_if_it_had_not(tmp_path, end, threads):
    def watch(now):
        if now.evaluations >= 24 and end is not True:
            raise end
        return now.evaluations >= 24

    options = {"seed": 1, "budget": 64, "reproducible": True}
    whole = et.minimize(sphere, BOX, CMA, **options)
    with ThreadPoolExecutor(2) as pool:
        options |= {"checkpoint": tmp_path / "run", "executor": pool if threads else None}
        if isinstance(end, KeyError):
            with pytest.raises(KeyError, match="mine"):
                et.minimize(sphere, BOX, CMA, callback=watch, **options)
        else:
            assert et.minimize(sphere, BOX, CMA, callback=watch, **options).reason == "stopped"
        assert et.Optimizer.load(tmp_path / "run", BOX).evaluations == 24
        rest = et.minimize(sphere, BOX, CMA, **options)
    assert rest.history["value"].tolist() == whole.history["value"].tolist()


def test_a_run_ends_in_time_and_the_same_call_goes_on(tmp_path, costing):
    options = {"seed": 1, "budget": 30, "time_limit": 11.5, "checkpoint": tmp_path / "run"}
    slots = [et.minimize(costing(sphere), BOX, CMA, **options) for _ in range(3)]
    ends = [(slot.reason, slot.evaluations) for slot in slots]
    assert ends == [("time", 11), ("time", 22), ("budget", 30)]
    assert slots[-1].f == et.minimize(sphere, BOX, CMA, seed=1, budget=30).f


def test_every_call_gets_one_evaluation_and_a_fit_has_a_limit_too(costing):
    fit = et.fit(costing(lambda x: x - 1), BOX, seed=1, time_limit=0.5)
    assert (fit.reason, fit.evaluations) == ("time", 1)


def test_workers_start_nothing_that_would_end_too_late(costing):
    with ThreadPoolExecutor(1) as pool:
        result = et.minimize(costing(sphere), BOX, CMA, seed=1, time_limit=20.5, executor=pool)
    assert (result.reason, result.evaluations) == ("time", 20)


def test_an_evaluation_that_hangs_is_given_up_at_the_limit():
    release, calls = Event(), iter(range(10**6))

    def f(x):
        if next(calls) == 3:
            release.wait()
        time.sleep(0.001)
        return sphere(x)

    with ThreadPoolExecutor(2) as pool:
        result = et.minimize(f, BOX, CMA, seed=1, time_limit=0.2, executor=pool, reproducible=True)
        release.set()
    assert (result.reason, result.failures) == ("time", 0)


def test_a_function_that_never_works_is_still_raised(costing):
    with pytest.raises(ZeroDivisionError):
        et.minimize(costing(lambda _: 1 / 0), BOX, seed=1, time_limit=3)


@pytest.mark.parametrize(
    ("reproducible", "horizon"), [(False, pytest.approx(600, abs=8)), (True, None)]
)
def test_with_no_budget_the_time_left_is_the_plan(tmp_path, costing, reproducible, horizon):
    options = {"seed": 1, "checkpoint": tmp_path / "run", "reproducible": reproducible}
    options["callback"] = lambda now: now.evaluations > 100
    et.minimize(costing(sphere), BOX, CMA, time_limit=600.5, **options)
    assert unwrap(et.Optimizer.load(tmp_path / "run", BOX))[0].engine.horizon == horizon


def test_a_noisy_run_takes_the_time_left_for_no_budget(costing):
    options = {"seed": 1, "guesses": [[0, 0, 0, 0], [2, 0, 0, 0]], "time_limit": 60.5}
    assert et.minimize(costing(sphere), BOX, et.Noisy(inner=CMA), **options).reason == "time"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"time_limit": 0}, "time_limit must be a positive"),
        ({"time_limit": "1h"}, "time_limit must be a number"),
        ({"callback": 3}, "callback must be a function"),
        ({"guesses": {"x0": 1}}, "guesses must be a list"),
        ({"guesses": [[0, 0, 0, 0], [9, 0, 0, 0]]}, r"guesses\[1\] is not in the space"),
    ],
)
def test_bad_settings_are_named(option, message):
    with pytest.raises((TypeError, ValueError), match=message):
        et.minimize(sphere, BOX, seed=1, **option)
