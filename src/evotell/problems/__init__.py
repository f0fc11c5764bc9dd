"""Test problems. Each has a `space`, and is called on one point or on the matrix of a batch."""

from evotell.problems.bits import HIFF, DeceptiveTrap
from evotell.problems.functions import CFTPFunction, Griewank, Rastrigin, Rosenbrock
from evotell.problems.problem import Problem
from evotell.problems.tsp import TSP
from evotell.problems.tsplib import TSPLIBError, read_tsplib

__all__ = [
    "HIFF",
    "TSP",
    "CFTPFunction",
    "DeceptiveTrap",
    "Griewank",
    "Problem",
    "Rastrigin",
    "Rosenbrock",
    "TSPLIBError",
    "read_tsplib",
]
