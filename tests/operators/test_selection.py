import math

import numpy as np
import pytest

from evotell.authoring import Stream
from evotell.operators import LinearRank, Tournament


def shares(selection, size):
    places = selection.select(size, 50_000, Stream.from_seed(1))
    return np.bincount(places, minlength=size) / len(places)


@pytest.mark.parametrize("size", [1, 2, 9])
def test_linear_rank_gives_shares_that_fall_in_equal_steps(size):
    expected = np.arange(size, 0, -1) / (size * (size + 1) / 2)
    assert shares(LinearRank(), size) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(("size", "entrants"), [(1, 2), (2, 2), (9, 1), (9, 2), (9, 4), (3, 7)])
def test_a_tournament_is_won_by_the_best_of_different_members(size, entrants):
    k = min(size, entrants)
    expected = [math.comb(size - 1 - place, k - 1) / math.comb(size, k) for place in range(size)]
    assert shares(Tournament(entrants=entrants), size) == pytest.approx(expected, abs=0.006)
