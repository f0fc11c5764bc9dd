"""Small formulas that several algorithms need."""

import math

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.ordering import Score
from evotell.core.stream import Stream


def rounding(value: float) -> float:
    """The change in a value that rounding alone may explain."""
    return 4 * math.ulp(value)


def lead(rival: Score, value: float) -> float:
    """By how much a rival is better than a value. One that is not usable has no lead."""
    return value - rival.value if rival.usable else 0


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Between each row of one and each of the other. Rows far from 0 lose digits."""
    squares = np.vecdot(first, first)[:, None] + np.vecdot(second, second)
    distances: Floats = np.abs(squares - 2 * first @ second.T)
    return distances


def latin_hypercube(count: int, width: int, stream: Stream) -> Floats:
    """Rows of uniform numbers, in which each column has one in each of `count` equal parts."""
    strata, within = stream.uniform((2, count, width))
    uniforms: Floats = (strata.argsort(axis=0) + within) / max(1, count)
    return uniforms
