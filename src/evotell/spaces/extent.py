"""How far the axes of a cube go, when some go on beyond 0 and 1."""

import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows
from evotell.core.state import state

LIMIT = 1e12
"""Where an axis with no bound ends all the same, so that every number stays finite."""

_ASTRAY = 1e-3 * LIMIT


@state
class Extent:
    """The ends of each axis. From 0 to 1 is then only where a search begins."""

    low: Floats
    high: Floats
    centre: Floats
    """Where the optimum is expected."""

    @staticmethod
    def unit(width: int) -> Extent:
        """That of a cube whose axes all end at 0 and 1."""
        return Extent(np.zeros(width), np.ones(width), np.full(width, 0.5))

    @staticmethod
    def join(parts: list[Extent]) -> Extent:
        """The axes of all the parts, in order."""
        return Extent(*np.hstack([(part.low, part.high, part.centre) for part in parts]))

    def __getitem__(self, axes: Ints | Mask) -> Extent:
        return Extent(self.low[axes], self.high[axes], self.centre[axes])

    @property
    def open(self) -> Mask:
        """The axes that go on."""
        return (self.low < 0) | (self.high > 1)

    @property
    def lengths(self) -> Floats:
        """The length of each axis."""
        return self.high - self.low

    def reflect(self, rows: Rows, margin: float = 0.0) -> Rows:
        """Points mirrored at the ends, or so far beyond them, until they are inside."""
        low, high = self.low - margin, self.high + margin
        # A remainder of so long an axis would cost the digits of the points near its middle.
        once = 2 * rows.clip(low, high) - rows
        often = high - np.abs((rows - low) % (2 * (high - low)) - (high - low))
        return np.where((low <= once) & (once <= high), once, often)

    def remoteness(self, rows: Rows) -> Floats:
        """A factor on steps: 1 from 0 to 1, and beyond that in proportion to the distance."""
        factors: Floats = np.maximum(2 * np.abs(rows - 0.5), 1)
        return factors

    def astray(self, row: Rows) -> bool:
        """Whether a point is so far out that it is only the limit that holds it back."""
        return bool((np.abs(row) > _ASTRAY).any())
