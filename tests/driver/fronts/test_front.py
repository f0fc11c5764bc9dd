import pickle

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

import evotell as et

LINE = et.Box(low=0, high=10, dim=1)


def front_of(values, objectives=None):
    known = [([place], row) for place, row in enumerate(values)]
    objectives = objectives or {"cost": "min", "life": "max"}
    return et.ParetoOptimizer(LINE, objectives=objectives, seed=1, known=known).result()


@pytest.fixture(scope="module")
def front():
    return front_of([(900, 10), (100, 1), (500, 2), (200, 8), (400, 9)])


def test_it_is_sorted_and_makes_a_table(front):
    table = pl.DataFrame(front.table())
    assert table.columns == ["cost", "life", "violation", "x0"]
    assert table["life"].to_list() == [point.f["life"] for point in front] == [1, 8, 9, 10]
    assert repr(front).startswith("Front(points=4, objectives={'cost': 'min', 'life': 'max'}")


def test_the_hypervolume_is_in_the_objectives_units(front):
    assert front.hypervolume({"life": 0, "cost": 1000}) == pytest.approx(100 + 1600 + 4500 + 1000)
    assert front.hypervolume() == pytest.approx(front.hypervolume([980, 0.1]))
    assert front.hypervolume([50, 0]) == 0
    with pytest.raises(ValueError, match="must be finite"):
        front.hypervolume([np.inf, 0])


def test_the_knee_is_where_the_front_bulges_or_else_is_balanced(front):
    assert front.knee().f == {"cost": 200, "life": 8}
    arc = [(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, np.pi / 2, 7)]
    assert front_of(arc, 2).knee().x == pytest.approx([3])


def test_the_best_within_limits(front):
    assert front.best("life").f["life"] == 10
    assert front.best("life", at_most={"cost": 400}).f["life"] == 9
    assert front.best("cost", at_least={"life": 2}).x == pytest.approx([3])
    with pytest.raises(ValueError, match="other limits has life at least 9: the nearest has 8"):
        front.best("cost", at_most={"cost": 300}, at_least={"life": 9})
    with pytest.raises(ValueError, match="'price' is none of them"):
        front.best("life", at_most={"price": 1})


def test_it_draws_points_for_two_objectives_and_lines_for_more(front):
    axes = front.plot(Figure().add_subplot())
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("cost (min)", "life (max)")
    assert axes.lines[0].get_xydata().tolist() == front.f.tolist()
    axes = front_of([(0, 1, 7, np.inf), (1, 0, 7, 3)], 4).plot(Figure().add_subplot())
    assert [len(line) for line in axes.collections[0].get_segments()] == [4, 4]


def test_it_can_be_pickled(front):
    copy = pickle.loads(pickle.dumps(front))
    assert (copy.f.tolist(), list(copy.history)) == (front.f.tolist(), list(front.history))
