import math
from collections import Counter

import numpy as np
import pytest

import evotell as et
from evotell.controllers.noisy import Noisy
from evotell.controllers.noisy.means import Means, deviation
from evotell.core.ordering import FAILED, Population, Scores
from evotell.spaces.trees import Trees
from evotell.strategies.gp import GP
from evotell.testing import check_strategy

CMA = Noisy(inner=et.CMAES())
PLANE = et.Box(low=-5, high=5, dim=2)
TEN = et.Box(low=-5, high=5, dim=10)
TREES = Trees([np.add, np.multiply], variables=["x"], max_size=15)


def sphere(x):
    return ((x - 1.3) ** 2).sum(axis=-1)


def with_noise(f, seed=0, scale=1.0):
    rng = np.random.default_rng(seed)
    return lambda x: f(x) + scale * rng.normal(size=len(x))


def run(f, space, strategy=CMA, *, seed=0, violation=None, workers=None, **settings):
    opt = et.Optimizer(space, strategy, seed=seed, **settings)
    while not opt.done:
        batch = opt.ask(workers)
        opt.tell(batch, f(batch.x), violation=violation and violation(batch.x))
    return opt.result()


@pytest.mark.parametrize(
    ("strategy", "space"),
    [
        (CMA, PLANE),
        (Noisy(inner=et.Auto()), PLANE),
        (Noisy(inner=et.GEA()), et.Bits(1)),
        (Noisy(inner=et.GA()), et.Permutations(6)),
        (Noisy(inner=GP(size=10)), TREES),
        (Noisy(inner=et.Coupled(inner=et.GEA(), replicas=3)), et.Bits(8)),
        (et.Coupled(inner=CMA, replicas=2), PLANE),
        (et.IPOP(inner=CMA), PLANE),
        (et.ParameterLess(inner=Noisy(inner=et.GA(size=4))), et.Bits(8)),
    ],
    ids=str,
)
def test_contracts(strategy, space):
    check_strategy(strategy, space)


@pytest.mark.parametrize("inner", [et.CMAES(), et.Auto()], ids=str)
def test_it_ends_by_itself_on_a_noisy_sphere(inner):
    result = run(with_noise(sphere), TEN, Noisy(inner=inner))
    assert result.reason is et.Reason.STAGNATED
    assert result.evaluations < 100_000
    assert sphere(result.x) < 0.1
    assert abs(result.f - sphere(result.x)) < 4 * result.standard_error < 0.2


def test_the_estimate_is_unbiased_and_its_error_covers_the_truth():
    results = [run(with_noise(sphere, seed), PLANE, seed=seed, budget=500) for seed in range(300)]
    misses = np.array([(r.f - sphere(r.x)) / r.standard_error for r in results])
    assert abs(misses.mean()) < 3 / math.sqrt(len(misses))
    assert 0.91 < (abs(misses) < 1.96).mean() < 0.98
    assert 0.6 < (abs(misses) < 1).mean() < 0.76


def test_it_has_an_honest_estimate_in_the_middle_of_a_run():
    opt, f, misses = et.Optimizer(PLANE, CMA, seed=0, budget=10**6), with_noise(sphere), set()
    while opt.evaluations < 10_000:
        batch = opt.ask()
        opt.tell(batch, f(batch.x))
        if (result := opt.result()).standard_error is not None:
            misses.add((result.f - sphere(result.x)) / result.standard_error)
    assert len(misses) > 5
    assert max(map(abs, misses)) < 4


def test_repeats_grow_as_noise_starts_to_hide_differences():
    f, repeats = with_noise(sphere, scale=0.01), []

    def watched(x):
        repeats.append(len(x) / len(np.unique(x, axis=0)))
        return f(x)

    run(watched, TEN, budget=20_000)
    assert np.median(repeats[:20]) < 1.5
    assert np.median(repeats[-15:]) > 10


@pytest.mark.parametrize("workers", [None, 7, 500])
@pytest.mark.parametrize("budget", [1, 2, 5, 30, 105, 1001, 5000])
def test_the_budget_is_exact_and_a_share_is_kept_for_the_estimate(budget, workers):
    result = run(with_noise(sphere), TEN, budget=budget, workers=workers)
    assert (result.evaluations, result.reason) == (budget, et.Reason.BUDGET)
    if budget >= 30:
        assert result.standard_error < 2 / math.sqrt(max(budget / 25, 5))


def test_a_run_with_noise_resumes_bit_for_bit(tmp_path):
    def finish(reload):
        opt, f = et.Optimizer(PLANE, CMA, seed=0, budget=800), with_noise(sphere)
        while not opt.done:
            opt.ask(40)
            if reload:
                opt.save(tmp_path / "run")
                opt = et.Optimizer.load(tmp_path / "run", PLANE)
            batch = opt.pending()[::-2]
            opt.tell(batch, f(batch.x))
        result = opt.result()
        return result.x.tolist(), result.f, result.standard_error

    assert finish(reload=True) == finish(reload=False)


