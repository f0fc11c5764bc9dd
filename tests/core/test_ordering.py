import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evotell.core.ordering import Score, Scores

VALUES = st.sampled_from([-1.0, 0.0, 2.5, math.inf, math.nan])
VIOLATIONS = st.sampled_from([-3.0, 0.0, 0.1, 7.0, math.inf, math.nan])


def rule(result):
    """The ordering as the manual words it."""
    value, violation = result
    if math.isnan(value) or math.isnan(violation):
        return (2,)
    return (1, violation, value) if violation > 0 else (0, value)


@given(st.lists(st.tuples(VALUES, VIOLATIONS), min_size=1))
def test_arrays_and_single_scores_follow_the_one_rule(results):
    expected = sorted(range(len(results)), key=lambda index: rule(results[index]))
    scores = Scores.of(*np.array(results).T)
    assert scores.order().tolist() == expected
    assert scores.best() == expected[0]
    assert sorted(range(len(results)), key=lambda index: Score.of(*results[index])) == expected


def test_ties_keep_their_order_in_a_large_population():
    rng = np.random.default_rng(0)
    for values in (rng.random(2000), rng.integers(50, size=2000).astype(float)):
        assert Scores.of(values).order().tolist() == sorted(range(2000), key=values.__getitem__)
