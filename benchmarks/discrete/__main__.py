"""Everyday problems, traps and tours: python -m benchmarks.discrete --tsplib FOLDER"""

import argparse
import time
from functools import partial
from pathlib import Path
from statistics import mean, median

from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.sampling.rnd import PermutationRandomSampling
from pymoo.optimize import minimize

import evotell as et
from benchmarks.discrete.everyday import compare
from benchmarks.discrete.problems import HELD_OUT, TUNED
from benchmarks.pages import command, table
from evotell.problems import HIFF, DeceptiveTrap, read_tsplib
from evotell.studies.thesis.grid import OPTIMA

FIRST_SEED = 1000  # the defaults were chosen on seeds below this
# Goldman and Punch's medians of 100 runs, from their published data.
AUTHORS = {
    (DeceptiveTrap, 49): 15_042,
    (DeceptiveTrap, 105): 45_490,
    (HIFF, 128): 11_698,
    (HIFF, 256): 34_082,
}
ON_BITS = {"`P3.paper()`": et.P3.paper(), "`P3()`": et.P3(), "`Auto()`": et.Auto()}
ON_TOURS = {
    "`Auto()`": et.Auto(),
    "`GA()`": et.GA(),
    "pymoo": None,
}


def solve_bits(case):
    """Evaluations to the optimum, infinite if it is missed, and the library's own seconds."""
    kind, n, strategy, seed = case
    problem, seconds = kind(n, instance=seed), 0.0
    opt = et.Optimizer(
        problem.space, strategy, seed=seed, budget=10**6, target=problem.optimum, maximize=True
    )
    started = time.process_time()
    while not opt.done:
        batch = opt.ask()
        before = time.process_time()
        values = problem(batch.x)
        seconds -= time.process_time() - before
        opt.tell(batch, values)
    solved = opt.result().reason == "target"
    return opt.evaluations if solved else float("inf"), seconds + time.process_time() - started


def bits(arguments):
    rows, seeds = [], range(FIRST_SEED, FIRST_SEED + 3 * arguments.runs)
    for (kind, n), theirs in AUTHORS.items():
        row = [f"{kind.__name__}, {n} bits", f"{theirs:,}"]
        for strategy in ON_BITS.values():
            cases = [(kind, n, strategy, seed) for seed in seeds]
            evaluations, seconds = map(median, zip(*arguments.map(solve_bits, cases), strict=True))
            row.append(f"{evaluations:,.0f} ({evaluations / theirs:.2f}), {seconds:.1f} s")
        rows.append(row)
    return table(["Problem", "The authors'", *ON_BITS], rows)


def pymoo(problem, budget, seed):
    class Tours(Problem):
        def _evaluate(self, x, out):
            out["F"] = problem(x)

    operators = PermutationRandomSampling(), OrderCrossover(), InversionMutation()
    algorithm = GA(20, **dict(zip(("sampling", "crossover", "mutation"), operators, strict=True)))
    return minimize(Tours(problem.space.dim), algorithm, ("n_eval", budget), seed=seed).F.item()


def gap(case):
    path, strategy, seed = case
    problem = read_tsplib(path)
    budget = 2000 * problem.space.dim
    if strategy is None:
        length = pymoo(problem, budget, seed)
    else:
        length = et.minimize(
            problem, problem.space, strategy, seed=seed, budget=budget, vectorized=True
        ).f
    return length / OPTIMA[path.stem] - 1


def tours(arguments):
    rows = []
    for name, strategy in ON_TOURS.items():
        seeds = range(FIRST_SEED, FIRST_SEED + (arguments.runs if strategy else 2))
        paths = [arguments.tsplib / f"{file}.tsp" for file in OPTIMA]
        gaps = [mean(arguments.map(gap, [(p, strategy, seed) for seed in seeds])) for p in paths]
        rows.append([name, *(f"{share:.1%}" for share in gaps), f"**{mean(gaps):.2%}**"])
    return table(["", *OPTIMA, "Mean"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--tsplib", type=Path, default=Path(), help="holds the five .tsp files")
    parser.add_argument("--runs", type=int, default=7, help="a file; three times that on bits")
    everyday = {"everyday": partial(compare, TUNED), "held-out": partial(compare, HELD_OUT)}
    command(__doc__, "results/discrete.md", everyday | {"bits": bits, "tours": tours}, parser)