def test_an_objective_without_noise_costs_little_more_and_is_exact():
    plain, wrapped = (run(sphere, TEN, strategy) for strategy in (et.CMAES(), CMA))
    assert wrapped.evaluations < 1.15 * plain.evaluations
    assert (wrapped.f, wrapped.standard_error) == (sphere(wrapped.x), 0)
    assert wrapped.f < 1e-9
    assert wrapped.reason is et.Reason.CONVERGED


def test_without_noise_a_search_with_no_stop_rule_still_ends():
    result = run(lambda x: x.sum(axis=1), et.Bits(20), Noisy(inner=et.GEA()))
    assert (result.f, result.reason) == (0, et.Reason.STAGNATED)


def test_without_noise_a_known_point_can_be_the_best():
    assert run(sphere, TEN, budget=200, known=[(np.full(10, 1.3), 0.0)]).f < 1e-20


def test_a_lucky_known_value_is_not_believed():
    result = run(with_noise(sphere), PLANE, budget=2000, known=[(np.zeros(2), -50.0)])
    assert sphere(result.x) < 0.3
    assert abs(result.f) < 1


def test_noise_that_shows_only_near_the_optimum_is_noticed():
    rng = np.random.default_rng(0)
    result = run(lambda x: sphere(x) + (sphere(x) < 2) * rng.normal(size=len(x)), TEN, budget=8000)
    assert 0 < result.standard_error < 0.1
    assert abs(result.f - sphere(result.x)) < 4 * result.standard_error


def test_it_finds_the_best_odds_from_wins_and_losses():
    rng = np.random.default_rng(0)

    def odds(x):
        return 0.8 * np.exp(-sphere(x) / 10)

    result = run(lambda x: 1.0 * (rng.random(len(x)) < odds(x)), PLANE, budget=8000, maximize=True)
    assert odds(result.x) > 0.77
    assert abs(result.f - odds(result.x)) < 4 * result.standard_error


@pytest.mark.parametrize("inner", [et.GA(), et.SteadyStateDE()], ids=str)
def test_a_search_that_keeps_its_best_is_not_stuck_behind_a_lucky_point(inner):
    f, bits = with_noise(lambda x: x.sum(axis=1), scale=3), et.Bits(40)
    assert run(f, bits, Noisy(inner=inner), budget=12_000).x.sum() <= 1


def test_a_lucky_sample_does_not_meet_the_target():
    assert run(with_noise(sphere), PLANE, budget=3000, target=-0.5).reason is et.Reason.BUDGET
    met = run(with_noise(sphere), PLANE, budget=3000, target=1)
    assert met.reason is et.Reason.TARGET
    assert sphere(met.x) < 1


def test_it_claims_no_agreement():
    result = run(with_noise(sphere, scale=1e-12), PLANE, Noisy(inner=et.Auto()))
    assert result.reason is not et.Reason.AGREED
    assert result.evidence is None


def test_failures_are_left_out_of_the_means():
    rng, f = np.random.default_rng(1), with_noise(sphere)

    def unreliable(x):
        return np.where((rng.random(len(x)) < 0.3) | (x[:, 0] < 0), np.nan, f(x))

    result = run(unreliable, PLANE, budget=5000)
    assert result.failures > 1400
    assert sphere(result.x) < 0.3
    assert abs(result.f - sphere(result.x)) < 4 * result.standard_error


def test_the_result_is_feasible_even_where_the_centre_is_not():
    result = run(with_noise(sphere), PLANE, budget=5000, violation=lambda x: 1 - sphere(x))
    assert result.violation == 0
    assert 1 <= sphere(result.x) < 1.5


def test_a_constraint_that_nothing_meets_ends_as_infeasible():
    result = run(with_noise(sphere), PLANE, violation=lambda x: 1 + sphere(x))
    assert result.reason is et.Reason.INFEASIBLE
    assert result.violation == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "strategy",
    [et.Coupled(inner=Noisy(inner=et.GEA())), Noisy(inner=et.Coupled(inner=et.GEA()))],
    ids=str,
)
def test_the_memory_of_coupled_does_not_swallow_repeats(strategy):
    f, asked = with_noise(lambda x: x.sum(axis=1)), Counter()

    def watched(x):
        asked.update(map(bytes, x))
        return f(x)

    result = run(watched, et.Bits(4), strategy, budget=1500)
    assert asked[bytes(result.x)] >= 16
    assert result.standard_error > 0


