"""Real vectors between bounds."""

import numpy as np

from evotell.core.arrays import Floats, Rows, Vector
from evotell.spaces.cube import Cube
from evotell.spaces.vectors import (
    Numbers,
    VectorSpace,
    per_variable,
    ranges,
    require_within,
)


class Box(VectorSpace[Cube, np.float64]):
    """Real vectors between bounds, both included.

    Args:
        low: The lower bound, for all variables or for each.
        high: The upper bound. A variable whose bounds are equal is pinned, and costs nothing.
        dim: The number of variables, if the bounds do not say.
    """

    def __init__(self, *, low: Numbers, high: Numbers, dim: int | None = None) -> None:
        bounds = per_variable(dim, low=low, high=high)
        self.low: Vector[np.float64] = bounds[0]
        self.high: Vector[np.float64] = bounds[1]
        self._spans = ranges(self.low, self.high)
        self._free = np.flatnonzero(self._spans)
        # numpy is slow to repeat a short vector over many rows, and quick with a single number.
        self._scaling = [np.array(a[0]) if (a == a[0]).all() else a for a in (self._spans, *bounds)]
        super().__init__(Cube.of_reals(self._spans[self._free]), len(self.low), *bounds)

    def __repr__(self) -> str:
        return f"Box(low={self.low.tolist()}, high={self.high.tolist()})"

    def _matrix(self, rows: Rows) -> Rows:
        if len(self._free) < self._dim:
            rows, searched = np.zeros((len(rows), self._dim)), rows
            rows[:, self._free] = searched
        spans, low, high = self._scaling
        x: Floats = rows * spans
        x += low
        np.minimum(x, high, out=x)
        np.maximum(x, low, out=x)
        return x

    def _row(self, x: Floats) -> Rows:
        require_within(x, self.low, self.high)
        return (x - self.low)[self._free] / self.domain.spans
