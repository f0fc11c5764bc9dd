"""The bounds of a space's parameters, and which parameters of a point lie at one."""

import math
from numbers import Real
from typing import Literal

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.spaces.blocks import Mixture, Plateau
from evotell.spaces.compound import Compound
from evotell.spaces.cube import Cube
from evotell.spaces.extent import LIMIT

type Side = Literal["lower", "upper"]

AT_BOUND = 1e-7
"""A real is at a bound if it is within this share of its range."""
_STEP = 1e-4
_FAR = LIMIT / 1000  # only an axis with no bound goes beyond it
_INWARD: dict[Side, int] = {"lower": 1, "upper": -1}


def sides_of[X](space: Space[Domain, X], row: Rows) -> dict[int, Side]:
    """The bound at which each parameter lies, if any, by its place among the space's columns.

    Only bounds that could be wider count: choices, orders, subsets and shares have none. A number
    with two values is always at one, so it is not listed either.
    """
    if not isinstance(cube := space.domain, Cube):
        return {}
    row, nudges = cube.canonical(row), np.full(cube.width, _STEP)
    bounded = cube.loose & cube.active(row) & (abs(row) < _FAR)
    for block in cube.blocks:
        if isinstance(block, Mixture):
            bounded[block.axes] = False
        elif isinstance(block, Plateau):
            nudges[block.axes] += block.edge
    reals, steps = bounded & (cube.levels == 0), bounded & (cube.levels > 2) & ~cube.unordered
    # A list's length moves by itself, or its members would go out of use.
    gates = _gates(cube)
    alone = [np.arange(cube.width) == gate for gate in np.flatnonzero(steps & gates)]

    def change(move: Floats) -> Floats:
        """Of each column, when a point moves as far as it can. Only numbers have one."""
        return np.diff(_numbers(space, cube.snap(np.array([row, row + move]))), axis=0).ravel()

    found: dict[int, Side] = {}
    for side, inward in _INWARD.items():
        held = reals & (abs(cube.snap(row - inward * _STEP * reals) - row) < AT_BOUND)
        # On a log scale a value has many cells, so steps are judged by their values alone.
        moves = [(1.0 * axes, 1.0 * axes) for axes in (steps & ~gates, *alone)]
        for inwards, outwards in (nudges * held, _STEP * (reals & ~held)), *moves:
            if inwards.any():
                free = inward * change(inward * inwards) > 0
                stuck = change(-inward * outwards) == 0
                found |= dict.fromkeys(np.flatnonzero(free & stuck).tolist(), side)
    return dict(sorted(found.items()))


def ranges_of[X](space: Space[Domain, X], rows: Rows) -> dict[int, tuple[float, float]]:
    """The ends of the columns, which may be infinite, where random rows do not show them.

    Each row is pushed into its nearest corner, but for the axes that say what is in use.
    """
    if not isinstance(cube := space.domain, Compound):
        return {}
    corners = (np.where(_gates(cube), rows, np.copysign(by, rows - 0.5)) for by in (_FAR, LIMIT))
    near, far = (_numbers(space, cube.snap(some)) for some in corners)
    values = np.where(abs(far) / 10 > abs(near), np.copysign(np.inf, far), near)
    ends = zip(np.fmin.reduce(values).tolist(), np.fmax.reduce(values).tolist(), strict=True)
    return {place: (low, high) for place, (low, high) in enumerate(ends) if low < high}


def _gates(cube: Cube) -> Mask:
    return np.isin(np.arange(cube.width), [condition.gate for condition in cube.conditions])


def _numbers[X](space: Space[Domain, X], rows: Rows) -> Floats:
    """The columns of some rows as a matrix, with NaN for all that is no number."""
    columns = space.columns(rows).values()
    cells = [[float(c) if isinstance(c, Real) else math.nan for c in column] for column in columns]
    return np.transpose(cells)
