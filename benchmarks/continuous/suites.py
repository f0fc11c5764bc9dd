"""The test suites, and the meter that records a solver's progress on one problem."""

import math
from dataclasses import dataclass

import ioh
import numpy as np

FUNCTIONS = {"bbob": range(1, 25), "off-centre": range(1, 25), "cec2022": range(1001, 1013)}


class FinishedError(Exception):
    """Raised through a solver once its run has nothing more to show."""


@dataclass(frozen=True)
class Case:
    suite: str
    function: int
    dim: int
    instance: int

    @property
    def seed(self):
        return 1000 * self.instance + self.function


class Meter:
    """An objective that logs each improvement as (evaluations, error)."""

    def __init__(self, case, budget, goal=1e-8):
        if case.suite == "cec2022":
            # The suite has one instance, so `instance` only varies the seed.
            self.problem = ioh.get_problem(case.function, 1, case.dim, ioh.ProblemClass.CEC2022)
        else:
            self.problem = ioh.get_problem(case.function, case.instance, case.dim)
        self.low, self.high = np.array(self.problem.bounds.lb), np.array(self.problem.bounds.ub)
        if case.suite == "off-centre":
            # Each side is cut to near the optimum or moved outwards, so that neither the optimum
            # nor the origin is near the middle, and the widths differ.
            rng = np.random.default_rng(case.seed)
            near, far = rng.uniform(0.2, 2, case.dim), rng.uniform(6, 14, case.dim)
            flip = rng.random(case.dim) < 0.5
            optimum = np.array(self.problem.optimum.x)
            self.low = optimum - np.where(flip, near, far)
            self.high = optimum + np.where(flip, far, near)
        self.optimum = self.problem.optimum.y
        self.budget, self.goal = budget, goal
        self.evaluations, self.error, self.trace = 0, math.inf, []

    def __call__(self, x):
        value = self.problem(x)
        self.evaluations += 1
        if value - self.optimum < self.error:
            self.error = value - self.optimum
            self.trace.append((self.evaluations, self.error))
        if self.error <= self.goal or self.evaluations >= self.budget:
            raise FinishedError
        return value
