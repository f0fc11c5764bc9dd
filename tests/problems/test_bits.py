import itertools

import ioh
import numpy as np
import pytest

from evotell.problems.bits import HIFF, DeceptiveTrap


def every_string(n):
    return np.array(list(itertools.product((0, 1), repeat=n)))


def test_the_trap_is_iohs_concatenated_trap_times_the_block():
    peer = ioh.get_problem("ConcatenatedTrap", 1, 20, ioh.ProblemClass.PBO)
    x = (np.random.default_rng(0).random((200, 20)) < 0.7).astype(int)
    expected = [5 * peer(row.tolist()) for row in x]
    assert DeceptiveTrap(20, block=5, instance=None)(x) == pytest.approx(expected)


def test_hiff_follows_its_recursive_definition():
    def hiff(bits):
        half = len(bits) // 2
        below = hiff(bits[:half]) + hiff(bits[half:]) if half else 0
        return below + len(bits) * (len(set(bits)) == 1)

    x = every_string(8)
    assert HIFF(8, instance=None)(x).tolist() == [hiff(row) for row in x.tolist()]


@pytest.mark.parametrize(
    ("make", "optima"),
    [(lambda i: DeceptiveTrap(8, block=4, instance=i), 1), (lambda i: HIFF(8, instance=i), 2)],
)
def test_instances_move_the_optimum_and_keep_the_values(make, optima):
    x, places = every_string(8), set()
    for instance in range(4):
        problem = make(instance)
        values = problem(x)
        assert sorted(values) == sorted(make(None)(x))
        assert values.max() == problem.optimum
        assert (values == problem.optimum).sum() == optima
        places.add(values.argmax())
    assert len(places) > 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DeceptiveTrap(50), "multiple of the block's 7 bits"),
        (lambda: HIFF(12), "power of 2"),
        (lambda: HIFF(2)([0, 2]), "variable 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
