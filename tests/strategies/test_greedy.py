import itertools
import math

import numpy as np
import pytest

import evotell as et
from evotell.authoring import Child, Population, Score, Setup, Stream
from evotell.controllers.plans.discrete import for_bits, for_orders
from evotell.problems import DeceptiveTrap
from evotell.strategies.greedy.search import Greedy
from evotell.testing import check_strategy

WEIGHT, WORTH = np.random.default_rng(0).integers(1, 100, (2, 40))
CAPACITY = 600


def best_load():
    """The knapsack's optimum, by dynamic programming."""
    best = np.zeros(CAPACITY + 1)
    for weight, worth in zip(WEIGHT, WORTH, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + worth)
    return best[-1]


def trace(f, space, budget):
    seen = []
    et.minimize(lambda x: seen.append(x.tobytes()) or f(x), space, Greedy(), seed=1, budget=budget)
    return seen


@pytest.mark.parametrize(
    "space", [kind(n) for kind in (et.Bits, et.Permutations) for n in (1, 2, 12)], ids=repr
)
def test_contracts(space):
    check_strategy(Greedy(), space)


@pytest.mark.parametrize("runs", [4, None])
def test_the_plans_meet_the_contracts(runs):
    bits, orders = et.Bits(12), et.Permutations(7)
    check_strategy(for_bits(bits.domain, runs), bits)
    check_strategy(for_orders(orders.domain, runs), orders)


def test_the_plan_for_bits_solves_a_trap_that_it_alone_does_not():
    trap = DeceptiveTrap(28)
    reasons = [
        et.maximize(trap, trap.space, strategy, seed=1, target=trap.optimum).reason
        for strategy in (Greedy(), for_bits(trap.space.domain, 4))
    ]
    assert reasons == ["stagnated", "target"]


def test_a_sum_takes_one_trial_a_bit():
    result = et.maximize(lambda x: WORTH @ x, et.Bits(40), Greedy(), seed=1, target=WORTH.sum())
    assert result.reason == "target"
    assert result.evaluations <= 41


@pytest.mark.parametrize("workers", [1, 4])
def test_it_walks_out_of_local_optima_and_keeps_workers_busy(workers):
    couplings = np.random.default_rng(1).normal(size=(14, 14))

    def energy(x):
        return ((2 * x - 1) @ couplings * (2 * x - 1)).sum(axis=1)

    least = energy(np.array([*itertools.product((0, 1), repeat=14)])).min()
    for seed in range(5):
        opt = et.Optimizer(et.Bits(14), Greedy(size=30), seed=seed, target=least + 1e-9)
        rounds = 0
        while not opt.done:
            batch = opt.ask(workers)
            opt.tell(batch, energy(batch.x))
            rounds += 1
        assert opt.result().reason == "target"
        assert opt.evaluations >= 0.75 * workers * rounds


@pytest.mark.parametrize(
    ("told", "share"), [("both", 0.995), ("violation", 0.97), ("penalty", 0.85)]
)
def test_it_follows_the_edge_of_a_knapsack(told, share):
    def load(x):
        worth, excess = WORTH @ x, WEIGHT @ x - CAPACITY
        if told == "penalty":
            return worth - 1e9 * max(excess, 0)
        return et.Constrained(-math.inf if told == "violation" and excess > 0 else worth, excess)

    result = et.maximize(load, et.Bits(40), Greedy(size=50), seed=1, budget=1000)
    assert result.f >= share * best_load()


@pytest.mark.parametrize("wall", [1e308, math.inf, math.nan])
def test_it_keeps_clear_of_points_with_no_usable_value(wall):
    def f(x):
        return wall if x[:3].all() else -WORTH @ x

    assert et.minimize(f, et.Bits(40), Greedy(), seed=1).f == WORTH[:3].min() - WORTH.sum()


def test_it_crosses_plateaus():
    def pairs(x):
        return -(x[::2] & x[1::2]).sum()

    assert et.minimize(pairs, et.Bits(20), Greedy(), seed=1).f == -10


@pytest.mark.parametrize("space", [et.Bits(40), et.Permutations(40)], ids=repr)
def test_it_repeats_no_point_and_ignores_shift_and_scale(space):
    def f(x):
        return float(WORTH[1:] @ abs(np.diff(x)) - WEIGHT @ x)

    plain = trace(f, space, 300)
    assert len(set(plain)) == len(plain) == 300
    assert trace(lambda x: f(x) + 1e6, space, 300) == plain
    assert trace(lambda x: f(x) * 2**-30, space, 300) == plain


def test_it_finds_smiths_schedule_and_stops():
    times, weights = np.random.default_rng(0).uniform(1, 9, (2, 15))
    result = et.minimize(
        lambda x: weights[x] @ times[x].cumsum(), et.Permutations(15), Greedy(), seed=1
    )
    assert (result.reason, result.x.tolist()) == ("converged", np.argsort(times / weights).tolist())


def test_it_starts_from_the_best_known_point_and_moves_to_a_better_one():
    domain, stream = et.Bits(30).domain, Stream.from_seed(1)
    known, better = domain.sample(2, stream)
    run = Child.start(Greedy(), domain, Setup(8, Population.single(known, Score(0, 2))), stream)
    assert (run.ask(stream).rows != known).sum() == 1
    run.learn(Population.single(better, Score(0, 1)))
    assert (run.ask(stream).rows != better).sum() == 1
