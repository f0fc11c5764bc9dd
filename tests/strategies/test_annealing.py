import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import evotell as et
from evotell.core.stream import Stream
from evotell.problems import TSP
from evotell.strategies.annealing.models import Adjacency, Placement, Precedence
from evotell.strategies.annealing.moves import INSERTION, KINDS, REVERSAL, SWAP, Moves
from evotell.strategies.annealing.search import Annealing
from evotell.strategies.annealing.thermostat import Thermostat
from evotell.testing import check_strategy

# The shortest tour of a 6 by 6 grid takes 36 steps of length 1.
GRID = TSP(np.random.default_rng(0).permutation(np.argwhere(np.ones((6, 6)))))


def trace(f, space, budget, **options):
    seen = []
    et.minimize(
        lambda x: seen.append(x.tobytes()) or f(x),
        space,
        Annealing(),
        seed=1,
        budget=budget,
        **options,
    )
    return seen


@pytest.mark.parametrize(
    ("strategy", "n"),
    [
        *((Annealing(), n) for n in (1, 2, 3, 9)),
        *(
            (controller(inner=Annealing(size=1, self_stop=True)), 7)
            for controller in (et.IPOP, et.BIPOP, et.ParameterLess, et.Coupled)
        ),
    ],
    ids=lambda value: repr(value)[:14],
)
def test_contracts(strategy, n):
    check_strategy(strategy, et.Permutations(n))


@pytest.mark.parametrize("workers", [1, 16])
def test_it_finds_the_shortest_tour_of_a_grid_and_keeps_workers_busy(workers):
    opt = et.Optimizer(GRID.space, Annealing(), seed=1, budget=9600, target=36.001)
    while not opt.done:
        batch = opt.ask(workers)
        assert len(batch) == workers
        opt.tell(batch, GRID(batch.x))
    assert opt.result().reason == "target"


def test_it_comes_close_to_scipys_best_assignment():
    costs = np.random.default_rng(0).random((16, 16)) + 1
    best = costs[linear_sum_assignment(costs)].sum()
    result = et.minimize(
        lambda x: costs[np.arange(16), x].sum(), et.Permutations(16), Annealing(), seed=1
    )
    assert result.reason == "converged"
    assert result.f < 1.05 * best  # a random assignment is 35% worse


def test_it_finds_smiths_schedule():
    times, weights = np.random.default_rng(0).uniform(1, 9, (2, 20))
    result = et.minimize(
        lambda x: weights[x] @ times[x].cumsum(), et.Permutations(20), Annealing(), seed=1
    )
    assert result.x.tolist() == np.argsort(times / weights).tolist()


def test_shifting_and_scaling_change_nothing():
    def length(x):
        return float(round(100 * GRID(x)))

    plain = trace(length, GRID.space, 1500)
    assert len(set(plain)) == len(plain) == 1500
    assert trace(lambda x: length(x) + 1e6, GRID.space, 1500) == plain
    assert trace(lambda x: length(x) * 2**-30, GRID.space, 1500) == plain


@pytest.mark.parametrize("penalty", [1e9, 1e308, math.inf, math.nan])
def test_penalties_do_not_set_the_temperature(penalty):
    def length(x):
        return penalty if x.argmin() > x.argmax() else GRID(x)

    assert et.minimize(length, GRID.space, Annealing(), seed=2, budget=6000).f < 1.1 * 36


def test_it_anneals_the_violation_and_then_the_value():
    opt = et.Optimizer(GRID.space, Annealing(), seed=1, budget=8000)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, GRID(batch.x), violation=1e-6 * (batch.x[:, :4] > 5).sum(axis=1))
    result = opt.result()
    assert (result.x[:4] <= 5).all()
    assert result.f < 1.4 * 36


def test_a_small_space_is_searched_without_repeats():
    seen = trace(lambda x: x @ np.arange(4), et.Permutations(4), 1000)
    assert len(seen) == len(set(seen)) <= 24


@pytest.mark.parametrize(
    ("self_stop", "budget", "reason"),
    [(False, 3000, "budget"), (True, 3000, "converged"), (False, None, "converged")],
)
def test_how_long_it_runs(self_stop, budget, reason):
    problem = TSP(np.random.default_rng(0).random((20, 2)))
    strategy = Annealing(size=1, self_stop=self_stop)
    result = et.minimize(problem, problem.space, strategy, seed=1, budget=budget)
    assert result.reason == reason


def test_a_run_that_is_too_short_goes_on_until_no_swap_of_neighbours_gains():
    times, weights = np.random.default_rng(1).uniform(1, 9, (2, 25))
    result = et.minimize(
        lambda x: weights[x] @ times[x].cumsum(), et.Permutations(25), Annealing(size=1), seed=1
    )
    assert result.x.tolist() == np.argsort(times / weights).tolist()


def test_it_starts_from_the_best_known_order():
    order = np.arange(36)
    known = [(order[::-1], 2.0), (order, 1.0)]
    [first] = et.Optimizer(GRID.space, Annealing(), seed=1, known=known).ask()
    assert (np.diff(first.x) == 1).sum() + (np.diff(first.x) == -1).sum() >= 31
    assert first.x.tolist() != order.tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [4, 5, 12])
def test_moves_name_the_pairs_that_they_change(kind, n):
    cities = np.random.default_rng(0).random((n, 2))
    problem, order = TSP(cities), np.random.default_rng(1).permutation(n)
    model = Adjacency(n, np.linalg.norm(cities[:, None] - cities, axis=2).ravel())
    moves = Moves.draw(kind, n, Stream.from_seed(0))
    moved = np.array([moves.apply(index, order) for index in range(len(moves))])
    inside = (moves.stretches[:, -1] != (0, n)).any(axis=1)
    predicted = model.predict(order, moves, slice(None))
    assert predicted[inside] == pytest.approx(problem(moved[inside]) - problem(order))
    assert (moved != order).any(axis=1).all()


COSTS = np.random.default_rng(0).random((6, 6))


def precedences(order):
    return np.triu(COSTS[order][:, order], 1).sum()


@pytest.mark.parametrize(
    ("model", "kind", "f"),
    [
        (Adjacency, REVERSAL, TSP(COSTS[:, :2])),
        (Placement, SWAP, lambda order: COSTS[order, range(6)].sum()),
        (Precedence, INSERTION, precedences),
        (Precedence, SWAP, precedences),
    ],
)
def test_a_model_learns_its_own_problem_from_differences(model, kind, f):
    model, rng = model.blank(6), np.random.default_rng(1)
    moves = Moves.draw(KINDS[kind], 6, Stream.from_seed(0))
    for index in range(len(moves)):
        order = rng.permutation(6)
        model.learn(model.terms(order, moves, index), f(moves.apply(index, order)) - f(order))
    rises = [f(moves.apply(index, order)) - f(order) for index in range(len(moves))]
    assert model.predict(order, moves, slice(None)) == pytest.approx(rises, abs=1e-4)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_thermostat_finds_the_temperature_for_a_rate(scale):
    thermostat, rng = Thermostat(), np.random.default_rng(0)
    for rise, luck in rng.exponential(size=(20_000, 2)).tolist():
        thermostat.observe(scale * rise, scale * rise <= luck * thermostat.temperature, 0.1)
    # An exponential rise with mean 1 is accepted with probability T / (1 + T).
    assert thermostat.temperature / scale == pytest.approx(1 / 9, rel=0.3)
