import numpy as np
import pytest

import evotell as et
from tests.catalogue import Mixed

KICK = et.Kick(inner=et.QuasiNewton())


def starts(space, known):
    opts = (et.Optimizer(space, KICK, seed=seed, known=known) for seed in range(200))
    return [opt.ask()[0].x for opt in opts]


def test_it_starts_near_the_best_point_or_a_difference_of_known_points_away():
    known = [([5.0, 5.0], 0), ([6.0, 5.0], 1), ([5.0, 7.0], 2)]
    moves = np.array(starts(et.Box(low=0, high=10, dim=2), known)) - 5
    differences = np.isclose(moves, moves.round()).all(axis=1)
    assert differences.mean() == pytest.approx(0.3, abs=0.1)
    found = set(map(tuple, moves[differences].round().tolist()))
    assert found == {(1, 0), (-1, 0), (0, 2), (0, -2), (1, -2), (-1, 2)}
    lengths = np.linalg.norm(moves[~differences], axis=1)
    assert 0 < lengths.min() < 0.1
    assert lengths.max() > 1


def test_it_moves_numbers_inwards_from_their_bounds_and_leaves_choices():
    best = Mixed(rate=10, shift=-1, count=0, kind="b")
    points = starts(et.Params(Mixed), [(best, 0)])
    assert all(x.kind == "b" and x.rate < 10 and x.shift > -1 for x in points)
    assert any(x.count for x in points)


def test_as_a_challenger_it_descends_through_basins_that_restarts_do_not():
    def f(x):
        return np.log1p(x @ x) + (np.sin(np.pi * x) ** 2).sum()

    def typical_end(challenger):
        strategy = et.Agreement(inner=et.QuasiNewton(), runs=None, challenger=challenger)
        return np.mean([et.minimize(f, space, strategy, seed=s, budget=5000).f for s in range(5)])

    space = et.Box(low=-13, high=31, dim=4)
    assert typical_end(KICK) < typical_end(None) / 2


def test_a_challenger_that_falls_back_to_the_best_optimum_casts_no_vote():
    def wells(x):
        return min(x @ x, 1 + ((x - 6) ** 2).sum())

    strategy = et.Agreement(inner=et.QuasiNewton(), challenger=KICK)
    result = et.minimize(wells, et.Box(low=-4, high=9, dim=2), strategy, seed=1)
    independent = [run for run in result.runs if run.strategy != "Kick"]
    assert len(result.runs) > len(independent) == result.evidence.runs
    assert result.reason == "agreed"
