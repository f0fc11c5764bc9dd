"""Print true errors, coverage, and the cost without noise: python -m benchmarks.noise"""

import argparse
from functools import partial
from statistics import geometric_mean

import ioh
import numpy as np

import evotell as et
from benchmarks.noise.solvers import noisy, optimize, plain, pycma
from evotell.controllers.noisy import Noisy

FUNCTIONS = {
    1: "sphere",
    6: "attractive sector",
    8: "Rosenbrock",
    10: "rotated ellipsoid",
    14: "different powers",
    15: "Rastrigin",
}
SOLVERS = {
    "Noisy(CMAES)": noisy,
    "pycma's handler": pycma,
    "with 4 times the population": partial(pycma, size_factor=4),
    "IPOP(CMAES), no handling": plain,
}
NOISES = {
    "N(0, 1)": lambda rng, values: values + rng.normal(size=len(values)),
    "Student's t, 3 degrees": lambda rng, values: values + rng.standard_t(3, len(values)),
    "exponential, less 1": lambda rng, values: values + rng.exponential(size=len(values)) - 1,
    "30% of the value": lambda rng, values: values * rng.normal(1, 0.3, len(values)),
}


def bbob(function, dim, seed):
    """The height of each row of a matrix above the optimum."""
    problem = ioh.get_problem(function, instance=101 + seed, dimension=dim)
    return lambda x: np.array(problem(x.tolist())) - problem.optimum.y


def spoil(truth, seed, noise="N(0, 1)"):
    rng = np.random.default_rng([seed, 1])
    return lambda x: NOISES[noise](rng, truth(x))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def true_error(solver, function, dim, budget, seed):
    truth = bbob(function, dim, seed)
    return truth(solver(spoil(truth, seed), dim, budget, seed)[None])[0]


def errors(runs):
    print_head("Function", *SOLVERS)
    for function, name in FUNCTIONS.items():
        means = (
            geometric_mean(true_error(solver, function, 10, 20_000, seed) for seed in range(runs))
            for solver in SOLVERS.values()
        )
        print_row(name, *(f"{mean:.3g}" for mean in means))
    print_head("Variables, budget", *SOLVERS)
    for dim, budget in ((2, 1000), (2, 10_000), (10, 1000), (40, 20_000)):
        means = (
            geometric_mean(true_error(solver, 1, dim, budget, seed) for seed in range(runs))
            for solver in SOLVERS.values()
        )
        print_row(f"{dim}, {budget:,}", *(f"{mean:.3g}" for mean in means))


def coverage(runs):
    print_head("Noise", "Within 1.96 standard errors", "Mean miss, in standard errors")
    for noise in NOISES:
        misses = []
        for seed in range(50 * runs):
            truth = bbob(1, 5, seed)
            result = optimize(spoil(truth, seed, noise), 5, 1000, seed, Noisy(inner=et.CMAES()))
            misses.append((result.f - truth(result.x[None])[0]) / result.standard_error)
        print_row(noise, f"{np.mean(np.abs(misses) < 1.96):.1%}", f"{np.mean(misses):+.2f}")


def stopping(runs):
    print_head("Sphere in 10 variables, no budget", "Strategy", "Evaluations", "True error")
    for inner in (et.CMAES(), et.Auto()):
        for noise, strategy in (
            ("", inner),
            ("", Noisy(inner=inner)),
            ("N(0, 1)", Noisy(inner=inner)),
        ):
            spent, misses = [], []
            for seed in range(runs):
                truth = bbob(1, 10, seed)
                result = optimize(spoil(truth, seed) if noise else truth, 10, None, seed, strategy)
                spent.append(result.evaluations)
                misses.append(truth(result.x[None])[0])
            print_row(
                noise or "none", strategy, f"{np.median(spent):,.0f}", f"{np.median(misses):.2g}"
            )


def main():
    tables = {table.__name__: table for table in (errors, coverage, stopping)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    parser.add_argument("--runs", type=int, default=8)
    settings = parser.parse_args()
    for name in [settings.only] if settings.only else tables:
        tables[name](settings.runs)


if __name__ == "__main__":
    main()
