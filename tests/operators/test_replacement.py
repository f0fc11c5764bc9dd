import numpy as np
import pytest

from evotell.authoring import Population, Scores
from evotell.operators import Generational, Plus


def population(**values):
    """Members that are named by a letter, which may be repeated to make a copy."""
    rows = np.array([[ord(name[0])] for name in values])
    return Population(rows, Scores.of(np.array(list(values.values()), float)))


@pytest.mark.parametrize(
    ("replacement", "expected"),
    [(Generational(elite=0), "yzx"), (Generational(), "ayz"), (Plus(), "ayb")],
)
def test_survivors_are_sorted_and_children_win_ties(replacement, expected):
    survivors = replacement.replace(population(a=1, b=2, c=3), population(x=np.nan, y=2, z=9))
    assert "".join(map(chr, survivors.rows.flat)) == expected


@pytest.mark.parametrize(
    ("members", "expected"), [({"a": 1, "b": 2, "c": 3}, "abc"), ({"a": 1, "aa": 1, "b": 2}, "aab")]
)
def test_plus_keeps_copies_only_if_there_is_room(members, expected):
    survivors = Plus().replace(population(**members), population(a=1, aa=1, aaa=1))
    assert "".join(map(chr, survivors.rows.flat)) == expected
