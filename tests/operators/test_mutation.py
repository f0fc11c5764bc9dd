import numpy as np
import pytest

import evotell as et
from evotell.authoring import Cube, Stream
from evotell.operators import BitFlip, Gaussian, Inversion


def mutants(operator, domain, count=4000):
    stream = Stream.from_seed(1)
    rows = domain.sample(count, stream)
    return rows, operator.mutate(rows.copy(), operator.draw(count, domain, stream), domain)


@pytest.mark.parametrize(("rate", "expected"), [(None, 0.05), (0, 0), (0.3, 0.3), (1, 1)])
@pytest.mark.parametrize(
    ("kind", "space"), [(Gaussian, et.Box(low=0, high=1, dim=20)), (BitFlip, et.Bits(20))]
)
def test_each_gene_changes_at_the_rate(kind, space, rate, expected):
    rows, changed = mutants(kind(rate=rate), space.domain)
    assert (rows != changed).mean(axis=0) == pytest.approx(np.full(20, expected), rel=0.25)


@pytest.mark.parametrize(("absolute", "expected"), [(True, [0.5, 0.5]), (False, [1, 500])])
def test_the_step_is_in_users_units_or_a_share_of_the_range(absolute, expected):
    domain = et.Box(low=0, high=[2, 1000]).domain
    rows, changed = mutants(Gaussian(rate=1, step=0.5, decades=0, absolute=absolute), domain)
    assert (changed - rows).std(axis=0) * [2, 1000] == pytest.approx(expected, rel=0.05)


def test_the_default_steps_span_four_decades():
    rows, changed = mutants(Gaussian(rate=1), et.Box(low=0, high=1, dim=5).domain)
    # The mean of log10 |N(0, 1)| is -0.276.
    assert np.log10(abs(changed - rows) / 0.3).mean() == pytest.approx(-2.276, abs=0.05)


def test_an_integer_moves_a_step_and_a_choice_becomes_any_other():
    domain = Cube(np.ones(2), np.array([50, 5]), np.array([False, True]))
    rows, changed = mutants(Gaussian(rate=1, step=1e-6), domain)
    assert abs(changed - rows)[:, 0] == pytest.approx(1 / 50)
    moves = (domain.cells(changed) - domain.cells(rows))[:, 1] % 5
    assert np.bincount(moves) == pytest.approx([0, 1000, 1000, 1000, 1000], rel=0.1)


def test_inversion_reverses_each_stretch_equally_often():
    rows, changed = mutants(Inversion(), et.Permutations(5).domain)
    first = (rows != changed).argmax(axis=1)
    end = 5 - (rows != changed)[:, ::-1].argmax(axis=1)
    for row, mutant, a, b in zip(rows.tolist(), changed.tolist(), first, end, strict=True):
        assert mutant == row[:a] + row[a:b][::-1] + row[b:]
    assert np.unique(10 * first + end, return_counts=True)[1] == pytest.approx([400] * 10, rel=0.2)


def test_inversion_changes_children_at_the_rate():
    rows, changed = mutants(Inversion(rate=0.1), et.Permutations(9).domain)
    assert (rows != changed).any(axis=1).mean() == pytest.approx(0.1, rel=0.15)
