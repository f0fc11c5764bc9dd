"""Bounds, scales, constraints, warm starts and noise, under every strategy for numbers."""

import math

import numpy as np
import pytest
import threadpoolctl

import evotell as et

PRECISE = [et.Auto(), et.CMAES(), et.DE(), et.ES()]
ALL = [*PRECISE, et.EP(), et.GA(), et.SteadyStateDE(), et.GEA()]


def rosenbrock(x):
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_a_pinned_variable_is_passed_exactly_and_costs_nothing(strategy):
    settings = {"seed": 1, "budget": 200, "history": True}
    pinned = et.minimize(
        lambda x: x[0] * x[2], et.Box(low=[0, 1, 0], high=[2, 1, 2]), strategy, **settings
    )
    free = et.minimize(np.prod, et.Box(low=0, high=2, dim=2), strategy, **settings)
    assert (pinned.history["x1"] == 1).all()
    assert (pinned.history["value"] == free.history["value"]).all()
    assert et.minimize(np.sum, et.Box(low=1, high=1, dim=3), strategy, seed=1).evaluations == 1


@pytest.mark.parametrize(("low", "high"), [(2, 1), (math.nan, 1), (0, math.inf)])
def test_bad_bounds_are_refused_by_variable(low, high):
    with pytest.raises(ValueError, match="variable 1"):
        et.Box(low=[0, low], high=[1, high])


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_the_variables_scales_do_not_matter(strategy):
    def cost(high):
        space = et.Box(low=0, high=high)
        f = lambda x: ((x / high - 0.3) ** 2).sum()  # noqa: E731
        return et.minimize(f, space, strategy, seed=1, budget=5000, target=1e-5).evaluations

    assert cost([1e-6, 1e9]) == cost([1, 1])


@pytest.mark.parametrize("strategy", PRECISE, ids=str)
@pytest.mark.parametrize(("f", "high"), [(np.sum, 10), (lambda x: ((x - 0.01) ** 2).sum(), 1)])
def test_an_optimum_at_or_near_a_corner_is_found_from_inside(strategy, f, high):
    space = et.Box(low=0, high=high, dim=4)
    result = et.minimize(f, space, strategy, seed=1, budget=20_000, target=1e-8, history=True)
    shown = np.array([result.history[f"x{i}"] for i in range(4)])
    assert result.reason == "target"
    assert 0 <= shown.min() <= shown.max() <= high


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_a_start_in_a_corner_of_200_variables(strategy):
    space = et.Box(low=0, high=1, dim=200)
    result = et.minimize(np.sum, space, strategy, seed=1, budget=500, guess=np.ones(200))
    assert result.f < 200


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_one_variable(strategy):
    space = et.Box(low=-1, high=1, dim=1)
    assert et.minimize(lambda x: abs(x[0] - 0.3), space, strategy, seed=1).f < 1e-2


@pytest.mark.parametrize(
    "strategy", [et.Auto(), et.CMAES(), et.DE(), et.IPOP(inner=et.CMAES(), restarts=1)], ids=str
)
def test_a_shift_or_a_scale_does_not_change_the_stop(strategy):
    def run(f):
        return et.minimize(f, et.Box(low=-3, high=4, dim=3), strategy, seed=1)

    plain, scaled = run(rosenbrock), run(lambda x: rosenbrock(x) * 1e-9)
    shifted = run(lambda x: rosenbrock(x) + 1e6)
    assert plain.reason == scaled.reason == shifted.reason
    assert max(rosenbrock(result.x) for result in (plain, scaled, shifted)) < 1e-7
    for other in (scaled, shifted):
        assert 0.5 < other.evaluations / plain.evaluations < 2


@pytest.mark.parametrize("strategy", PRECISE, ids=str)
def test_a_constraint_that_excludes_the_free_optimum(strategy):
    space = et.Box(low=-2, high=2, dim=3)
    result = et.minimize(lambda x: x @ x, space, strategy, seed=1, constraints=[lambda x: 1 - x[0]])
    assert result.violation == 0
    assert result.f == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_a_constraint_that_nothing_meets(strategy):
    space = et.Box(low=-2, high=2, dim=2)
    f = lambda x: et.Constrained(x @ x, violation=3 - x[0])  # noqa: E731
    result = et.minimize(f, space, strategy, seed=1, budget=3000)
    assert result.reason == "infeasible"
    assert result.violation == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_known_results_are_used_and_not_evaluated_again(strategy):
    space, points = et.Box(low=-1, high=1, dim=4), np.random.default_rng(0).normal(0, 0.01, (50, 4))
    known, seen = [(x, x @ x) for x in points], []
    f = lambda x: seen.append(x) or x @ x  # noqa: E731
    result = et.minimize(f, space, strategy, seed=1, budget=5, known=known)
    assert result.f <= min(value for _, value in known)
    assert min(np.abs(points - x).max(axis=1).min() for x in seen) > 1e-12
    with pytest.raises(ValueError, match=r"known\[50\] is not in the space: variable 2"):
        et.Optimizer(space, strategy, seed=1, known=[*known, ([0, 0, 3, 0], 9.0)])


def test_blas_is_held_to_one_core_and_then_left_as_it_was(monkeypatch):
    def threads():
        return {
            lib["num_threads"]
            for lib in threadpoolctl.threadpool_info()
            if lib["user_api"] == "blas"
        }

    cholesky, during = np.linalg.cholesky, []
    monkeypatch.setattr(np.linalg, "cholesky", lambda a: during.append(threads()) or cholesky(a))
    with threadpoolctl.threadpool_limits(2, user_api="blas"):
        before = threads()
        et.minimize(np.sum, et.Box(low=0, high=1, dim=100), et.CMAES(), seed=1, budget=200)
        assert threads() == before
    assert during
    assert all(1 in counts for counts in during)
