"""The descent by a model of each constraint, on problems with known optima."""

from typing import Annotated

import numpy as np
import pytest
from pydantic import BaseModel, Field
from scipy import optimize

import evotell as et
from evotell.strategies.local.modelled.model import Design

BOX, OPTIMUM = et.Box(low=1, high=5, dim=4), 17.0140173


def hock_schittkowski_71(x):
    return np.array([x[0] * x[3] * x[:3].sum() + x[2], 25 - x.prod(), x @ x - 40])


def told(value, below, equal):
    return et.Constrained(value, [below, et.Equal(equal, 1e-6)])


def cost(f, **options):
    """The median evaluations that the default needs to come within 1e-5 of the optimum."""
    options |= {"target": OPTIMUM * (1 + 1e-5), "budget": 1500}
    return np.median([et.minimize(f, BOX, seed=s, **options).evaluations for s in range(5)])


def test_it_needs_few_evaluations_with_exact_or_rounded_outputs():
    exact = cost(lambda x: told(*hock_schittkowski_71(x)))
    rounded = cost(lambda x: told(*(float(f"{y:.6g}") for y in hock_schittkowski_71(x))))
    assert exact < 60
    assert rounded < 1.5 * exact


def test_it_needs_no_value_where_an_inequality_is_broken():
    rules = [lambda x: 25 - x.prod(), et.Equal(lambda x: x @ x - 40)]
    assert cost(lambda x: hock_schittkowski_71(x)[0], constraints=rules) < 120


def test_each_constraint_has_its_own_scale():
    def scaled(x):
        value, below, equal = hock_schittkowski_71(x)
        return et.Constrained(value * 1e-30, [below * 1e12, et.Equal(equal * 1e-9, 1e-15)])

    result = et.minimize(scaled, BOX, seed=1, budget=150)
    assert (result.violation, result.f * 1e30) == (0, pytest.approx(OPTIMUM))


def test_the_default_agrees_on_the_optimum():
    result = et.minimize(lambda x: told(*hock_schittkowski_71(x)), BOX, seed=1, budget=40_000)
    assert (result.reason, result.f) == ("agreed", pytest.approx(OPTIMUM))


def test_a_linear_program_with_1000_constraints_ends_where_scipys_does():
    rng = np.random.default_rng(0)
    normals, prices = rng.normal(size=(1000, 6)), rng.normal(size=6)
    f = lambda x: et.Constrained(prices @ x, normals @ x - 1)  # noqa: E731
    result = et.minimize(f, et.Box(low=-1, high=4, dim=6), et.QuasiNewton(), seed=1)
    assert (result.reason, result.evaluations < 60) == ("converged", True)
    assert result.x == pytest.approx(
        optimize.linprog(prices, normals, [1] * 1000, bounds=(-1, 4)).x
    )


def test_an_equality_is_met_on_a_mixed_space():
    class Cans(BaseModel):
        count: Annotated[int, Field(ge=1, le=9)]
        radius: Annotated[float, Field(ge=0.1, le=3)]
        height: Annotated[float, Field(ge=0.1, le=3)]

    def f(p):
        """The best can is as high as it is wide, so the value follows from the count."""
        area = 2 * np.pi * p.count * p.radius * (p.radius + p.height)
        volume = np.pi * p.count * p.radius**2 * p.height
        return et.Constrained(area + 40 / p.count, et.Equal(volume - 10))

    best = min(6 * np.pi * n * (5 / np.pi / n) ** (2 / 3) + 40 / n for n in range(1, 10))
    result = et.minimize(f, et.Params(Cans), seed=1, budget=3000, target=best + 1e-5)
    assert result.reason == "target"


@pytest.mark.parametrize("form", [lambda g: g, lambda g: [g]], ids=["total", "vector"])
def test_a_rounded_constraint_that_stops_at_0_is_followed_by_cuts(form):
    weights = np.arange(1, 6)

    def f(x):
        value, total = (float(f"{y:.7g}") for y in (weights @ (x - 1) ** 2, x.sum()))
        return et.Constrained(value, form(max(0, total - 2)))

    space, target = et.Box(low=-5, high=5, dim=5), 9 / np.sum(1 / weights) + 1e-4
    runs = [et.minimize(f, space, seed=seed, target=target, budget=1000) for seed in range(5)]
    assert np.median([run.evaluations for run in runs]) <= 400


@pytest.mark.parametrize("seed", range(40))
def test_wild_results_cause_no_error_and_no_point_outside(seed):
    rng, space = np.random.default_rng(seed), et.Box(low=-2, high=3, dim=1 + seed % 3)
    opt = et.Optimizer(space, et.QuasiNewton(), seed=seed, budget=60)
    while not opt.done:
        x = (batch := opt.ask()).x
        assert ((x >= -2) & (x <= 3)).all()
        a, b = rng.choice([1, 0, 1e-320, 1e150, 1e300, np.inf, np.nan], 2, p=[0.7, *[0.05] * 6])
        with np.errstate(all="ignore"):
            numbers, rules = (1 + x**2) * a, (x - 1) * b
        with np.errstate(all="raise"):
            if seed % 2:
                opt.tell(batch, numbers[:, 0], violation=rules)
            else:
                opt.tell(batch, residuals=numbers, violation=rules if seed % 4 else None)


def test_near_points_give_a_quadratics_slopes_and_curvature():
    rng = np.random.default_rng(0)
    moves, slopes, root = (
        1e-3 * rng.normal(size=(12, 3)),
        rng.normal(size=3),
        rng.normal(size=(3, 3)),
    )
    values = np.append(0, moves @ slopes + np.square(moves @ root).sum(axis=1))
    model = Design(moves, 0.1, np.array([0.5, 1, 2])).fit(values[:, None])
    assert model.jacobian(np.zeros(3))[0] == pytest.approx(slopes, abs=1e-5)
    assert model.hessian(np.ones(1)) == pytest.approx(2 * root @ root.T, abs=0.05)
