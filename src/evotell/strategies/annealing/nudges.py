"""Moves the numbers and choices beside an arrangement, one at a time, with steps that adapt."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

_FIRST, _SHORTEST, _LONGEST = 0.2, 1e-9, 0.5  # steps, as shares of the ranges
_GROWTH, _SHRINKAGE = 2.0, -0.6  # after a failure it turns round
_LEAPS = 0.1  # a share of the moves, whose length is random


@state
class Nudges:
    """The next step along each axis."""

    steps: Floats

    @staticmethod
    def blank(width: int) -> Nudges:
        """Steps that know nothing of the objective."""
        return Nudges(np.full(width, _FIRST))

    def propose(self, domain: Cube, row: Rows, axes: Mask, stream: Stream) -> tuple[Rows, Nudge]:
        """A point that differs along one of some axes."""
        which, kind, size = stream.uniform(3).tolist()
        axis = np.flatnonzero(axes).item(int(which * axes.sum()))
        levels, moved = domain.levels.item(axis), row.copy()
        remoteness = domain.extent.remoteness(row).item(axis) if domain.extent else 1
        step = self.steps.item(axis)
        if leap := kind < _LEAPS:
            step = (2 * size - 1) ** 3 * _LONGEST
        if domain.unordered[axis]:
            moved[axis] = (moved[axis] + (1 + int(size * (levels - 1))) / levels) % 1
        else:
            moved[axis] += np.copysign(max(abs(step) * remoteness, 1 / (levels or np.inf)), step)
        return domain.snap(moved), Nudge(self, axis, leap)


@state
@attrs.frozen(eq=False)
class Nudge:
    """A step along an axis. It is accepted only if it is no worse, and so gives off no heat."""

    source: Nudges
    axis: int
    leap: bool
    allowance: float = 0.0
    drawn: int = 0

    def teach(self, rise: float) -> None:
        """Lengthen a step that paid, and else shorten it and turn round."""
        if not self.leap:
            step = self.source.steps[self.axis] * (_GROWTH if rise < 0 else _SHRINKAGE)
            self.source.steps[self.axis] = np.copysign(
                np.clip(abs(step), _SHORTEST, _LONGEST), step
            )
