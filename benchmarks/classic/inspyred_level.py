"""The thesis presets beside the inspyred models that they stand for, by a rank test.

python -m benchmarks.classic.inspyred_level
"""

import random
from dataclasses import dataclass

import numpy as np
from inspyred import ec
from scipy.stats import mannwhitneyu

import evotell as et


@dataclass(frozen=True)
class Problem:
    name: str
    space: et.Space
    f: object
    """Takes a matrix of points."""


def rastrigin(dim):
    def f(x):
        return (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)

    return Problem(f"Rastrigin, {dim}-D", et.Box(low=-5.12, high=5.12, dim=dim), f)


def rosenbrock(dim):
    def f(x):
        return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)

    return Problem(f"Rosenbrock, {dim}-D", et.Box(low=-2.048, high=2.048, dim=dim), f)


def random_cities(count):
    cities = np.random.default_rng(count).random((count, 2))
    distances = np.linalg.norm(cities[:, None] - cities, axis=2)
    following = np.roll(np.arange(count), -1)

    def f(tours):
        return distances[tours, tours[:, following]].sum(axis=1)

    return Problem(f"{count} random cities", et.Permutations(count), f)


def ours(strategy, problem, budget, seed):
    opt = et.Optimizer(problem.space, strategy, seed=seed, budget=budget)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, problem.f(batch.x))
    return opt.result().f


def theirs(model, problem, size, budget, seed):
    """The best value that inspyred's `GA` or `DEA` meets. On tours it needs tour operators."""
    algorithm, space, best = model(random.Random(seed)), problem.space, [np.inf]
    algorithm.terminator = ec.terminators.evaluation_termination
    tours = isinstance(space, et.Permutations)
    if tours:
        variators = ec.variators
        algorithm.variator = [variators.partially_matched_crossover, variators.inversion_mutation]

    def generate(random, args):
        if tours:
            return random.sample(range(space.dim), space.dim)
        return list(map(random.uniform, space.low.tolist(), space.high.tolist(), strict=False))

    def evaluate(candidates, args):
        values = problem.f(np.array(candidates)).tolist()
        best[0] = min(best[0], *values)
        return values

    bounder = None if tours else ec.Bounder(space.low.tolist(), space.high.tolist())
    algorithm.evolve(
        generate, evaluate, size, maximize=False, bounder=bounder, max_evaluations=budget
    )
    return best[0]


def compare(strategies, model, problem, budget, runs):
    """inspyred's median, and for each strategy its median and the two-sided p-value."""
    peer = [theirs(model, problem, strategies[0].size, budget, seed) for seed in range(runs)]
    ends = [[ours(s, problem, budget, seed) for seed in range(runs)] for s in strategies]
    return np.median(peer), [(np.median(end), mannwhitneyu(end, peer).pvalue) for end in ends]


def main(size=40, budget=3000, runs=30):
    print(
        "| Problem | Model | inspyred | Preset (p) | With `OnePoint` (p) |\n|---|---|---|---|---|"
    )
    for problem in (rastrigin(5), rastrigin(20), rosenbrock(20), random_cities(30)):
        for recipe, model in ((et.GA, ec.GA), (et.SteadyStateDE, ec.DEA)):
            strategies = [recipe.thesis(problem.space, size)]
            if isinstance(strategies[0].crossover, et.operators.OneGene):
                tails = {"crossover": et.operators.OnePoint()}
                strategies.append(strategies[0].model_copy(update=tails))
            peer, results = compare(strategies, model, problem, budget, runs)
            cells = [f"{median:.3g} ({p:.2g})" for median, p in results] + [""]
            print(f"| {problem.name} | `{recipe.kind}` | {peer:.3g} | {cells[0]} | {cells[1]} |")


if __name__ == "__main__":
    main()
