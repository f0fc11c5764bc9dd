"""The default strategy, and what its claim of agreement is worth."""

import ioh
import numpy as np
import pytest

import evotell as et
from evotell.problems import TSP, DeceptiveTrap
from tests.catalogue import SPACES, work

BOX = et.Box(low=-3, high=7, dim=3)


@pytest.mark.parametrize("function", [1, 3, 6, 8, 10, 13, 17, 21])
def test_it_finds_the_optimum_and_stops_by_itself(function):
    f = ioh.get_problem(function, instance=7, dimension=3)
    result = et.minimize(f, et.Box(low=-5, high=5, dim=3), seed=1)
    assert result.reason == "agreed"
    assert result.f - f.optimum.y < 1e-6
    assert result.evidence.runs >= result.evidence.agreeing >= 4


def test_the_evidence_lists_the_other_optima():
    def wells(x):
        return min(((x - 5) ** 2).sum() + 1, ((x + 1) ** 2).sum())

    evidence = et.minimize(wells, BOX, seed=1).evidence
    best, other = evidence.optima[:2]
    assert (best.x, best.runs) == (pytest.approx([-1] * 3, abs=1e-4), evidence.agreeing)
    assert (other.x, other.f) == (pytest.approx([5] * 3, abs=0.1), pytest.approx(1, abs=0.01))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("size", [1, 1e-4])
@pytest.mark.parametrize("steepness", [1, 1e12])
def test_noise_is_never_taken_for_agreement(seed, size, steepness):
    rng = np.random.default_rng(seed)
    f = lambda x: steepness * (x @ x) + size * rng.normal()  # noqa: E731
    result = et.minimize(f, BOX, seed=seed, budget=10_000)
    # Noise below the precision of the claim, a billionth of the fall, does not make it false.
    assert result.reason != "agreed" or size < 1e-9 * steepness


@pytest.mark.parametrize("space", [et.Bits(12), et.Lattice(low=0, high=9, dim=3)], ids=str)
def test_a_remembered_lucky_value_is_not_taken_for_agreement(space):
    rng = np.random.default_rng(0)
    assert et.minimize(lambda x: x.sum() + rng.normal(), space, seed=1).reason != "agreed"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "floor", [lambda r: 1.0, lambda r: 1.0 + r // 20, lambda r: 1e9 if r > 30 else 1.0]
)
def test_a_plateau_around_a_hidden_hole_is_not_agreement(seed, floor):
    def f(x):
        return 0.0 if np.abs(x - 6.1).max() < 1e-3 else floor(x @ x)

    assert et.minimize(f, BOX, seed=seed, budget=10_000).reason in ("flat", "budget")


@pytest.mark.parametrize("seed", range(3))
def test_a_huge_penalty_does_not_blur_the_difference_between_optima(seed):
    def f(x):
        return 1e15 if x[2] > 2 else min(((x - 1) ** 2).sum() + 1e-3, ((x + 1) ** 2).sum())

    result = et.minimize(f, BOX, seed=seed)
    assert result.reason == "agreed"
    assert result.f < 1e-8


def test_a_perfect_fit_is_agreed_on_though_its_values_differ_by_orders_of_magnitude():
    times = np.linspace(0, 1, 20)
    measured = 2 * np.exp(-3 * times) + 1
    result = et.minimize(
        lambda p: ((p[0] * np.exp(-p[1] * times) + p[2] - measured) ** 2).sum(), BOX, seed=1
    )
    assert (result.reason, result.evaluations < 10_000) == ("agreed", True)
    assert result.x == pytest.approx([2, 3, 1])


def test_without_agreement_or_a_budget_it_ends_after_the_stated_effort():
    rng = np.random.default_rng(0)
    result = et.minimize(
        lambda x: rng.random(len(x)), SPACES["one variable"], seed=1, vectorized=True
    )
    assert result.reason == "undecided"
    assert 25_000 <= result.evaluations < 27_000


def test_without_self_stop_it_spends_the_budget():
    result = et.minimize(lambda x: x @ x, BOX, et.Auto(self_stop=False), seed=1, budget=5000)
    assert (result.reason, result.evaluations) == ("budget", 5000)


@pytest.mark.parametrize(
    "space", [et.Bits(4), et.Permutations(4), et.Lattice(low=0, high=4, dim=2)], ids=str
)
def test_in_a_tiny_space_only_the_best_point_is_ever_evaluated_again(space):
    seen, weights = [], np.sqrt(np.arange(2, 2 + space.dim))
    f = lambda x: seen.append(tuple(x)) or np.sin(9 * x @ weights)  # noqa: E731
    best = tuple(et.minimize(f, space, seed=1).x)
    others = [point for point in seen if point != best]
    assert len(others) == len(set(others))


def test_it_solves_a_trap_and_a_tour():
    trap = DeceptiveTrap(21)
    assert et.maximize(trap, trap.space, seed=1, target=trap.optimum).f == trap.optimum
    tour = TSP(10 * np.argwhere(np.ones((3, 4))))
    result = et.minimize(tour, tour.space, seed=1)
    assert (result.f, result.reason) == (120, "agreed")


@pytest.mark.parametrize("name", SPACES)
def test_its_plan_prints_as_code_and_runs_as_it_does(name):
    space = SPACES[name]
    plan = eval(repr(et.Auto().plan(space)), dict(vars(et)))
    default, copied = (et.Optimizer(space, s, seed=1, budget=200) for s in (None, plan))
    assert work(default, space, range(20)) == work(copied, space, range(20))


def test_any_number_of_workers_is_kept_busy():
    assert len(et.Optimizer(BOX, seed=1).ask(300)) == 300
