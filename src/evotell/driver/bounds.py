"""Which parameters of a point lie at a bound."""

import math
from numbers import Real
from typing import Literal

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.spaces.cube import Cube

type Side = Literal["lower", "upper"]

AT_BOUND = 1e-7
"""A real is at a bound if it is within this share of its range."""
_STEP = 1e-4
_INWARD: dict[Side, int] = {"lower": 1, "upper": -1}


def sides_of[X](space: Space[Domain, X], row: Rows) -> dict[int, Side]:
    """The bound at which each parameter lies, if any, by its place among the space's columns.

    A choice has no bounds, and a number with two values is always at one, so neither is listed.
    """
    if not isinstance(cube := space.domain, Cube):
        return {}
    reals, steps = cube.levels == 0, (cube.levels > 2) & ~cube.unordered

    def change(axes: Mask, step: float) -> Floats:
        """Of each column, when some axes move as far as they can. Only numbers have one."""
        columns = space.columns(cube.snap(np.array([row, row + step * axes]))).values()
        return np.array([_number(after) - _number(before) for before, after in columns])

    found: dict[int, Side] = {}
    for side, inward in _INWARD.items():
        held = reals & (abs(cube.snap(row - inward * _STEP * reals) - row) < AT_BOUND)
        # On a log scale a value has many cells, so steps are judged by their values alone.
        for axes, step, others in (held, _STEP, reals & ~held), (steps, 1, steps):
            if axes.any():
                free = inward * change(axes, inward * step) > 0
                stuck = change(others, -inward * step) == 0
                found |= dict.fromkeys(np.flatnonzero(free & stuck).tolist(), side)
    return dict(sorted(found.items()))


def _number(cell: object) -> float:
    return float(cell) if isinstance(cell, Real) else math.nan
