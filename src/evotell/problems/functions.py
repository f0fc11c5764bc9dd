"""Functions of real variables: three classics, and the four of the paper on sampled CFTP."""

import math
from typing import Literal

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.problems.problem import Problem
from evotell.spaces.box import Box
from evotell.spaces.cube import Cube, Grid
from evotell.spaces.lattice import Lattice


class Rosenbrock(Problem[Cube, np.float64]):
    """A narrow, curved valley on [-2.048, 2.048]^dim. The minimum is 0, at (1, ..., 1)."""

    def __init__(self, dim: int) -> None:
        super().__init__(f"rosenbrock-{dim}", Box(low=-2.048, high=2.048, dim=dim), optimum=0.0)
        if dim < 2:
            raise ValueError(f"Rosenbrock's function needs at least 2 variables, got {dim}")

    def _values(self, x: Rows) -> Floats:
        offset = x[:, :-1] - 1.0
        valley = x[:, 1:] - np.square(x[:, :-1], dtype=np.float64)
        values: Floats = 100 * np.vecdot(valley, valley) + np.vecdot(offset, offset)
        return values


class Griewank(Problem[Cube, np.float64]):
    """A bowl with fine ripples on [-600, 600]^dim. The minimum is 0, at the origin."""

    def __init__(self, dim: int) -> None:
        super().__init__(f"griewank-{dim}", Box(low=-600, high=600, dim=dim), optimum=0.0)
        self._roots = np.sqrt(np.arange(1, dim + 1))

    def _values(self, x: Rows) -> Floats:
        ripples = np.multiply.reduce(np.cos(x / self._roots), axis=1)
        values: Floats = np.vecdot(x, x, dtype=np.float64) / 4000 + (1 - ripples)
        return values


class Rastrigin(Problem[Cube, np.float64]):
    """A bowl with a pit near every integer point, on [-5.12, 5.12]^dim. The minimum is 0, at 0."""

    def __init__(self, dim: int) -> None:
        super().__init__(f"rastrigin-{dim}", Box(low=-5.12, high=5.12, dim=dim), optimum=0.0)

    def _values(self, x: Rows) -> Floats:
        # 20 sin²(πx) is 10 - 10 cos(2πx), without its cancellation near the minima.
        waves = np.sin(math.pi * x)
        values: Floats = np.vecdot(x, x, dtype=np.float64) + 20 * np.vecdot(waves, waves)
        return values


class CFTPFunction(Problem[Grid, np.float64]):
    """The function that an experiment of the paper on sampled CFTP maximizes, on its grid.

    | Experiment | Function | Step on [0, 1] |
    |---|---|---|
    | 1 | 1 - 4(u - ½)² + 0.1 sin(10πu) | 0.02 |
    | 2 | abs(sin(4πu)) | 0.02 |
    | 3 | 1 - 4(u - ½)² + 0.1 sin(32πu) | 0.001 |
    | 4 | The third function of u, plus that of v | 0.02 |

    Values are rounded to 12 decimals, so that optima which are tied in theory are tied in floats.
    """

    def __init__(self, experiment: Literal[1, 2, 3, 4]) -> None:
        if experiment not in (1, 2, 3, 4):
            raise ValueError(f"experiment must be 1, 2, 3 or 4, got {experiment!r}")
        self.experiment: int = experiment
        steps, dim = 1000 if experiment == 3 else 50, 2 if experiment == 4 else 1
        # Experiment 4 is a sum of equal terms, so its best point is on the diagonal.
        diagonal = np.linspace(np.zeros(dim), 1, steps + 1)
        super().__init__(
            f"cftp-{experiment}",
            Lattice(low=0, high=1, step=1 / steps, dim=dim),
            optimum=float(self._values(diagonal).max()),
            maximize=True,
        )

    def _values(self, x: Rows) -> Floats:
        if self.experiment == 2:
            terms = np.abs(np.sin(4 * math.pi * x))
        else:
            frequency = 10 if self.experiment == 1 else 32
            terms = 1 - 4 * (x - 0.5) ** 2 + 0.1 * np.sin(frequency * math.pi * x)
        values: Floats = terms.sum(axis=1).round(12)
        return values
