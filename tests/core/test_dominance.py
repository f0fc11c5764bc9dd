import moocore
import numpy as np
import pytest

from evotell.core.dominance import Scale, crowding, evenly, layers, undominated
from evotell.core.growth import volume
from evotell.core.several import Tradeoffs


@pytest.mark.parametrize("objectives", [2, 3, 4, 6])
def test_fronts_follow_the_definition_with_ties_and_infinities(objectives):
    levels = np.array([-1e308, 0, 1, 2, 1e308, np.inf])
    values = np.random.default_rng(objectives).choice(levels, (80, objectives))
    dominates = (values[:, None] <= values).all(axis=2) & (values[:, None] < values).any(axis=2)
    found = layers(values)
    assert found.tolist() == [1 + found[rivals].max(initial=-1) for rivals in dominates.T]
    firsts = np.unique(values, axis=0, return_index=True)[1]
    assert set(np.flatnonzero(undominated(values))) == set(firsts[found[firsts] == 0])


def test_crowding_is_the_box_between_neighbours_in_each_front():
    values = np.array([[0, 4, 7], [1, 2, 7], [3, 1, 7], [4, 0, 7], [5, 5, 7]], float)
    assert crowding(values, layers(values)).tolist() == [np.inf, 1.5, 1.25, np.inf, 0]


def test_the_order_is_by_feasibility_then_front_then_room():
    values = np.array([[0, 0], [5, 5], [1, 3], [0, 4], [4, 0], [0, 0], [np.nan, 0]])
    scores = Tradeoffs.told(values, np.array([2.0, 0, 0, 0, 0, 1, 0]))
    assert scores.order().tolist() == [3, 4, 2, 1, 5, 0, 6]
    assert scores.ranks().tolist() == [5, 3, 1, 1, 1, 4, 6]


def test_thinning_keeps_the_ends_and_evens_out_a_crowd():
    along = np.random.default_rng(0).random(3000) ** 3
    values = np.column_stack([along * 1e9, 1 - along])
    kept = np.sort(along[evenly(values, 50)])
    assert (len(kept), kept[0], kept[-1]) == (50, along.min(), along.max())
    assert 0.2 / 50 < np.diff(kept).min() < np.diff(kept).max() < 2.5 / 50


def test_thinning_ends_even_if_points_coincide_on_their_scale():
    values = np.vstack([[[0, np.inf], [1, 0]], np.full((100, 2), 0.5)])
    assert len(evenly(values, 10)) == 10


def test_a_tail_does_not_stretch_the_scale_of_a_front():
    values = np.array([[-1e-9, 1e4], [0, 1], [0.4, 0.4], [1, 0]])
    assert Scale.of_front(values)(values[1:]).tolist() == values[1:].tolist()


def test_a_volume_that_would_take_long_is_estimated_closely():
    places = np.abs(np.random.default_rng(1).normal(size=(150, 6)))
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    exact, estimate = moocore.hypervolume(places, ref=1.1), volume(places, np.full(6, 1.1), 1000)
    assert 0 < abs(estimate / exact - 1) < 0.03
