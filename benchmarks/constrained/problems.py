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
G_SUITE = (1, 2, 4, 6, 7, 8, 9, 10, 12, 16, 18, 19, 24)  # those without equalities


class Problem(NamedTuple):
    evaluate: object
    """From a point to its value and its constraints, each of which must be at most 0."""
    low: np.ndarray
    high: np.ndarray
    optimum: float


def g_suite(number, _):
    problem = get_problem(f"g{number}")

    def evaluate(x):
        value, constraints = problem.evaluate(x, return_values_of=["F", "G"])
        return value.item(), constraints

    return Problem(evaluate, problem.xl, problem.xu, problem.pareto_front().item())


def coco(function, dim, instance):
    options = f"dimensions:{dim} function_indices:{function}"
    problem = cocoex.Suite("bbob-constrained", f"instances:{instance}", options)[0]
    with TemporaryDirectory() as folder, chdir(folder):
        problem._best_parameter("print")
        optimum = problem(np.loadtxt("._bbob_problem_best_parameter.txt"))
    bounds = problem.lower_bounds, problem.upper_bounds
    return Problem(lambda x: (problem(x), problem.constraint(x)), *bounds, optimum)


class Meter:
    """A problem on the unit cube. A point's value and constraints together are one evaluation."""

    def __init__(self, problem, budget, *, goal=TARGETS[-1]):
        self.problem, self.budget, self.goal = problem, budget, goal
        self.dim, self.evaluations, self.error = len(problem.low), 0, math.inf
        self.times = np.full(len(TARGETS), 10 * budget)
        self._recalled = lru_cache(10_000)(lambda key: self(np.frombuffer(key)))

    def __call__(self, x):
        evaluate, low, high, optimum = self.problem
        value, constraints = evaluate(low + (high - low) * np.clip(x, 0, 1))
        self.evaluations += 1
        error = (value - optimum) / max(1, abs(optimum))
        if error < self.error and constraints.max() <= 0:
            self.error = error
            self.times[(error <= TARGETS) & (self.times > self.evaluations)] = self.evaluations
        if self.error <= self.goal or self.evaluations >= self.budget:
            raise FinishedError
        return value, constraints

    def value(self, x):
        """For solvers that ask for a point's value and its constraints in separate calls."""
        return self._recalled(np.asarray(x, float).tobytes())[0]

    def constraints(self, x):
        return self._recalled(np.asarray(x, float).tobytes())[1]
