import math
import tracemalloc

import numpy as np
import pytest

import evotell as et
from evotell.problems import TSP


def cities(count):
    return np.random.default_rng(count).integers(0, 40, (count, 2))


@pytest.mark.parametrize("count", [1, 2, 30, 600])
def test_a_length_is_the_sum_of_a_round_trips_legs(count):
    points = cities(count)
    tours = np.random.default_rng(0).random((3, count)).argsort()
    expected = [sum(map(math.dist, points[t], points[np.roll(t, 1)], strict=False)) for t in tours]
    assert TSP(points)(tours) == pytest.approx(expected)
    assert TSP(points)(tours[0].astype(np.uint16)) == pytest.approx(expected[0])


def test_distances_may_depend_on_the_direction():
    problem = TSP(distances=[[0, 1, 10], [10, 0, 1], [1, 10, 0]])
    assert problem([[0, 1, 2], [2, 1, 0]]).tolist() == [3, 30]


def test_many_cities_need_no_table():
    tracemalloc.start()
    try:
        assert TSP(cities(50_000))(np.arange(50_000)) > 0
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_nearest_starts_are_the_greedy_tours_from_every_city():
    points = cities(25)

    def greedy(first):
        tour = [first]
        while rest := [city for city in range(25) if city not in tour]:
            tour.append(min(rest, key=lambda c: ((points[c] - points[tour[-1]]) ** 2).sum()))
        return tuple(tour)

    space = TSP(points, starts="nearest").space
    first_population = et.Optimizer(space, et.GA(size=500), seed=1).ask().x
    assert set(map(tuple, first_population)) == set(map(greedy, range(25)))


@pytest.mark.parametrize("tour", [[1, 2, 3], [0, 1, 1], [0, 1, -1], [0, 1, 2.5]])
def test_what_is_no_tour_gets_no_length(tour):
    with pytest.raises(ValueError, match="each of 0 to 2 once"):
        TSP(cities(3))([[0, 1, 2], tour])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coordinates": [[0, 0], [1, math.nan]]}, "city 1 must be finite"),
        ({"coordinates": [1, 2]}, "a row for each city"),
        ({"coordinates": [[1, 2, 3]], "metric": "GEO"}, "takes 2 coordinates"),
        ({"coordinates": [[1, 2]], "metric": "geo"}, "unknown metric"),
        ({"coordinates": [[1, 2]], "starts": "greedy"}, "random"),
        ({"coordinates": cities(20_001), "starts": "nearest"}, "up to 20,000"),
        ({"distances": [[0, 1]]}, "must be 1 by 1"),
        ({}, "coordinates, or their distances"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TSP(**arguments)
