"""Distances between cities, as TSPLIB defines them (G. Reinelt, 1991), and without rounding.

Each takes two arrays whose first axis holds the coordinates, and which broadcast.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from evotell.core.arrays import Floats

_PI = 3.141592  # TSPLIB's own, on which its published optima depend
_EARTH_RADIUS = 6378.388


class Metric(NamedTuple):
    """A distance, and the number of coordinates that it takes, unless any will do."""

    between: Callable[[Floats, Floats], Floats]
    axes: int | None


def degrees(coordinates: Floats) -> Floats:
    """The angles that `GEO` writes as degrees.minutes."""
    whole = np.trunc(coordinates)
    return whole + 5 * (coordinates - whole) / 3


def _squared(a: Floats, b: Floats) -> Floats:
    squared: Floats = np.square(a - b).sum(axis=0)
    return squared


def _euclidean(a: Floats, b: Floats) -> Floats:
    return np.sqrt(_squared(a, b))


def _rounded(order: float, a: Floats, b: Floats) -> Floats:
    # Halves go up, where numpy's own rounding would go to the even number.
    rounded: Floats = np.floor(np.linalg.norm(a - b, order, axis=0) + 0.5)
    return rounded


def _ceiling(a: Floats, b: Floats) -> Floats:
    return np.ceil(_euclidean(a, b))


def _pseudo_euclidean(a: Floats, b: Floats) -> Floats:
    return np.ceil(np.sqrt(_squared(a, b) / 10))


def _geographical(a: Floats, b: Floats) -> Floats:
    (lat_a, lon_a), (lat_b, lon_b) = _PI * degrees(a) / 180, _PI * degrees(b) / 180
    q1, q2, q3 = np.cos(lon_a - lon_b), np.cos(lat_a - lat_b), np.cos(lat_a + lat_b)
    angle = np.arccos(np.clip(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1, 1))
    distance: Floats = np.floor(_EARTH_RADIUS * angle + 1)
    return distance


METRICS = {
    "EUC_2D": Metric(partial(_rounded, 2), 2),
    "EUC_3D": Metric(partial(_rounded, 2), 3),
    "MAN_2D": Metric(partial(_rounded, 1), 2),
    "MAN_3D": Metric(partial(_rounded, 1), 3),
    "MAX_2D": Metric(partial(_rounded, np.inf), 2),
    "MAX_3D": Metric(partial(_rounded, np.inf), 3),
    "CEIL_2D": Metric(_ceiling, 2),
    "ATT": Metric(_pseudo_euclidean, 2),
    "GEO": Metric(_geographical, 2),
    "euclidean": Metric(_euclidean, None),
}
