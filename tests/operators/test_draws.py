import itertools
from collections import Counter

import numpy as np
import pytest

from evotell.authoring import Stream
from evotell.operators.draws import others, successes


@pytest.mark.parametrize("chance", [0, 0.001, 0.02, 0.2, 0.7, 1])
def test_the_number_of_successes_is_binomial(chance):
    stream = Stream.from_seed(1)
    draws = [successes(200, chance, stream) for _ in range(2000)]
    counts = np.array([len(set(places.tolist()) & set(range(200))) for places in draws])
    assert counts.sum() == sum(map(len, draws))
    expected = 200 * chance, 200 * chance * (1 - chance)
    assert (counts.mean(), counts.var()) == pytest.approx(expected, rel=0.15)


def test_others_are_a_uniform_sample_without_the_own_index():
    chosen = others(np.full(12_000, 2), 3, 5, Stream.from_seed(1))
    expected = dict.fromkeys(itertools.permutations([0, 1, 3, 4], 3), 500)
    assert Counter(map(tuple, chosen.T.tolist())) == pytest.approx(expected, rel=0.15)
