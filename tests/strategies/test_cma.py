import warnings
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import Field, create_model

import evotell as et
from evotell.strategies.cma.bounds import fold, unfold
from evotell.strategies.cma.rates import Rates

with warnings.catch_warnings(action="ignore"):
    import cma

ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8))).Q


def ellipsoid(x):
    return ((x - 1) @ ROTATION) ** 2 @ np.logspace(0, 6, 8)


def test_it_needs_about_as_few_evaluations_as_pycma_on_a_rotated_ellipsoid():
    def theirs(seed):
        start = np.random.default_rng(seed).uniform(-4, 4, 8)
        options = {"seed": seed, "verbose": -9, "ftarget": 1e-8, "bounds": [-5, 5]}
        return cma.CMAEvolutionStrategy(start, 2, options).optimize(ellipsoid).countevals

    def ours(seed):
        space = et.Box(low=-5, high=5, dim=8)
        result = et.minimize(ellipsoid, space, et.CMAES(), seed=seed, target=1e-8, vectorized=True)
        assert result.reason == "target"
        return result.evaluations

    assert np.mean([ours(s) for s in range(10)]) < 1.25 * np.mean([theirs(s) for s in range(1, 6)])


def test_the_weights_are_pycmas():
    theirs = cma.CMAEvolutionStrategy([0] * 10, 1, {"verbose": -9}).sp.weights
    rates = Rates.of(10, 10, diagonal=False)
    assert rates.weights[:5] == pytest.approx(theirs[:5])
    assert rates.mass == pytest.approx(theirs.mueff)


def test_folding_maps_everything_into_the_cube_and_can_be_undone():
    inside = fold(np.linspace(-7, 7, 10_001))
    assert (inside.min() >= 0, inside.max() <= 1) == (True, True)
    assert fold(unfold(inside)) == pytest.approx(inside, abs=1e-12)


def test_the_diagonal_form_learns_the_scales_of_many_variables():
    weights, space = np.logspace(0, 6, 100), et.Box(low=-3, high=7, dim=100)
    strategy = et.CMAES(diagonal=True)
    result = et.minimize(
        lambda x: x**2 @ weights, space, strategy, seed=1, target=1e-6, vectorized=True
    )
    assert (result.reason, result.evaluations < 50_000) == ("target", True)


def test_a_tolerance_ends_it_early():
    space = et.Box(low=-5, high=5, dim=4)
    rough, exact = (
        et.minimize(lambda x: x @ x, space, et.CMAES(tolerance=t), seed=1) for t in (1e-3, 0)
    )
    assert rough.reason == exact.reason == "converged"
    assert exact.f < 1e-10 < rough.f < 1e-2
    assert rough.evaluations < exact.evaluations / 2


def mixed(**fields):
    real = Annotated[float, Field(ge=-5, le=5)]
    return et.Params(create_model("Model", x=real, y=real, **fields))


@pytest.mark.parametrize("seed", range(5))
def test_integers_that_matter_little_do_not_freeze(seed):
    space = mixed(**{f"n{i}": Annotated[int, Field(ge=0, le=9)] for i in range(3)})

    def f(p):
        return 1e6 * (p.x**2 + p.y**2) + abs(p.n0 - 9) + abs(p.n1 - 4) + p.n2

    assert et.minimize(f, space, et.CMAES(), seed=seed).f < 1e-3


@pytest.mark.parametrize("best", range(8))
def test_a_choice_has_no_order(best):
    space = mixed(kind=Literal[*"01234567"])

    def f(p):  # on a line, the best would hide between the worst
        return p.x**2 + p.y**2 + (0 if int(p.kind) == best else 9 - abs(int(p.kind) - best))

    assert et.minimize(f, space, et.CMAES(), seed=best).x.kind == str(best)


def test_integers_at_their_bounds_do_not_inflate_the_steps():
    space = et.Lattice(low=0, high=15, dim=10)
    assert et.minimize(np.sum, space, et.CMAES(), seed=1, budget=1500, target=0).reason == "target"


def test_in_many_variables_the_step_size_keeps_up():
    optimum = np.random.default_rng(1).uniform(-4, 4, 600)
    space, f = et.Box(low=-5, high=5, dim=600), lambda x: ((x - optimum) ** 2).sum(axis=1)
    # With the tutorial's damping it is above 200.
    assert et.minimize(f, space, et.CMAES(), seed=1, budget=10_000, vectorized=True).f < 50
