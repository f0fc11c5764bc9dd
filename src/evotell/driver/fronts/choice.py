"""Arithmetic that helps with the choice of a point. Lower is better in every objective."""

import math

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.dominance import Scale
from evotell.core.growth import CORNER, volume

_BULGE = 0.05  # the least that a knee gains over the ends, as a share of the front


def knee(values: Floats) -> int:
    """The row that bulges furthest towards the ideal or, where none does, the most balanced."""
    places = Scale.of_front(values)(values)
    sums = places.sum(axis=1)
    bulging = sums.min() < sums[places.argmin(axis=0)].min() - _BULGE
    return int((sums if bulging else places.max(axis=1)).argmin())


def hypervolume(values: Floats, reference: Floats | None) -> float:
    """The volume that some rows dominate, up to a point or else to a little beyond the worst."""
    values = values[np.isfinite(values).all(axis=1)]
    scale = Scale.of(values)
    halves = np.where(scale.span > 0, scale.span, 1)
    corner = CORNER + 0 * halves if reference is None else (reference / 2 - scale.low) / halves
    return volume(scale(values), corner) * math.prod(halves.tolist()) * 2.0 ** len(halves)
