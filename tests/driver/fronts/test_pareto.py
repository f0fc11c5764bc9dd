import itertools
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import evotell as et
from tests.driver.fronts.problems import BOX, SMALL, bowls, run, same


def pareto(f=bowls, strategy=SMALL, **options):
    return et.pareto(f, BOX, strategy, **{"objectives": 2, "seed": 1, "budget": 45} | options)


def test_every_way_of_calling_gives_the_run_of_ask_and_tell():
    expected = run(et.ParetoOptimizer(BOX, SMALL, objectives=2, seed=1, budget=45))
    assert same(expected, pareto())
    assert same(expected, pareto(lambda x, seed: bowls(x), seeded=True))
    assert same(expected, pareto(lambda rows: np.array([*map(bowls, rows)]), vectorized=True))
    with ThreadPoolExecutor(3) as pool:
        assert same(expected, pareto(executor=pool, reproducible=True))


def test_workers_that_hang_or_raise_are_failures():
    def f(x):
        time.sleep(60 * (x[0] == 2))
        return x[0], 1 / float(x[0] != -2) - x[0]

    front = pareto(f, None, workers=2, timeout=1, budget=8, guesses=[[2, 0, 0], [-2, 0, 0]])
    assert (front.evaluations, len(front.errors)) == (8, 2)
    assert len(front) == 8 - front.failures


def test_the_wrong_number_of_values_is_raised_early():
    calls = []
    with pytest.raises(ValueError, match=r"2 objectives are declared.*got 3 values"):
        pareto(lambda x: calls.append(x) or x, budget=500)
    assert len(calls) == 10


@pytest.mark.parametrize("strategy", [SMALL, None], ids=str)
def test_a_broken_constraint_spares_the_function(strategy):
    def f(x):
        assert x[0] >= 0.5
        return {"near": bowls(x)[0], "far": -bowls(x)[1]}

    objectives, edge = {"near": "min", "far": "max"}, {"edge": lambda x: 0.5 - x[0]}
    front = pareto(f, strategy, objectives=objectives, constraints=edge)
    assert front.failures == 0
    assert front.constraints["edge"].tolist() == [0.5 - x[0] for x in front.x]
    assert set(front.history["far"][front.history["violation"] > 0]) == {-np.inf}
    assert same(front, et.ParetoOptimizer(BOX, objectives=objectives, seed=2, known=front).result())


def test_a_callback_or_the_clock_ends_the_run():
    front = pareto(budget=None, callback=lambda now: len(now.result()) > 15)
    assert (front.reason, len(front) > 15) == ("stopped", True)
    assert pareto(lambda x: time.sleep(0.01) or bowls(x), time_limit=0.05).reason == "time"


@pytest.mark.parametrize("strategy", [None, et.IPOP(inner=et.ParameterLess(inner=SMALL))], ids=str)
def test_a_killed_run_resumes_with_its_whole_front(strategy, tmp_path):
    """The files as they stand in the middle of an evaluation are what a kill leaves."""
    calls = itertools.count(1)

    def f(x):
        if next(calls) == 34:
            shutil.copytree(tmp_path / "live", tmp_path / "killed")
        return et.WithOutputs(bowls(x), first=x[0])

    (tmp_path / "live").mkdir()
    whole = pareto(f, strategy, checkpoint=tmp_path / "live/run")
    assert et.ParetoOptimizer.load(tmp_path / "killed/run", BOX).evaluations == 33
    resumed = pareto(f, strategy, checkpoint=tmp_path / "killed/run")
    assert next(calls) == 1 + 45 + 12
    assert same(whole, resumed)
    assert np.array_equal(whole.outputs["first"], resumed.outputs["first"])


def test_a_checkpoint_answers_only_for_its_own_problem(tmp_path):
    options = {"checkpoint": tmp_path / "run", "known": [([0, 0, 0], [0, 3]), ([1, 1, 1], [3, -1])]}
    first = pareto(**options)
    with pytest.raises(et.CheckpointError, match="'f1': 'min'}, not objectives="):
        pareto(objectives={"f0": "min", "f1": "max"}, **options)
    with pytest.raises(et.CheckpointError, match="not one"):
        et.minimize(sum, BOX, seed=1, checkpoint=tmp_path / "run")
    with pytest.raises(et.CheckpointError, match="another value for a known point"):
        pareto(**options | {"known": [([1, 1, 1], [3, 0])]})
    assert same(first, pareto(**options))
    assert pareto(**options | {"known": [([2, 2, 2], [-1, -2])]}).f.tolist() == [[-1, -2]]


def test_a_checkpoint_hands_on_each_of_its_points_once(tmp_path, caplog):
    options = {"objectives": 2, "seed": 1, "budget": 20}
    wide, narrow = (et.Box(low=0, high=high, dim=1) for high in (1, 0.5))
    first = et.pareto(
        lambda x: (x[0], -x[0]), wide, et.NSGA2(), checkpoint=tmp_path / "run", **options
    )
    et.ParetoOptimizer(narrow, known=tmp_path / "run", **options)
    assert f"{(first.history['x0'] > 0.5).sum()} of the 20 known points" in caplog.text
