"""Shares, subsets and vectors with no bounds, alone and as the marks of fields."""

import math
from typing import Annotated

import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et

MISSION = [et.Auto(), et.GA(size=20), et.GEA(), et.SteadyStateDE(size=20)]
TIMES = np.linspace(0, 1, 20)
NOISE = np.random.default_rng(0).normal(0, 0.01, 20)


class Schedule(BaseModel):
    order: Annotated[tuple[int, ...], et.Permutations(5)]
    staffed: Annotated[frozenset[int], et.Subsets(6, size=2)]
    speed: Annotated[float, Field(ge=0, le=2)]


def sample(space, count):
    domain = space.domain
    return space.decode(domain.points(np.random.default_rng(0).random((count, domain.draws))))


def test_shares_are_uniform_on_the_simplex():
    shares = sample(et.Shares(4), 4000)
    assert np.allclose(shares.sum(axis=1), 1)
    assert np.allclose((shares > 0.5).mean(axis=0), 0.5**3, atol=0.02)


def test_every_subset_is_as_likely_and_rises():
    subsets, counts = np.unique(sample(et.Subsets(5, size=2), 2000), axis=0, return_counts=True)
    assert (subsets[:, 0] < subsets[:, 1]).all()
    assert np.allclose(counts, np.full(10, 200), atol=50)


@pytest.mark.parametrize(
    ("space", "point"),
    [
        (et.Shares(1), [1]),
        (et.Subsets(2, size=2), [0, 1]),
        (et.Around(3, scale=1, low=3, high=3), [3]),
    ],
    ids=repr,
)
def test_a_space_of_one_point_costs_one_evaluation(space, point):
    result = et.minimize(np.sum, space, seed=1)
    assert (result.x.tolist(), result.evaluations) == (point, 1)


