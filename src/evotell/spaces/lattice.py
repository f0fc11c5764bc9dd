"""Vectors on a regular grid."""

from decimal import Decimal

import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, Vector
from evotell.spaces.cube import MAX_LEVELS, Grid
from evotell.spaces.vectors import (
    Numbers,
    VectorSpace,
    per_variable,
    ranges,
    require,
    require_within,
)


class Lattice(VectorSpace[Grid, np.float64]):
    """Vectors whose variables take the values low, low + step and so on, up to high.

    Args:
        low: The first value, for all variables or for each.
        high: The bound, which is included if the steps reach it.
        step: The distance between values.
        dim: The number of variables, if the other arguments do not say.
    """

    def __init__(
        self, *, low: Numbers, high: Numbers, step: Numbers = 1, dim: int | None = None
    ) -> None:
        settings = per_variable(dim, low=low, high=high, step=step)
        self.low: Vector[np.float64] = settings[0]
        self.high: Vector[np.float64] = settings[1]
        self.step: Vector[np.float64] = settings[2]
        spans = ranges(self.low, self.high)
        require(self.step > 0, "step must be positive, got {}", self.step)
        require(spans / MAX_LEVELS < self.step, "a step of {} gives over 1e15 values", self.step)
        # How far rounding can move a value, in steps: 0.3 / 0.1 is a little short of 3.
        magnitude = np.maximum(np.abs(self.low), np.abs(self.high))
        self._slack = np.minimum(1e-9 + 4 * np.spacing(magnitude) / self.step, 0.25)
        self._levels = np.floor(spans / self.step + self._slack).astype(np.int64) + 1
        self._free = np.flatnonzero(self._levels > 1)
        self._decimals = _decimals(np.append(self.low, self.step), magnitude.max())
        levels = self._levels[self._free]
        grid = Grid(levels * self.step[self._free], levels, np.zeros(len(levels), np.bool_))
        super().__init__(grid, len(self.low), *settings)

    def __repr__(self) -> str:
        low, high, step = self.low.tolist(), self.high.tolist(), self.step.tolist()
        return f"Lattice(low={low}, high={high}, step={step})"

    def _matrix(self, rows: Rows) -> Rows:
        cells: Ints = np.zeros((len(rows), self._dim), np.int64)
        cells[:, self._free] = self._domain.cells(rows)
        x: Floats = self.low + cells * self.step
        return np.minimum(x if self._decimals is None else x.round(self._decimals) + 0.0, self.high)

    def _row(self, x: Floats) -> Rows:
        require_within(x, self.low, self.high)
        steps = (x - self.low) / self.step
        on_grid = np.abs(steps - steps.round()) <= self._slack
        require(on_grid, "{} is not {} plus a multiple of {}", x, self.low, self.step)
        return self.domain.centres(steps.round().astype(np.int64)[self._free])


def _decimals(numbers: Floats, magnitude: float) -> int | None:
    """The decimals that the user wrote, if floats can hold them all: three times 0.1 is 0.3."""
    exponents = (Decimal(repr(number)).as_tuple().exponent for number in set(numbers.tolist()))
    decimals = max(0, *(-int(exponent) for exponent in exponents))
    return decimals if decimals <= 15 and magnitude < 10.0 ** (15 - decimals) else None
