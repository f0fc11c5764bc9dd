"""The strategies for several objectives."""

import numpy as np
import pytest

import evotell as et
from evotell import testing
from evotell.core.stream import Stream
from evotell.strategies.frontier import atlas, search
from evotell.strategies.frontier.gain import gains, survivors
from evotell.strategies.frontier.regression import Regression
from evotell.strategies.frontier.scaling import working_scale
from evotell.strategies.frontier.search import Frontier
from evotell.strategies.nsga2.operators import Polynomial, SimulatedBinary
from evotell.testing import CONTRACTS, check_strategy, resumes_bit_for_bit
from tests.catalogue import GENES, SPACES
from tests.driver.fronts.problems import BOX, bowls, run, undominated

TINY = et.NSGA2(size=4)
NESTED = [et.IPOP(inner=et.ParameterLess(inner=TINY)), et.ParameterLess(inner=et.IPOP(inner=TINY))]


def pareto(f, space=BOX, strategy=None, **options):
    return run(et.ParetoOptimizer(space, strategy, **{"objectives": 2, "seed": 1} | options), f)


@pytest.mark.parametrize("contract", [c for c in CONTRACTS if c is not resumes_bit_for_bit])
def test_the_default_keeps_the_contracts(contract):
    contract(Frontier(), SPACES["tours"])


def test_nsga2_keeps_the_contracts():
    check_strategy(et.NSGA2(size=20), SPACES["box"])


@pytest.mark.parametrize("strategy", NESTED, ids=str)
def test_nested_strategies_resume_bit_for_bit(strategy):
    resumes_bit_for_bit(strategy, SPACES["bits"])


def test_the_default_resumes_bit_for_bit_while_it_scouts_and_drops_old_points(monkeypatch):
    monkeypatch.setattr(search, "_PATIENCE", 10)
    monkeypatch.setattr(search, "_SLOW", 1)
    monkeypatch.setattr(atlas, "_OTHERS", 15)
    monkeypatch.setattr(atlas, "_FRONT", 10)
    monkeypatch.setattr(testing, "_BUDGET", 90)
    resumes_bit_for_bit(Frontier(), SPACES["mixed"])


@pytest.mark.parametrize(
    ("strategy", "name"), [*((None, name) for name in SPACES), *((TINY, name) for name in GENES)]
)
def test_every_space_works(strategy, name):
    space = SPACES[name]

    def f(x):
        row = space.encode(x).astype(float)
        return row @ np.arange(1, len(row) + 1), np.square(row - 2).sum()

    front = pareto(f, space, strategy, budget=50)
    told = np.column_stack([front.history["f0"], front.history["f1"]])
    assert front.f.tolist() == undominated(told).tolist() == [list(f(x)) for x in front.x]


def test_the_default_sees_each_point_of_a_small_space_once_and_then_ends():
    front = pareto(lambda x: (x.sum(), -x @ [1, 2, 3, 4]), et.Bits(4), budget=100)
    assert (front.reason, front.evaluations, len(front)) == ("converged", 16, 5)


def test_the_default_is_far_ahead_of_a_population_on_a_small_budget():
    def gap(strategy):
        return 7.5 - pareto(bowls, BOX, strategy, budget=100).hypervolume([3, 3])

    assert gap(None) < 0.25 * gap(et.NSGA2(size=10))


def test_the_default_follows_a_constraint():
    front = pareto(lambda x: et.Constrained(x[:2], [1 - x[0] - x[1]]), budget=80)
    assert len(front) > 20
    assert np.median(front.f.sum(axis=1)) < 1.01


def test_scouts_find_a_better_front_far_from_a_local_one(monkeypatch):
    def f(x):
        ones = int(x[4:].sum())  # only the known points lie in the narrow basin
        height = 0 if ones > 12 else 1 if ones == 0 else 30 - ones
        return height + x[:4].sum(), height - x[:4].sum()

    def height(patience):
        monkeypatch.setattr(search, "_PATIENCE", patience)
        known = [(x := np.r_[rest, [0] * 16], f(x)) for rest in np.ndindex(2, 2, 2, 2)]
        front = pareto(f, et.Bits(20), Frontier(size=6), known=known, budget=160)
        return front.f.sum(axis=1).min() / 2

    assert (height(10**6), height(5)) == (1, 0)


def test_an_easy_objective_does_not_shrink_the_scale_to_its_last_digits():
    front, breadths = np.array([[1e-12, 3], [2e-12, 2], [3e-12, 1]]), np.array([0.5, 2])
    assert working_scale(front, front, breadths).span == pytest.approx([0.0125, 1])
    assert working_scale(front * [1e11, 1], front, breadths).span == pytest.approx([0.1, 1])


def test_the_default_takes_ten_objectives():
    corners = np.random.default_rng(0).uniform(-0.5, 0.5, (10, 3))

    def volume(strategy):
        front = pareto(f, BOX, strategy, objectives=10, budget=50)
        return front.hypervolume([1.5] * 10)

    def f(x):
        return np.square(x - corners).sum(axis=1)

    assert volume(None) > 2 * volume(et.NSGA2(size=10))


def test_a_gain_is_the_distance_from_being_dominated():
    front, places = np.array([[0.0, 1], [1, 0]]), np.array([[0.5, 0.6], [-3, -4], [2, 2], [1, 0]])
    assert gains(places, front) == pytest.approx([0.4, np.hypot(4, 4), -1, 0])
    assert survivors(np.vstack([front, places[[0, 2]], [[0.01, 0.99]]]), 3).tolist() == [1, 2, 4]


def test_each_output_gets_the_kernel_that_suits_it():
    def f(z):
        return np.column_stack([(z[:, 0] + z[:, 1]) ** 2, np.abs(z).sum(axis=1), 0 * z[:, 0]])

    seen, unseen = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 80, 5))
    misses = np.abs(Regression.fit(seen, f(seen))(unseen) - f(unseen)).mean(axis=0)
    assert (misses <= [1e-3, 0.02, 0]).all()


def test_the_operators_have_the_published_distributions():
    cube, stream = et.Box(low=0, high=1, dim=10).domain, Stream.from_seed(1)
    shares = SimulatedBinary().draw(5000, cube, stream)[::2]
    spreads = np.abs(2 * shares[shares != 0] - 1)
    assert len(spreads) / shares.size == pytest.approx(0.45, abs=0.01)
    assert np.quantile(spreads, [0.1, 0.5, 0.9]) == pytest.approx(
        np.power([0.2, 1, 5], 1 / 16), 0.005
    )
    shifts = Polynomial().draw(10_000, cube, stream)
    assert np.count_nonzero(shifts) == pytest.approx(10_000, 0.05)
    assert np.abs(shifts[shifts != 0]).mean() == pytest.approx(1 / 22, 0.05)
    mutants = Polynomial().mutate(np.full(shifts.shape, 0.01), shifts, cube)
    assert 0 < mutants.min() < 0.001


@pytest.mark.parametrize("around", [et.IPOP, et.ParameterLess])
def test_controllers_move_on_from_a_population_that_is_too_small(around):
    front = pareto(bowls, BOX, around(inner=TINY), budget=2000)
    assert front.history["size"][-200:].min() > TINY.size
    assert front.hypervolume([3, 3]) > 0.95 * 7.5
