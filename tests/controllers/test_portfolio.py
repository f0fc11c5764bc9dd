from collections import Counter

import numpy as np
import pytest

import evotell as et

BOX = et.Box(low=-3, high=7, dim=10)


def ellipsoid(x):
    return np.square(x.cumsum(axis=-1)) @ np.logspace(0, 4, x.shape[-1])


def rastrigin(x):
    return np.sum(x * x - 10 * np.cos(2 * np.pi * x) + 10, axis=-1)


def shares(result):
    spent = Counter()
    for run in result.runs:
        spent[run.strategy] += run.evaluations / result.evaluations
    return spent


@pytest.mark.parametrize("order", [1, -1])
def test_the_lane_that_suits_the_problem_gets_most_evaluations(order):
    race = et.Portfolio(lanes=(et.CMAES(), et.GA())[::order], runs=None)
    smooth = et.minimize(ellipsoid, BOX, race, seed=1, budget=8000, vectorized=True)
    assert shares(smooth)["CMAES"] > 0.6
    assert shares(smooth)["GA"] > 0.05
    assert smooth.f < 1e-8


def test_a_tight_budget_goes_to_the_paced_lane_and_an_ample_one_does_not():
    race = et.Portfolio(lanes=(et.CMAES(), et.PacedDE(self_stop=True)), runs=None)

    def paced_share(budget):
        opt = et.Optimizer(BOX, race, seed=1, budget=budget)
        while opt.evaluations < 3000:
            batch = opt.ask()
            opt.tell(batch, rastrigin(batch.x))
        return shares(opt.result())["PacedDE"]

    assert paced_share(3000) > 0.5
    assert paced_share(10**6) < 0.1


def test_a_raised_budget_reaches_the_lanes():
    opt = et.Optimizer(BOX, et.Portfolio(lanes=(et.PacedDE(),), runs=None), seed=1, budget=1000)
    while not opt.done:
        if opt.evaluations > 100:
            opt.set_limits(budget=6000, target=None)
        batch = opt.ask()
        opt.tell(batch, rastrigin(batch.x))
        if 1500 < opt.evaluations < 1600:
            assert len(opt._engine.root.search.population()) > 20
    assert opt.evaluations == 6000


@pytest.mark.parametrize("budget", [300, 3000])
def test_paced_de_ends_far_nearer_than_de_at_any_budget(budget):
    def typical(strategy):
        call = {"budget": budget, "vectorized": True}
        return np.median(
            [et.minimize(ellipsoid, BOX, strategy, seed=s, **call).f for s in range(3)]
        )

    assert typical(et.PacedDE()) < typical(et.DE()) / 2


def test_paced_de_lands_on_the_bounds_where_the_optimum_is():
    assert et.minimize(np.sum, BOX, et.PacedDE(), seed=1, budget=600).f == -30
