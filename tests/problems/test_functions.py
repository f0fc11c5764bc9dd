import itertools
import math

import numpy as np
import pytest
from inspyred import benchmarks

import evotell as et
from evotell.problems import CFTPFunction, Griewank, Rastrigin, Rosenbrock


@pytest.mark.parametrize("dim", [2, 5, 20])
@pytest.mark.parametrize("kind", [Rosenbrock, Griewank, Rastrigin])
def test_values_and_optima_are_inspyreds(kind, dim):
    ours, theirs = kind(dim), getattr(benchmarks, kind.__name__)(dim)
    points = et.Optimizer(ours.space, et.GA(size=30), seed=1).ask().x
    expected = theirs.evaluator(points.tolist(), {})
    assert ours(points) == pytest.approx(expected, rel=1e-12)
    assert [ours(point) for point in points] == pytest.approx(expected, rel=1e-12)
    assert ours(theirs.global_optimum) == ours.optimum == 0


@pytest.mark.parametrize(
    ("experiment", "points", "optima"),
    [
        (1, 51, [(0.46,)]),
        (2, 51, [(0.12,), (0.38,), (0.62,), (0.88,)]),
        (3, 1001, [(0.516,)]),
        (4, 51**2, [(0.52, 0.52)]),
    ],
)
def test_cftp_functions_have_their_grids_and_optima(experiment, points, optima):
    problem = CFTPFunction(experiment)
    assert problem.maximize
    assert problem.space.domain.cardinality == pytest.approx(points)
    axis = np.linspace(0, 1, 1001 if experiment == 3 else 51).round(3)
    grid = np.array(list(itertools.product(axis, repeat=problem.space.dim)))
    values = problem(grid)
    assert values.max() == problem.optimum
    assert list(map(tuple, grid[values == problem.optimum])) == optima


def test_the_fourth_cftp_function_is_the_papers():
    waves = 0.1 * math.sin(32 * math.pi * 0.1) + 0.1 * math.sin(32 * math.pi * 0.74)
    assert CFTPFunction(4)([0.1, 0.74]) == pytest.approx(2 - 4 * 0.4**2 - 4 * 0.24**2 + waves)


def test_a_point_gives_a_float_and_any_batch_a_vector():
    problem = Rastrigin(2)
    assert type(problem([1, 1])) is float
    assert problem([[1, 1]]).shape == (1,)
    assert problem(np.empty((0, 2))).shape == (0,)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Rastrigin(3)([1, 2]), ValueError, r"takes 3 numbers.*\(2,\)"),
        (lambda: Rastrigin(3)(np.ones((3, 2))), ValueError, "rows of 3"),
        (lambda: Rastrigin(1)(["1"]), TypeError, "takes numbers"),
        (lambda: Rosenbrock(1), ValueError, "at least 2"),
        (lambda: CFTPFunction(5), ValueError, "1, 2, 3 or 4"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
