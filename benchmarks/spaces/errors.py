"""The errors of the default and of a peer, on problems whose optima are not known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean

import numpy as np

import evotell as et
from benchmarks.pages import cached

SEEDS, FLOOR = range(5), 1e-4
LOSS = 1.2  # times the peer's error
_LONG = 3  # times the largest budget


@dataclass(frozen=True)
class Contest:
    problem: Callable
    """Gives the problem of a name, which has a `space` and an `f`."""
    peer: Callable
    budgets: tuple[int, ...]

    def errors(self, name):
        """The errors by solver (the default, then the peer), seed and budget."""
        problem = self.problem(name)
        ours = [[_least(problem, seed, budget) for budget in self.budgets] for seed in SEEDS]
        found = np.array([ours, [self.peers_least(name, seed) for seed in SEEDS]])
        best, typical = self.landmarks(name)
        best = min(best, found.min())
        return (found - best) / (typical - best)

    def peers_least(self, name, seed):
        def compute():
            values = self.peer(self.problem(name), seed, max(self.budgets))
            return [min(values[:budget]) for budget in self.budgets]

        return cached(f"spaces/{name}-{seed}-{'-'.join(map(str, self.budgets))}", compute)

    def landmarks(self, name):
        compute = partial(_landmarks, self.problem(name), _LONG * max(self.budgets))
        return cached(f"spaces/{name}", compute)


def _least(problem, seed, budget):
    return et.minimize(problem.f, problem.space, seed=seed, budget=budget).f


def _landmarks(problem, budget):
    """The least value of a long run, and the median value of random points."""
    domain = problem.space.domain
    rows = domain.points(np.random.default_rng(0).random((101, domain.draws)))
    typical = np.median([problem.f(x) for x in problem.space.decode(rows)])
    return _least(problem, len(SEEDS), budget), float(typical)


def summary(names, budgets, errors):
    """For each budget: both errors, their ratio by medians and by means, and the peer's wins."""
    medians, means = (over(errors, axis=2).clip(FLOOR).T for over in (np.median, np.mean))
    for budget, (ours, theirs), by_means in zip(budgets, medians, means, strict=True):
        figures = (*map(geometric_mean, (ours, theirs, ours / theirs, np.divide(*by_means))),)
        lost = ", ".join(np.array(names)[ours > LOSS * theirs])
        yield f"{budget:,}", *(f"{figure:.2g}" for figure in figures), lost
