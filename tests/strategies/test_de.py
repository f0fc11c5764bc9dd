import itertools
from typing import get_args

import numpy as np
import pytest

import evotell as et
from evotell.strategies.de import DE, Variant


def first_trials(strategy, dim):
    """Members near the middle, the best first, and the trials that they make."""
    members = np.random.default_rng(1).uniform(-1, 1, (strategy.size, dim))
    space = et.Box(low=-100, high=100, dim=dim)
    known = [(x, place) for place, x in enumerate(members)]
    trials = et.Optimizer(space, strategy, seed=1, known=known).ask().x
    return members, trials


FORMULAS = {
    "rand/1": lambda x, best, r: r[0] + 0.7 * (r[1] - r[2]),
    "rand/2": lambda x, best, r: r[0] + 0.7 * (r[1] - r[2] + r[3] - r[4]),
    "best/1": lambda x, best, r: best[0] + 0.7 * (r[0] - r[1]),
    "best/2": lambda x, best, r: best[0] + 0.7 * (r[0] - r[1] + r[2] - r[3]),
    "current-to-best/1": lambda x, best, r: x + 0.7 * (best[0] - x + r[0] - r[1]),
    "current-to-pbest/1": lambda x, best, r: x + 0.7 * (best[:2] - x + r[0] - r[1]),
}


@pytest.mark.parametrize("variant", get_args(Variant.__value__))
def test_a_mutant_follows_the_formula_with_different_other_members(variant):
    members, trials = first_trials(DE(size=6, variant=variant, weight=0.7, crossover_rate=1), 3)
    for own, trial in enumerate(trials):
        donors = itertools.permutations(np.delete(members, own, axis=0))
        mutants = np.vstack([FORMULAS[variant](members[own], members, r) for r in donors])
        assert np.isclose(mutants, trial).all(axis=1).any()


@pytest.mark.parametrize(
    ("crossover", "rate", "genes"),
    [("bin", 0, 1), ("bin", 0.6, 1 + 0.6 * 9), ("exp", 0, 1), ("exp", 0.6, (1 - 0.6**10) / 0.4)],
)
def test_a_trial_takes_the_expected_number_of_genes_from_its_mutant(crossover, rate, genes):
    members, trials = first_trials(DE(size=3000, crossover=crossover, crossover_rate=rate), 10)
    taken = abs(trials - members) > 1e-12
    assert taken.any(axis=1).all()
    assert taken.mean(axis=0) == pytest.approx([genes / 10] * 10, abs=0.03)
    unbroken = (taken != np.roll(taken, 1, axis=1)).sum(axis=1) <= 2
    assert unbroken.all() == (crossover == "exp" or rate == 0)


def rastrigin(x):
    return float((x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum())


def rosenbrock(x):
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


@pytest.mark.parametrize(("f", "wrong_rate"), [(rastrigin, 0.95), (rosenbrock, 0.1)])
def test_it_learns_the_crossover_rate_that_a_problem_needs(f, wrong_rate):
    def successes(strategy):
        space, limits = et.Box(low=-3, high=6, dim=8), {"budget": 30_000, "target": 1e-6}
        runs = (et.minimize(f, space, strategy, seed=seed, **limits) for seed in range(5))
        return sum(run.reason == "target" for run in runs)

    assert successes(DE()) >= 3  # now and then a run ends in Rosenbrock's second basin
    assert successes(DE(crossover_rate=wrong_rate)) <= 1


def test_the_classic_preset_solves_rosenbrock_in_two_variables():
    space = et.Box(low=-2.048, high=2.048, dim=2)
    ends = [et.minimize(rosenbrock, space, DE.classic(size=40), seed=seed).f for seed in range(5)]
    assert np.median(ends) < 1e-12  # with F = 0.5, an occasional run stalls in the valley
