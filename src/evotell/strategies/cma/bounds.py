"""A smooth map of all space onto the unit cube, so that CMA-ES need not know of bounds.

It is the identity inside, a parabola near each bound, and mirrored beyond. An optimum on a bound
thus becomes an ordinary smooth minimum, and no sample is redrawn or repaired.
"""

import numpy as np

from evotell.core.arrays import Floats
from evotell.spaces.extent import Extent

_MARGIN = 0.05
_PERIOD = 2 + 4 * _MARGIN


def fold(points: Floats, extent: Extent | None = None) -> Floats:
    """The points of the cube that unbounded ones stand for."""
    if extent:
        return _eased(extent.reflect(points, _MARGIN), extent.low, extent.high)
    least, most = points.item(points.argmin()), points.item(points.argmax())
    if least >= _MARGIN and most <= 1 - _MARGIN:
        return points
    if least < -_MARGIN or most > 1 + _MARGIN:
        points = points + _MARGIN
        points -= _PERIOD * np.rint(points * (1 / _PERIOD))
        np.abs(points, out=points)
        points -= _MARGIN
    return _eased(points, 0, 1)


def _eased(points: Floats, low: float | Floats, high: float | Floats) -> Floats:
    excess = np.minimum(np.maximum(points, low + _MARGIN), high - _MARGIN)
    excess -= points
    excess *= np.abs(excess)
    excess *= 1 / (4 * _MARGIN)
    excess += points
    return excess


def unfold(rows: Floats, extent: Extent | None = None) -> Floats:
    """Unbounded points that stand for points of the cube."""
    low, high = (extent.low, extent.high) if extent else (0, 1)
    depth = np.maximum(np.minimum(rows - low, high - rows), 0)
    outwards = np.where(depth < _MARGIN, depth - (2 * np.sqrt(_MARGIN * depth) - _MARGIN), 0)
    return rows + np.copysign(outwards, rows - 0.5)
