"""The travelling salesman problem."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from evotell.core.arrays import Floats, Ints, Matrix, Rows
from evotell.problems.metrics import METRICS
from evotell.problems.problem import Problem
from evotell.spaces.permutations import Orders, Permutations

type Starts = Literal["random", "nearest"]

MAX_MAGNITUDE = 1e15
"""Of a coordinate or a distance. Floats hold every integer up to here."""
MAX_NEAREST = 20_000
"""The most cities for nearest-neighbour tours, each of which takes quadratic time."""

_TABLED = 500  # beyond this many cities, a table of distances would not fit the processor's cache
_NEAREST_WORK = 500**3


class TSP(Problem[Orders, np.int64]):
    """The length of the round trip that visits the cities, numbered from 0, in a given order.

    Args:
        coordinates: A row for each city. With `distances`, they only serve to draw tours.
        metric: "euclidean", or one of TSPLIB's, which round: "EUC_2D", "ATT", "GEO" and so on.
        distances: A square matrix, in place of a metric. Row i holds the distances from city i.
        starts: What first populations are drawn from: uniformly random tours, or the tours that
            always go on to the nearest city not yet visited, one from each city (from an evenly
            spread choice of them, beyond 500).
        name: For tables and plots.
        optimum: The length of the shortest tour, if it is known.
    """

    def __init__(
        self,
        coordinates: ArrayLike | None = None,
        *,
        metric: str = "euclidean",
        distances: ArrayLike | None = None,
        starts: Starts = "random",
        name: str | None = None,
        optimum: float | None = None,
    ) -> None:
        if metric not in METRICS:
            raise ValueError(f"unknown metric {metric!r}: expected one of {', '.join(METRICS)}")
        if starts not in ("random", "nearest"):
            raise ValueError(f'starts must be "random" or "nearest", got {starts!r}')
        self.metric: str = metric
        self.coordinates: Matrix[np.float64] | None = _as_table("coordinates", coordinates)
        self._table: Floats | None = _as_table("distances", distances)
        count = _count(self.coordinates, METRICS[metric].axes, self._table)
        self._axes = np.empty((0, count)) if self.coordinates is None else self.coordinates.T.copy()
        self._cities = np.arange(count)
        self._next = np.roll(self._cities, -1)
        if self._table is None and count <= _TABLED:
            self._table = self._distances(self._cities[:, None], self._cities[None])
        tours = self._nearest_neighbour_tours() if starts == "nearest" else None
        super().__init__(name or f"tsp-{count}", Permutations(count, starts=tours), optimum=optimum)

    def _distances(self, origins: Ints, destinations: Ints) -> Floats:
        if self._table is not None:
            return self._table.take(origins * len(self._table) + destinations)
        ends = self._axes.take(origins, axis=1), self._axes.take(destinations, axis=1)
        return METRICS[self.metric].between(*ends)

    def _values(self, x: Rows) -> Floats:
        if np.count_nonzero(np.sort(x) != self._cities):
            for tour in x:
                self.space.encode(tour)  # raises, and names the city that is missing
        if len(self._cities) == 1:
            return np.zeros(len(x))
        tours = x.astype(np.int64, copy=False)
        lengths: Floats = np.add.reduce(self._distances(tours, tours.take(self._next, axis=1)), 1)
        return lengths

    def _nearest_neighbour_tours(self) -> Ints:
        cities = len(self._cities)
        if cities > MAX_NEAREST:
            raise ValueError(f'starts="nearest" takes up to {MAX_NEAREST:,} cities, got {cities:,}')
        count = min(cities, max(1, _NEAREST_WORK // cities**2))
        each = np.arange(count)
        # Each row holds the cities visited so far, and then the rest in rising order, so that
        # ties go to the lowest number.
        tours = np.tile(self._cities, (count, 1))
        chosen = each * cities // count
        for place in range(cities):
            rest = tours[:, place:]
            if place:
                chosen = self._distances(tours[:, place - 1 : place], rest).argmin(axis=1)
            city = rest[each, chosen]
            rest[:, 1:] = rest[rest != city[:, None]].reshape(count, -1)
            rest[:, 0] = city
        return tours


def _as_table(name: str, numbers: ArrayLike | None) -> Matrix[np.float64] | None:
    if numbers is None:
        return None
    table = np.array(numbers, np.float64, order="C")
    if table.ndim != 2 or not table.size:
        raise ValueError(f"{name} must have a row for each city, got the shape {table.shape}")
    if not (fine := (np.abs(table) <= MAX_MAGNITUDE).all(axis=1)).all():
        raise ValueError(f"the {name} of city {fine.argmin()} must be finite, and at most 1e15")
    table.setflags(write=False)
    return table


def _count(coordinates: Floats | None, axes: int | None, distances: Floats | None) -> int:
    """The number of cities, on which the arguments must agree."""
    if distances is not None:
        count = len(distances if coordinates is None else coordinates)
        if distances.shape != (count, count):
            raise ValueError(f"distances must be {count} by {count}, got {distances.shape}")
        return count
    if coordinates is None:
        raise TypeError("give the cities' coordinates, or their distances")
    if axes not in (None, coordinates.shape[1]):
        raise ValueError(f"the metric takes {axes} coordinates a city, got {coordinates.shape[1]}")
    return len(coordinates)
