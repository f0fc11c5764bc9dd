import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import sparse, stats

from evotell.exact import MarkovChain, NoCoalescence


def p_value(samples, distribution):
    counts = Counter(samples)
    assert counts.keys() <= distribution.keys()
    expected = [len(samples) * share for share in distribution.values()]
    return stats.chisquare([counts[state] for state in distribution], expected).pvalue


def stationary(matrix):
    return dict(enumerate(np.linalg.matrix_power(np.array(matrix), 4096)[0]))


def down(state):
    return max(state - 1, 0)


def up(state):
    return min(state + 1, 3)


def walk(state, u):
    return down(state) if u < 0.6 else up(state)


WALK_MATRIX = [[0.6, 0.4, 0, 0], [0.6, 0, 0.4, 0], [0, 0.6, 0, 0.4], [0, 0, 0.6, 0.4]]
WALK_SHARES = {0: 27 / 65, 1: 18 / 65, 2: 12 / 65, 3: 8 / 65}  # by detailed balance
ALL_MAPS = [images.__getitem__ for images in itertools.product(range(4), repeat=4)]


@pytest.mark.parametrize(
    "chain",
    [
        MarkovChain(range(4), lambda state, u: int(u * 4 ** (state + 1)) % 4),
        MarkovChain.from_maps(range(4), ALL_MAPS),
        MarkovChain.from_matrix(np.full((4, 4), 0.25)),
    ],
    ids=["update", "maps", "matrix"],
)
def test_the_papers_four_state_chain_is_uniform(chain):
    assert p_value(chain.sample(4000, seed=1), dict.fromkeys(range(4), 0.25)) > 0.01


@pytest.mark.parametrize(
    "chain",
    [
        MarkovChain(range(4), walk),
        MarkovChain.from_maps(range(4), [down, up], [0.6, 0.4]),
        MarkovChain.from_matrix(WALK_MATRIX),
        MarkovChain.from_matrix(sparse.coo_array(WALK_MATRIX)),
    ],
    ids=["update", "maps", "matrix", "sparse"],
)
def test_a_biased_walk_has_its_stationary_distribution(chain):
    assert p_value(chain.sample(4000, seed=2), WALK_SHARES) > 0.01


def test_stopping_at_forward_coalescence_fails_the_same_test():
    rng, samples = np.random.default_rng(2), []
    for _ in range(4000):
        copies = set(range(4))
        while len(copies) > 1:
            u = rng.random()
            copies = {walk(state, u) for state in copies}
        samples += copies
    assert p_value(samples, WALK_SHARES) < 1e-100


def test_a_matrix_coalesces_where_one_shared_number_never_would():
    matrix = [[0, 0.5, 0, 0.5], [0.5, 0, 0.5, 0], [0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]]
    by_one_number = [[1, 0, 0, 2].__getitem__, [3, 2, 1, 3].__getitem__]
    with pytest.raises(NoCoalescence, match="no sequence of its maps"):
        MarkovChain.from_maps(range(4), by_one_number)
    assert p_value(MarkovChain.from_matrix(matrix).sample(2000, seed=3), stationary(matrix)) > 0.01


def test_an_ising_ring_has_the_boltzmann_distribution():
    def heat_bath(spins, u):
        site, coin = divmod(4 * u, 1)
        site = int(site)
        field = spins[site - 1] + spins[(site + 1) % 4]
        spin = 1 if coin < 1 / (1 + math.exp(-0.6 * field)) else -1
        return (*spins[:site], spin, *spins[site + 1 :])

    states = list(itertools.product((-1, 1), repeat=4))
    weights = np.exp([0.3 * np.dot(spins, np.roll(spins, 1)) for spins in states])
    shares = dict(zip(states, weights / weights.sum(), strict=True))
    assert p_value(MarkovChain(states, heat_bath).sample(1500, seed=4), shares) > 0.01


def test_transient_states_are_never_drawn():
    chain = MarkovChain.from_matrix([[0, 1, 0], [0, 0.5, 0.5], [0, 1, 0]])
    assert p_value(chain.sample(1000, seed=5), {1: 2 / 3, 2: 1 / 3}) > 0.01


def test_the_seed_alone_fixes_each_sample():
    chain = MarkovChain(range(4), walk)
    many = chain.sample(100, seed=6)
    assert chain.sample(40, seed=6, max_steps=1000) == many[:40]
    assert chain.sample(100, seed=7) != many
    assert chain.sample(0, seed=6) == []


def test_the_callers_matrix_is_not_changed():
    matrix = sparse.csr_array(WALK_MATRIX)
    MarkovChain.from_matrix(matrix)
    assert matrix.toarray().tolist() == WALK_MATRIX


def test_a_single_state():
    assert MarkovChain.from_matrix([[1]]).sample(2, seed=0) == [0, 0]
    assert MarkovChain.from_maps("a", [str]).sample(1, seed=0) == ["a"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MarkovChain.from_matrix([[0, 1], [1, 0]]), "period 2"),
        (lambda: MarkovChain.from_matrix(np.roll(np.eye(3), 1, axis=1)), "period 3"),
        (lambda: MarkovChain.from_matrix([[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]]), "more than one"),
        (lambda: MarkovChain.from_maps([1, -1], [lambda s: s, lambda s: -s]), "takes 1 and -1"),
        (lambda: MarkovChain.from_maps([1, -1], [lambda s: s, abs], [1, 0]), "more than one"),
    ],
)
def test_a_chain_that_cannot_coalesce_is_refused_with_the_cause(make, cause):
    with pytest.raises(NoCoalescence, match=cause):
        make()


def test_it_goes_no_further_back_than_allowed():
    calls = []
    chain = MarkovChain("ab", lambda state, u: calls.append(u) or state)
    with pytest.raises(NoCoalescence, match=r"from 64 steps back.*'a' and 'b'"):
        chain.sample(1000, seed=0, max_steps=100)
    assert len(set(calls)) == 64
    assert len(calls) == 2 * 127


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MarkovChain([], walk), "from 1 to"),
        (lambda: MarkovChain(itertools.count(), walk), "from 1 to 1,000,000"),
        (lambda: MarkovChain(range(2), lambda s, _: s + 1).sample(1, seed=0), "update gives 2"),
        (lambda: MarkovChain(range(4), walk).sample(-1, seed=0), "count must be at least 0"),
        (lambda: MarkovChain.from_maps(range(3), [down, up]), "map 1 gives 3"),
        (lambda: MarkovChain.from_maps(range(4), []), "maps is empty"),
        (lambda: MarkovChain.from_maps(range(4), [down, up], [1]), "2 maps, but 1"),
        (lambda: MarkovChain.from_maps(range(4), [down, up], [0.5, 0.6]), "add up to 1, not 1.1"),
        (lambda: MarkovChain.from_matrix([[0.5, 0.5]]), "square"),
        (lambda: MarkovChain.from_matrix([0.5, 0.5]), "square"),
        (lambda: MarkovChain.from_matrix([[1, 0], [0, 0]]), "row 1 must add up to 1, not 0"),
        (lambda: MarkovChain.from_matrix([[1.5, -0.5], [1, 0]]), "row 0 must not be negative"),
        (lambda: MarkovChain.from_matrix([[1, 0], [math.nan, 1]]), "row 1 must not be .* NaN"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
