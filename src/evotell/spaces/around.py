"""Real vectors with no bounds, or with some."""

import math

import numpy as np

from evotell.core.arrays import Floats, Rows, Vector
from evotell.spaces.compound import Compound
from evotell.spaces.cube import Cube
from evotell.spaces.extent import LIMIT, Extent
from evotell.spaces.vectors import (
    Numbers,
    VectorSpace,
    as_numbers,
    per_variable,
    require,
    require_within,
)

_SCALES = 5  # from 0 to 1 on an axis, so that the first step of CMA-ES is one scale
_LARGEST = 1e290


class Around(VectorSpace[Cube, np.float64]):
    """Real vectors, searched from a centre outwards.

    It also marks a float of `Params`, which then needs no bounds.

    Args:
        centre: Where the search starts, for all variables or for each.
        scale: The length of the first steps. The optimum may be thousands of them away.
        low: A lower bound, which is included.
        high: An upper bound. A variable whose bounds are equal is pinned.
        dim: The number of variables, if the other arguments do not say.
    """

    def __init__(
        self,
        centre: Numbers,
        *,
        scale: Numbers,
        low: Numbers = -math.inf,
        high: Numbers = math.inf,
        dim: int | None = None,
    ) -> None:
        given = {"centre": centre, "scale": scale, "low": low, "high": high}
        if dim is None and not any(as_numbers(name, value).ndim for name, value in given.items()):
            dim = 1
        settings = per_variable(dim, ("low", "high"), **given)
        self.centre: Vector[np.float64] = settings[0]
        self.scale: Vector[np.float64] = settings[1]
        self.low: Vector[np.float64] = settings[2]
        self.high: Vector[np.float64] = settings[3]
        self._check()
        self._free = np.flatnonzero(self.low < self.high)
        centres, scales, lows, highs = (setting[self._free] for setting in settings)
        with np.errstate(over="ignore"):
            spans = np.minimum(_SCALES * scales, highs - lows)
            below, above = (centres - lows) / spans, (highs - centres) / spans
        # The centre is at the middle of its axis, unless a bound is nearer than that allows.
        self._middle = np.minimum(below, np.maximum(0.5, 1 - above))
        narrow = spans == highs - lows
        ends = (self._middle - below).clip(-LIMIT, 0), (self._middle + above).clip(1, LIMIT)
        extent = Extent(np.where(narrow, 0, ends[0]), np.where(narrow, 1, ends[1]), self._middle)
        cube = Cube.of_reals(spans)
        if extent.open.any():
            cube = Compound(spans, cube.levels, cube.unordered, extent=extent)
        super().__init__(cube, len(self.centre), *settings)

    def _check(self) -> None:
        centre, scale, low, high = self.centre, self.scale, self.low, self.high
        require((scale > 0) & (scale < _LARGEST), "scale must be from 0 to 1e290, got {}", scale)
        require(np.abs(centre) < _LARGEST, "the centre must be within 1e290, got {}", centre)
        require(centre + scale > centre, "a scale of {} is lost in rounding at {}", scale, centre)
        require(low <= high, "low {} is not at most high {}", low, high)
        inside = (low <= centre) & (centre <= high)
        require(inside, "the centre {} is outside [{}, {}]", centre, low, high)

    def __repr__(self) -> str:
        bounds = {"low": self.low, "high": self.high}
        listed = (f", {name}={at.tolist()}" for name, at in bounds.items() if np.isfinite(at).any())
        return f"Around({self.centre.tolist()}, scale={self.scale.tolist()}{''.join(listed)})"

    def _matrix(self, rows: Rows) -> Rows:
        x = np.tile(self.centre, (len(rows), 1))
        x[:, self._free] += (self.domain.snap(rows) - self._middle) * self.domain.spans
        return x.clip(self.low, self.high)

    def _row(self, x: Floats) -> Rows:
        require_within(x, self.low, self.high)
        near = np.abs(x / 2 - self.centre / 2) <= _SCALES * LIMIT * self.scale
        require(near, "{} is too far from the centre {}, at that scale", x, self.centre)
        return self.domain.snap((x - self.centre)[self._free] / self.domain.spans + self._middle)