@pytest.mark.parametrize(
    ("space", "point"),
    [
        (et.Shares(3), [0.25, 0, 0.75]),
        (et.Subsets(9, size=3), [1, 4, 8]),
        (et.Around([0, 1], scale=1, low=[-math.inf, 0]), [-5000, 0]),
    ],
    ids=repr,
)
def test_a_guess_is_evaluated_first_and_a_file_of_results_is_read(space, point, tmp_path):
    first = et.minimize(np.sum, space, seed=1, budget=1, guess=point)
    et.write_history(first, tmp_path / "run.csv")
    assert first.x == pytest.approx(point)
    assert et.Optimizer(space, seed=1, known=tmp_path / "run.csv").result().x == pytest.approx(
        point
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: et.Subsets(3, size=4), "size must be at most n"),
        (lambda: et.Around([0, 0], scale=[1, 0]), "variable 1: scale must be"),
        (lambda: et.Around(math.nan, scale=1), "centre must be finite"),
        (lambda: et.Around(1e20, scale=1), "lost in rounding"),
        (lambda: et.Around(0, scale=1, low=1), "the centre 0.0 is outside"),
        (lambda: et.Around(0, scale=1).encode([1e20]), "too far from the centre"),
        (lambda: et.Shares(2).encode([0.5, 0.6]), "add up to 1"),
        (lambda: et.Shares(2).encode([-1, 2]), "variable 0: a share is at least 0"),
        (lambda: et.Subsets(5, size=2).encode([1, 1]), "each item once"),
        (lambda: et.Subsets(5, size=2).encode([1, 5]), "variable 1: 5.0 is not one of 0 to 4"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


@pytest.mark.parametrize("strategy", MISSION, ids=str)
def test_an_order_a_subset_and_a_number_are_searched_together(strategy):
    def f(x):
        misplaced = np.abs(np.subtract(x.order, [3, 0, 4, 1, 2])).sum()
        return misplaced + len(x.staffed - {1, 4}) + (x.speed - 1.5) ** 2

    result = et.minimize(f, et.Params(Schedule), strategy, seed=1, budget=2000, target=1e-3)
    assert result.reason == "target"


@pytest.mark.parametrize("strategy", MISSION, ids=str)
def test_a_mixture_is_found(strategy):
    def f(shares):
        return np.square(shares - [0.7, 0.3, 0]).sum()

    assert et.minimize(f, et.Shares(3), strategy, seed=1, budget=2000, target=1e-3).f <= 1e-3


def test_the_default_gives_a_useless_part_no_share_at_all():
    best = et.minimize(lambda x: x[0] + (x[1] - 0.3) ** 2, et.Shares(3), seed=1, budget=500).x
    assert best[0] == 0
    assert best[1] == pytest.approx(0.3)


def test_the_default_chooses_five_of_forty_in_few_evaluations():
    costs = np.random.default_rng(0).permutation(40)
    space = et.Subsets(40, size=5)
    assert et.minimize(lambda x: costs[x].sum(), space, seed=1, budget=300, target=10).f == 10


@pytest.mark.parametrize(
    "strategy", [*MISSION, et.CMAES(), et.DE(), et.TrustRegion(), et.Sweep()], ids=str
)
def test_an_optimum_a_thousand_scales_away_is_found(strategy):
    def f(x):
        return np.square(x - [1000, -700]).sum()

    space = et.Around([0, 0], scale=1)
    assert et.minimize(f, space, strategy, seed=1, budget=4000, target=1).reason == "target"


def test_the_default_starts_at_the_centre_and_keeps_to_one_bound():
    space = et.Around([3, 3], scale=1, low=[0, -math.inf])
    result = et.minimize(lambda x: np.square(x + 50).sum(), space, seed=1, budget=500)
    assert (result.history["x0"][0], result.history["x1"][0]) == (3, 3)
    assert result.history["x0"].min() == 0
    assert result.x == pytest.approx([0, -50], abs=1e-4)


@pytest.mark.parametrize("strategy", [et.Auto(), et.CMAES(), et.QuasiNewton()], ids=str)
def test_an_objective_that_falls_for_ever_ends_with_finite_numbers_and_no_claim(strategy):
    result = et.minimize(lambda x: x[0], et.Around(0, scale=1), strategy, seed=1)
    assert -math.inf < result.f < -1e9
    assert result.reason == "undecided"


def test_a_fit_with_no_bounds_has_the_errors_of_linear_regression():
    heights = 500 * TIMES + 30 + NOISE
    space = et.Around([0, 0], scale=1)
    fit = et.fit(lambda x: x[0] * TIMES + x[1] - heights, space, seed=1, budget=150)
    line, covariance = np.polyfit(TIMES, heights, 1, cov=True)
    assert fit.x == pytest.approx(line)
    assert fit.covariance == pytest.approx(covariance, rel=1e-3)


def test_a_fit_of_shares_knows_that_they_add_up_to_one():
    parts = np.column_stack([TIMES, TIMES**2, np.sin(5 * TIMES), np.ones(20)])
    heights = parts @ [0.5, 0.3, 0.2, -0.01] + NOISE
    fit = et.fit(lambda x: parts @ x - heights, et.Shares(4), seed=1, budget=150)
    free = parts[:, :2] - parts[:, [2]]
    covariance = np.linalg.inv(free.T @ free) * fit.f / (20 - 2)
    assert fit.doubts == {"x3": "at a bound"}
    assert fit.covariance[:2, :2] == pytest.approx(covariance, rel=1e-3)
    assert fit.uncertainty["x2"] == pytest.approx(math.sqrt(covariance.sum()), rel=1e-3)


def test_a_fit_finds_an_order_and_gives_the_error_of_a_number():
    def residuals(x):
        return [*(x.speed * np.array(x.order) - [3.1, 0, 4, 0.9, 2]), sum(x.staffed) - 1]

    fit = et.fit(residuals, et.Params(Schedule), seed=1, budget=500)
    assert (fit.x.order, fit.x.staffed) == ((3, 0, 4, 1, 2), {0, 1})
    assert fit.uncertainty["speed"] == pytest.approx(math.sqrt(fit.f / 5 / 30), rel=1e-3)


@pytest.mark.parametrize(
    ("strategy", "space", "cause"),
    [
        (et.P3(), et.Subsets(9, size=3), "cannot search orders or subsets"),
        (et.QuasiNewton(), et.Subsets(9, size=3), "needs a real variable"),
        (et.Annealing(), et.Shares(3), "no order or subset"),
    ],
    ids=str,
)
def test_a_strategy_refuses_what_it_cannot_search(strategy, space, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        et.Optimizer(space, strategy, seed=1)
