"""Which parameters of a point lie at a bound."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Literal

import numpy as np

from evotell.core.arrays import Mask, Rows
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.spaces.cube import Cube

type Side = Literal["lower", "upper"]

AT_BOUND = 1e-7
"""A real is at a bound if it is within this share of its range."""
_STEP = 1e-4


def sides_of[X](space: Space[Domain, X], row: Rows) -> dict[int, Side]:
    """The bound at which each parameter lies, if any, by its place among the space's columns.

    A choice has no bounds, and a number with two values is always at one, so neither is listed.
    """
    if not isinstance(cube := space.domain, Cube):
        return {}
    reals, steps = cube.levels == 0, (cube.levels > 2) & ~cube.unordered
    found: dict[int, Side] = {}
    ends: dict[Side, float] = {"lower": 0.0, "upper": 1.0}
    for side, end in ends.items():
        near = reals & (abs(row - end) < AT_BOUND)
        inward = np.where(near, abs(end - _STEP), row)
        found |= dict.fromkeys(_changed(space, row, inward, near), side)
    # On a log scale a value has many cells, so values are compared, and not coordinates.
    lowest, highest = (set(_changed(space, row, np.full_like(row, end), steps)) for end in (0, 1))
    for place in lowest ^ highest:
        found[place] = "lower" if place in highest else "upper"
    return dict(sorted(found.items()))


def _changed[X](space: Space[Domain, X], row: Rows, other: Rows, axes: Mask) -> Iterator[int]:
    """The columns that change when some axes take another row's coordinates."""
    if axes.any():
        rows = space.domain.snap(np.array([row, np.where(axes, other, row)]))
        for place, (before, after) in enumerate(space.columns(rows).values()):
            if _is_number(before) and _is_number(after) and before != after:
                yield place


def _is_number(cell: object) -> bool:
    """Whether a cell holds one. That of a parameter which is not in use holds None or NaN."""
    return isinstance(cell, Real) and not math.isnan(cell)