def test_max_repeats_ends_a_run_that_has_budget_left():
    result = run(with_noise(sphere), PLANE, Noisy(inner=et.CMAES(), max_repeats=4), budget=10**5)
    assert result.reason is et.Reason.STAGNATED
    assert result.evaluations < 10_000


def test_shifting_or_scaling_the_values_changes_no_decision():
    def outcome(change):
        f = with_noise(sphere)
        result = run(lambda x: change(f(x)), PLANE)
        return result.evaluations, result.x.tolist()

    assert outcome(lambda v: v) == outcome(lambda v: v + 1e6) == outcome(lambda v: v * 1e-9)


def test_means_of_repeats():
    values = [1, 2, 6, 0.1, 0.1, 0.1, math.nan, 4, math.nan, math.inf, 1]
    violations = [0, 0, 3] + [0] * 8
    told = Population(np.zeros((11, 1)), Scores.of(np.array(values), np.array(violations, float)))
    means = Means.of(told, np.array([3, 3, 2, 1, 2]))
    scores = [means.scores.at(index) for index in range(5)]
    assert scores == [(1, 3), (0, 0.1), (0, 4), FAILED, (0, math.inf)]
    assert means.counts.tolist() == [3, 3, 1, 0, 2]
    assert deviation(means.counts, means.squares) == math.sqrt((4 + 1 + 9 + 0) / 4)


def shaken(x, seed):
    """Most of its noise is the same for all points."""
    common, own = np.random.default_rng(seed).normal(size=2)
    return x @ x + common + 0.03 * own * (1 + x.sum())


def test_common_seeds_cancel_the_luck_that_points_share():
    def typical_error(**settings):
        space, strategy = et.Box(low=-3, high=7, dim=4), et.Noisy(inner=et.CMAES(), **settings)
        call = {"budget": 2500, "seeded": True}
        results = [et.minimize(shaken, space, strategy, seed=seed, **call) for seed in range(3)]
        assert all(abs(r.f - r.x @ r.x) < 4 * r.standard_error for r in results)
        return np.median([r.x @ r.x for r in results])

    assert typical_error(common_seeds=True) < typical_error() / 10


def test_a_generation_shares_its_seeds_however_it_is_handed_out(tmp_path):
    space = et.Box(low=-3, high=7, dim=4)
    strategy = et.IPOP(inner=et.Noisy(inner=et.CMAES(size=6), common_seeds=True))
    opt = et.Optimizer(space, strategy, seed=1)
    first = [*opt.ask(2), *opt.ask(4)[1:]]
    opt.cancel(first.pop())
    opt.ask(1)
    opt.save(tmp_path / "run")
    pending = et.Optimizer.load(tmp_path / "run", space).pending()
    assert len(pending) == 6
    assert len({candidate.seed for candidate in [*first, *pending]}) == 1
    check_strategy(strategy, space)


def test_noise_in_proportion_to_the_value_hardly_slows_the_default():
    def f(x, seed):
        return x @ x * np.exp(0.1 * np.random.default_rng(seed).normal())

    space, strategy = et.Box(low=-3, high=7, dim=5), et.Noisy(inner=et.Auto())
    for seed in (0, 4, 6):
        x = et.minimize(f, space, strategy, seed=seed, budget=5000, seeded=True).x
        assert x @ x < 1e-6


@pytest.mark.parametrize("strategy", [CMA, et.Remember(inner=CMA), Noisy(inner=et.Auto())])
@pytest.mark.parametrize(("moment", "budget"), [(600, 3000), (333, 3000), (590, 3000), (333, 450)])
def test_a_new_budget_is_spent_and_ends_with_a_full_estimate(strategy, moment, budget):
    f = with_noise(sphere)
    opt = et.Optimizer(PLANE, strategy, seed=1, budget=600)

    def go(until):
        while not opt.done and opt.evaluations < until:
            batch = opt.ask(min(7, until - opt.evaluations))
            opt.tell(batch, f(batch.x))

    go(moment)
    opt.set_limits(budget=budget, target=None)
    go(budget)
    result = opt.result()
    assert (result.reason, result.evaluations) == ("budget", budget)
    assert result.standard_error < (0.13 if budget > 600 else 0.3)
    assert abs(result.f - sphere(result.x)) < 4 * result.standard_error


def test_a_rise_that_cannot_pay_for_a_new_estimate_leaves_the_last():
    f, opt = with_noise(sphere), et.Optimizer(PLANE, CMA, seed=1, budget=600)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, f(batch.x))
    before = opt.result()
    opt.set_limits(budget=603, target=None)
    assert opt.done
    assert (opt.result().f, opt.result().standard_error) == (before.f, before.standard_error)
