"""A resumed run answers for the problem that it is given, and has lost nothing."""

import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import evotell as et
from evotell.driver.storage.recovery import Streak
from tests.driver.loop.functions import BOX, same, sphere, spheres


@pytest.fixture
def run(tmp_path):
    def call(f=sphere, **options):
        options = {"seed": 1, "budget": 60, "checkpoint": tmp_path / "run"} | options
        return et.minimize(f, BOX, et.GA(size=10), **options)

    return call


def below(limit):
    return [lambda x: x[0] - limit]


@pytest.mark.parametrize(
    ("before", "after"),
    [([], below(0)), (below(0), []), (below(0), below(1)), (below(9), below(8))],
)
def test_other_constraints_are_refused(run, before, after):
    first = run(constraints=before)
    with pytest.raises(et.CheckpointError, match="other constraints"):
        run(constraints=after)
    assert same(first, run(constraints=before))


def test_constraints_may_be_rewritten_reordered_or_random(run, tmp_path):
    run(constraints=below(0) + below(1))
    assert run(constraints=[lambda x: -1 + x[0], lambda x: x[0]], budget=70).evaluations == 70
    noisy = {"constraints": [lambda x: x[0] + random.random()], "checkpoint": tmp_path / "noisy"}
    run(**noisy)
    assert run(budget=70, **noisy).evaluations == 70


def test_a_saved_optimizer_whose_best_breaks_the_constraints_is_refused(run, tmp_path):
    opt = et.Optimizer(BOX, et.GA(size=10), seed=1, budget=60, guess=[1, 1, 1])
    opt.tell(opt.ask(), [0.0])
    opt.save(tmp_path / "run")
    with pytest.raises(et.CheckpointError, match="other constraints"):
        run(constraints=below(0))


@pytest.mark.parametrize("budget", [60, 80])
def test_new_known_points_are_taken_once(run, budget, tmp_path):
    run(known=[([2, 2, 2], 3.0)])
    known = [([2, 2, 2], 3.0), ([1, 1, 1], 0.0)]
    result = run(known=known, budget=budget)
    assert (result.f, result.evaluations) == (0, budget)
    before = (tmp_path / "run").read_bytes()
    run(known=known, budget=budget)
    assert (tmp_path / "run").read_bytes() == before
    with pytest.raises(et.CheckpointError, match="another value for a known point"):
        run(known=[([1, 1, 1], 5.0)], budget=budget)


def failing(after, how, f=sphere):
    turns = itertools.count()

    def wrapper(x):
        turn = next(turns)
        if turn < after:
            return f(x)
        if how == "nan":
            return math.nan
        raise how if turn == after + 20 else ConnectionError

    return wrapper


@pytest.mark.parametrize("how", ["nan", ConnectionError, KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("after", [0, 23])
def test_an_outage_costs_nothing_once_it_is_mended(run, after, how):
    with suppress(et.NoResult, ConnectionError, KeyboardInterrupt, SystemExit):
        run(failing(after, how))
    assert same(run(), run(checkpoint=None))


def test_an_outage_of_workers_or_of_a_vectorized_function_costs_nothing(run, tmp_path, caplog):
    with ThreadPoolExecutor(1) as executor:
        assert run(failing(23, "nan"), executor=executor).failures == 37
        assert "the last 37 evaluations failed" in caplog.text
        assert run(executor=executor).failures == 0
    options = {"vectorized": True, "checkpoint": tmp_path / "matrix"}
    assert run(failing(2, ConnectionError, spheres), **options).failures > 0
    assert run(spheres, **options).failures == 0


def test_a_slow_success_from_before_an_outage_does_not_end_it():
    streak = Streak()
    for identity, value in [(1, math.nan), (3, math.nan), (4, math.nan), (2, 1.0), (0, 1.0)]:
        streak.observe(identity, value)
    assert streak.ids == {3, 4}


def test_load_reads_the_journal_and_save_replaces_it(run, tmp_path):
    values = []

    def f(x):
        if len(values) == 27:
            raise SystemExit
        values.append(sphere(x))
        return values[-1]

    with pytest.raises(SystemExit):
        run(f)
    opt = et.Optimizer.load(tmp_path / "run", BOX)
    assert np.array_equal(opt.result().history["value"], values)
    et.Optimizer(BOX, seed=2).save(tmp_path / "run")
    assert et.Optimizer.load(tmp_path / "run", BOX).evaluations == 0
