import numpy as np
import pytest

import evotell as et
from evotell.core.family import size_cap
from evotell.problems import Rastrigin

F = Rastrigin(3)


def runs(strategy, **settings):
    return et.minimize(F, F.space, strategy, seed=1, vectorized=True, **settings)


def test_ipop_grows_by_its_factor_and_says_why_each_run_ended():
    result = runs(et.IPOP(inner=et.CMAES(size=4), growth=3, restarts=3))
    assert [run.size for run in result.runs] == [4, 12, 36, 108]
    assert {run.outcome for run in result.runs} <= {"converged", "stagnated"}
    assert sum(run.evaluations for run in result.runs) == result.evaluations
    assert (result.reason, result.f) == ("undecided", min(run.f for run in result.runs))


def test_bipop_shares_the_evaluations_between_its_regimes():
    result, large, size = runs(et.BIPOP(inner=et.CMAES(size=8), restarts=4)), 0, 8
    for run in result.runs:
        if run.size == size:
            large, size = large + run.evaluations, 2 * size
    assert size == 8 * 2**5
    assert large / result.evaluations == pytest.approx(0.5, abs=0.05)


def test_populations_stop_growing_at_the_cap():
    space = et.Bits(100_000)
    strategy = et.IPOP(inner=et.GA(size=2), growth=100, stall=et.Stall(generations=0))
    result = et.minimize(lambda x: x[:, 0], space, strategy, seed=1, budget=350, vectorized=True)
    assert max(run.size for run in result.runs) == size_cap(space.domain) == 100


def test_a_chain_hands_on_the_best_point_and_the_shape_of_its_basin():
    def valley(x):
        return 1e6 * (x[0] + x[1] - 1) ** 2 + np.cosh(x[0] - x[1]) + (x[2] - x[0]) ** 2

    chain = et.Chain(stages=(et.QuasiNewton(), et.CMAES(size=50, step_size=0.01)))
    result = et.minimize(valley, F.space, chain, seed=1, history=True)
    first, second = result.runs
    x0, x1 = (result.history[name][first.evaluations :][:50] for name in ("x0", "x1"))
    assert abs((x0 + x1).mean() - 1) < 1e-3
    assert (x0 + x1).std() < (x0 - x1).std() / 100
    assert second.size == 50


def test_a_stage_that_settles_behind_a_finished_optimum_ends_early():
    def wells(x):
        return min(100 * ((x - 4) ** 2).sum(), 1 + x @ x)

    stages = et.QuasiNewton(step_size=0.001), et.CMAES(step_size=0.5)
    space = et.Box(low=-5, high=5, dim=3)
    result = et.minimize(wells, space, et.Chain(stages=stages), seed=1, guess=[4.1, 4.1, 4.1])
    first, second = result.runs
    assert first.f < 1e-12
    assert 1 + 1e-9 < second.f < 1.1
