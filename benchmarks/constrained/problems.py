"""The problems, and the meter that records a solver's progress on one."""

import math
from contextlib import chdir
from functools import lru_cache
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cocoex
import numpy as np
from pymoo.problems import get_problem

from benchmarks.continuous.suites import FinishedError

TARGETS = np.logspace(0, -7, 29)
TOLERANCE = 1e-4  # of an equality, as in CEC 2006
G_SUITE = (*range(1, 20), 21, 23, 24)  # g20 has no known feasible point, and g22 hardly one
EQUALITIES = (3, 5, 13, 14, 15, 17, 21, 23)


class Problem(NamedTuple):
    evaluate: object
    """From a point to its value, its inequalities (at most 0) and its equalities."""
    low: np.ndarray
    high: np.ndarray
    optimum: float


def g_suite(number, _):
    problem = get_problem(f"g{number}")

    def evaluate(x):
        value, below, equal = problem.evaluate(x, return_values_of=["F", "G", "H"])
        return value.item(), below, equal

    return Problem(evaluate, problem.xl, problem.xu, problem.pareto_front().item())


def coco(function, dim, instance):
    options = f"dimensions:{dim} function_indices:{function}"
    problem = cocoex.Suite("bbob-constrained", f"instances:{instance}", options)[0]
    with TemporaryDirectory() as folder, chdir(folder):
        problem._best_parameter("print")
        optimum = problem(np.loadtxt("._bbob_problem_best_parameter.txt"))
    bounds = problem.lower_bounds, problem.upper_bounds
    return Problem(lambda x: (problem(x), problem.constraint(x), x[:0]), *bounds, optimum)


class Meter:
    """A problem on the unit cube. A point's value and constraints together are one evaluation."""

    def __init__(self, problem, budget, *, goal=TARGETS[-1]):
        self.problem, self.budget, self.goal = problem, budget, goal
        self.dim, self.evaluations, self.error = len(problem.low), 0, math.inf
        self.times = np.full(len(TARGETS), 10 * budget)
        self._recalled = lru_cache(10_000)(lambda key: self(np.frombuffer(key)))

    def __call__(self, x):
        evaluate, low, high, optimum = self.problem
        value, below, equal = evaluate(low + (high - low) * np.clip(x, 0, 1))
        self.evaluations += 1
        error = (value - optimum) / max(1, abs(optimum))
        if error < self.error and (below <= 0).all() and (abs(equal) <= TOLERANCE).all():
            self.error = error
            self.times[(error <= TARGETS) & (self.times > self.evaluations)] = self.evaluations
        if self.error <= self.goal or self.evaluations >= self.budget:
            raise FinishedError
        return value, below, equal

    def recalled(self, x):
        """For solvers that ask for a point's value and its constraints in separate calls."""
        return self._recalled(np.asarray(x, float).tobytes())

    def value(self, x):
        return self.recalled(x)[0]

    def constraints(self, x):
        """Each equality is two of them."""
        _, below, equal = self.recalled(x)
        return np.concatenate([below, equal - TOLERANCE, -equal - TOLERANCE])


class RoundedMeter(Meter):
    """Shows the solver 6 digits of each number, and judges it by the exact ones."""

    def __call__(self, x):
        value, *parts = super().__call__(x)
        return _rounded(value), *(np.array(list(map(_rounded, part))) for part in parts)


def _rounded(number):
    return float(f"{number:.5e}")
