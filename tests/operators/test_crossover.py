import random

import numpy as np
import pytest
from inspyred.ec import variators

import evotell as et
from evotell import operators
from evotell.authoring import Cube, Stream

PAIRS = 400


def children(operator, domain):
    """(first parents, second parents, draws, children), with siblings side by side."""
    stream = Stream.from_seed(1)
    first = domain.sample(2 * PAIRS, stream)
    second = first[np.arange(2 * PAIRS) ^ 1]
    draws = operator.draw(PAIRS, domain, stream)
    return first, second, draws, operator.cross(first.copy(), second.copy(), draws)


def box(dim):
    return et.Box(low=0, high=1, dim=dim).domain


@pytest.mark.parametrize("width", [1, 2, 7])
@pytest.mark.parametrize("kind", [operators.OnePoint, operators.OneGene, operators.Uniform])
def test_siblings_share_out_their_parents_genes(kind, width):
    first, second, _, made = children(kind(), box(width))
    assert ((made == first) | (made == second)).all()
    assert np.array_equal(made[::2] + made[1::2], first[::2] + first[1::2])


def test_one_point_exchanges_a_tail_from_every_inner_cut():
    _, second, _, made = children(operators.OnePoint(), box(4))
    assert set(map(tuple, made == second)) == {(0, 1, 1, 1), (0, 0, 1, 1), (0, 0, 0, 1)}


def test_one_gene_makes_the_same_children_as_inspyreds_one_point():
    rng = random.Random(1)
    theirs = variators.n_point_crossover(rng, [[1] * 4, [0] * 4] * 50, {})[::2]
    _, second, _, made = children(operators.OneGene(), box(4))
    assert set(map(tuple, made == second)) == set(map(tuple, theirs))


def test_uniform_exchanges_half_of_the_genes_independently():
    _, second, _, made = children(operators.Uniform(), box(40))
    counts = (made == second).sum(axis=1)
    assert (counts.mean(), counts.var()) == pytest.approx((20, 10), rel=0.15)


@pytest.mark.parametrize("reach", [0, 0.5])
def test_blend_is_uniform_between_the_parents_and_its_reach_beyond(reach):
    first, second, _, made = children(operators.Blend(reach=reach), box(20))
    quantiles = np.quantile((made - first) / (second - first), np.linspace(0, 1, 5))
    assert quantiles == pytest.approx(np.linspace(-reach, 1 + reach, 5), abs=0.03)


def test_blend_takes_a_choice_from_either_parent():
    domain = Cube(np.ones(2), np.array([0, 9]), np.array([False, True]))
    first, second, _, made = (a[:, 1] for a in children(operators.Blend(), domain))
    own, other = np.isclose(made, first), np.isclose(made, second)
    assert (own | other).all()
    assert own.mean() == pytest.approx(other.mean(), abs=0.1)


@pytest.mark.parametrize("width", [1, 2, 3, 16])
def test_order_crossover_keeps_a_stretch_and_the_other_parents_order(width):
    made = children(operators.OrderCrossover(), et.Permutations(width).domain)
    for first, second, kept, child in zip(*made, strict=True):
        assert child[kept].tolist() == first[kept].tolist()
        assert child[~kept].tolist() == [item for item in second if item not in first[kept]]


@pytest.mark.parametrize("width", [2, 3, 16, 33])
def test_partially_matched_makes_the_same_children_as_inspyreds(width):
    class Cuts(random.Random):
        def sample(self, population, k):
            return np.flatnonzero(self.kept)[[0, -1]].tolist()

    rng = Cuts()
    made = children(operators.PartiallyMatched(), et.Permutations(width).domain)
    for first, second, rng.kept, child in zip(*made, strict=True):
        parents = [first.tolist(), second.tolist()]
        assert child.tolist() == variators.partially_matched_crossover(rng, parents, {})[0]


def test_an_operator_for_another_space_is_refused():
    with pytest.raises(TypeError, match="Blend cannot search Permutations"):
        et.Optimizer(et.Permutations(5), et.GA(crossover=operators.Blend()), seed=1)
