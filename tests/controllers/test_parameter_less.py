from collections import Counter

import numpy as np
import pytest
from scipy.stats import rankdata

import evotell as et
from evotell.controllers.parameter_less import _is_fitter
from evotell.core.ordering import Scores
from evotell.problems import Rastrigin
from evotell.testing import check_strategy

BOX = et.Box(low=0, high=1, dim=3)


def generational(size):
    """A strategy whose population is just its last batch, so that tests can dictate it."""
    return et.GA.thesis(BOX, size)


def race(strategy, values_of, batches):
    """The size of each batch, and the result, when values follow from size and generation."""
    optimizer = et.Optimizer(BOX, strategy, seed=1, budget=10**6)
    sizes = []
    for _ in range(batches):
        batch = optimizer.ask()
        sizes.append(size := len(batch))
        optimizer.tell(batch, np.resize(values_of(size, sizes.count(size)), size))
    return sizes, optimizer.result()


def outcomes(result):
    return {run.size: run.outcome for run in result.runs}


def test_a_base_4_counter_gives_each_twice_the_evaluations_of_the_next():
    sizes, _ = race(et.ParameterLess.thesis(generational(4)), lambda size, _: size, 255)
    assert sizes[:16] == [4, 4, 4, 8] * 3 + [4, 4, 4, 16]
    assert Counter(sizes) == {4: 192, 8: 48, 16: 12, 32: 3}


@pytest.mark.parametrize("compare", ["means", "ranks"])
def test_an_overtaken_population_is_dropped_and_the_counter_reset(compare):
    strategy = et.ParameterLess(inner=generational(4), compare=compare)
    sizes, result = race(strategy, lambda size, age: 0 if size == 8 and age > 1 else size, 12)
    assert sizes == [4, 4, 4, 8, 4, 4, 4, 8, 8, 8, 8, 16]
    assert outcomes(result) == {4: "overtaken", 8: "unfinished", 16: "unfinished"}


@pytest.mark.parametrize("compare", ["means", "ranks"])
def test_a_population_that_falls_behind_by_itself_is_dropped_at_once(compare):
    strategy = et.ParameterLess(inner=generational(4), compare=compare)
    sizes, _ = race(strategy, lambda size, age: 9 if age == 4 else size, 6)
    assert sizes == [4, 4, 4, 8, 4, 8]


def test_the_leader_outlives_a_larger_population_that_loses():
    strategy = et.ParameterLess.thesis(generational(4))
    _, result = race(strategy, lambda size, _: {4: 0, 8: 2, 16: 1}[size], 16)
    assert outcomes(result) == {4: "unfinished", 8: "overtaken", 16: "unfinished"}


@pytest.mark.parametrize(
    ("compare", "outlier", "outcome"),
    [
        ("means", 100, "unfinished"),
        ("means", 1e308, "unfinished"),
        ("ranks", 100, "overtaken"),
        ("means", np.nan, "overtaken"),
    ],
)
def test_an_outlier_sways_means_but_not_ranks_and_failures_are_ranked(compare, outlier, outcome):
    strategy = et.ParameterLess(inner=generational(4), compare=compare)
    _, result = race(strategy, lambda size, _: 2 if size == 4 else [1, 1, 1, outlier], 4)
    assert outcomes(result)[4] == outcome


def test_counting_pairings_is_comparing_pooled_mean_ranks():
    rng = np.random.default_rng(0)
    for _ in range(200):
        larger, smaller = (np.sort(rng.integers(0, 4, n)).astype(float) for n in (8, 4))
        ranks = rankdata(np.append(larger, smaller))
        expected = ranks[:8].mean() < ranks[8:].mean()
        assert _is_fitter(Scores.of(larger), Scores.of(smaller), by_ranks=True) == expected


def test_a_steady_state_generation_is_as_many_evaluations_as_members():
    strategy = et.ParameterLess.thesis(et.SteadyStateDE.thesis(BOX, 10))
    optimizer = et.Optimizer(BOX, strategy, seed=1, budget=200, history=True)
    while not optimizer.done:
        batch = optimizer.ask()
        optimizer.tell(batch, [1.0] * len(batch))
    assert optimizer.result().history["size"][:100].tolist() == ([10] * 30 + [20] * 20) * 2


def test_by_default_any_monotone_scaling_gives_the_same_race():
    problem, strategy = Rastrigin(3), et.ParameterLess(inner=et.GA(size=4))
    plain, scaled = (
        et.minimize(f, problem.space, strategy, seed=2, budget=2000)
        for f in (problem, lambda x: 1e-9 * problem(x) ** 3)
    )
    assert "overtaken" in outcomes(plain).values()
    assert outcomes(plain) == outcomes(scaled)
    assert plain.x.tolist() == scaled.x.tolist()


def test_searches_that_stop_are_dropped_and_the_race_ends_after_its_populations():
    strategy = et.ParameterLess(inner=et.CMAES(size=6), populations=3)
    result = et.minimize(lambda x: ((x - 0.3) ** 2).sum(), BOX, strategy, seed=1)
    assert list(outcomes(result)) == [6, 12, 24]
    assert outcomes(result)[6] == outcomes(result)[24] == "converged"
    assert result.reason == "undecided"


@pytest.mark.parametrize("model", [et.GA, et.SteadyStateDE])
def test_the_preset_keeps_the_contracts(model):
    check_strategy(et.ParameterLess.thesis(model.thesis(BOX, 3)), BOX)
