from itertools import product

import numpy as np
import pytest

import evotell as et
from evotell.spaces.trees import Trees
from evotell.strategies.gp import GP
from evotell.testing import check_strategy

X = np.linspace(-1, 1, 20)
ARITHMETIC = [np.add, np.subtract, np.multiply, np.divide]
PLAIN = Trees([*ARITHMETIC, np.sin], variables=["x"], constants=[1, 2])
TYPED = Trees([np.add, np.less, np.where], variables=["x"], constants=range(9), max_size=12)
TINY = Trees([np.sin], variables=["x"], max_size=2)


def distance_from(wanted):
    return lambda formula: np.abs(formula(X) - wanted).mean()


@pytest.mark.parametrize(
    ("strategy", "space"),
    [
        (GP(), PLAIN),
        (GP(size=20), TYPED),
        (GP(size=1), PLAIN),
        (GP(size=20), TINY),
        (et.GEA(), TYPED),
        (et.IPOP(inner=GP(size=10), stall=et.Stall()), TYPED),
        (et.BIPOP(inner=GP(size=10)), TYPED),
        (et.ParameterLess(inner=GP(size=4)), TYPED),
        (et.Coupled(inner=GP(size=10), replicas=3), TYPED),
        (et.Coupled(inner=et.GEA(), replicas=3), TYPED),
    ],
    ids=str,
)
def test_contracts(strategy, space):
    check_strategy(strategy, space)


@pytest.mark.parametrize("seed", range(4))
def test_it_recovers_the_quartic(seed):
    error = distance_from(X**4 + X**3 + X**2 + X)
    result = et.minimize(error, PLAIN, GP(), seed=seed, budget=20_000, target=1e-12)
    assert result.x([2, 3, 10]) == pytest.approx([30, 120, 11_110])


def test_it_finds_a_multiplexer_among_truth_values():
    inputs = np.array(list(product([False, True], repeat=3))).T
    wanted = np.where(*inputs)
    logic = [np.logical_and, np.logical_or, np.logical_not]
    space = Trees(logic, variables=dict.fromkeys("sab", bool), returns=np.bool_)
    result = et.minimize(lambda f: (f(*inputs) != wanted).sum(), space, GP(), seed=0, target=0)
    assert result.x(*inputs).tolist() == wanted.tolist()


def test_it_tunes_a_constant_among_thousands():
    space = Trees([np.multiply], variables=["x"], constants=np.arange(5000) / 1000, max_size=3)
    result = et.minimize(distance_from(2.718 * X), space, GP(), seed=0, budget=5000, target=0)
    assert str(result.x) in ("2.718 * x", "x * 2.718")


def test_it_spends_nothing_on_a_tree_that_it_has_just_seen():
    opt = et.Optimizer(PLAIN, GP(), seed=0, budget=2000)
    error, asked = distance_from(np.exp(X)), []
    while not opt.done:
        batch = opt.ask(450)
        asked += [candidate.x for candidate in batch]
        opt.tell(batch, [error(candidate.x) for candidate in batch])
    assert len(set(asked)) == 2000


def test_it_fills_more_workers_than_it_has_members():
    assert len(et.Optimizer(PLAIN, GP(size=10), seed=0).ask(64)) == 64


def test_it_builds_on_a_guess():
    text = "sin(x * x * (2 + 2) * 2 + 1) / (x * x + 1) + {}"
    error, guess = (
        distance_from(PLAIN.parse(text.format("sin(x)"))(X)),
        PLAIN.parse(text.format("x")),
    )
    opt = et.Optimizer(PLAIN, GP(size=50), seed=0, budget=10_000, target=1e-12, guess=guess)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [error(candidate.x) for candidate in batch])
    assert opt.result().reason is et.Reason.TARGET


def test_it_ends_by_itself_and_lists_its_formulas():
    opt = et.Optimizer(TYPED, GP(size=20), seed=0, history="improvements")
    error = distance_from(np.exp(X))
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [error(candidate.x) for candidate in batch])
    result = opt.result()
    assert result.reason is et.Reason.STAGNATED
    assert (result.history["formula"][-1], result.history["nodes"][-1]) == (
        str(result.x),
        len(result.x),
    )


def test_strategies_and_spaces_that_do_not_match_are_refused():
    with pytest.raises(TypeError, match="GP cannot search Bits"):
        et.Optimizer(et.Bits(3), GP(), seed=0)
    with pytest.raises(TypeError, match="CMAES cannot search Trees"):
        et.Optimizer(PLAIN, et.CMAES(), seed=0)
