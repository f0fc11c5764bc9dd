"""Gaps to the best known fronts, and time per evaluation: python -m benchmarks.fronts"""

import re
import time
from functools import partial
from itertools import product

import numpy as np

from benchmarks.fronts.problems import HELD_OUT, MAIN, OTHER_SPACES
from benchmarks.fronts.runs import MARKS, Run
from benchmarks.fronts.solvers import DEFAULT, NSGA2, OURS, PEERS, PYMOO, SMALL, TPE
from benchmarks.pages import cached, command, table

SEEDS = range(3)
SOLVERS = OURS | PEERS
SUITES = {"Main": MAIN, "Held out": HELD_OUT}
HEADS = [f"{mark:,}" for mark in MARKS]
TIMED = {
    NSGA2: (5_000, 100_000),
    PYMOO: (5_000,),
    DEFAULT: (200, 5_000, 15_000),
    TPE: (200,),
}


def run_gaps(solver, name, seed):
    """At each mark that it reaches. TPE is too slow for any but the first."""

    def run():
        budget = MARKS[0 if solver == TPE else -1]
        return Run(name, budget).by(SOLVERS[solver], seed).gaps()

    key = re.sub(r"\W+", "-", f"{solver} {name} {seed}")
    found = run() if solver in OURS else cached(f"fronts/{key}", run)
    return found + [np.nan] * (len(MARKS) - len(found))


def medians(arguments, solver, names):
    """The median gap over the seeds, for each problem and mark."""
    found = arguments.map(partial(run_gaps, solver), *zip(*product(names, SEEDS), strict=True))
    return np.median(np.reshape(found, (len(names), len(SEEDS), -1)), axis=1)


def cells(gaps):
    return ["" if np.isnan(gap) else f"{gap:#.3g}" for gap in gaps]


def numbers(arguments):
    found = {
        solver: np.array([medians(arguments, solver, names) for names in SUITES.values()])
        for solver in SOLVERS
    }
    means = {solver: np.exp(np.log(gaps).mean(axis=1)).ravel() for solver, gaps in found.items()}
    rows = [[solver, *cells(gaps)] for solver, gaps in means.items()]
    best = np.fmin.reduce([means[peer] for peer in PEERS])
    rows.append(["The default ÷ the best peer", *(f"{r:.2f}" for r in means[DEFAULT] / best)])
    summary = table(["Solver", *map(", ".join, product(SUITES, HEADS))], rows)

    ratios = found[DEFAULT] / np.fmin.reduce([found[peer] for peer in PEERS])
    losses = [
        [f"`{name}`", *(f"{ratio:.2f}" for ratio in row)]
        for name, row in zip(MAIN + HELD_OUT, np.concatenate(ratios), strict=True)
        if row.max() > 1
    ]
    return f"{summary}\n\n{table(['Losses: the default ÷ the best peer there', *HEADS], losses)}"


def spaces(arguments):
    rows = []
    for name in OTHER_SPACES:
        ours, *theirs = (medians(arguments, s, [name])[0] for s in (DEFAULT, PYMOO, SMALL))
        rows.append([f"`{name}`", *cells(ours), *cells(np.min(theirs, axis=0))])
    return table(["Problem", *map(", ".join, product(("Default", "pymoo"), HEADS))], rows)


def own_microseconds(solver, budget):
    """For each evaluation, less the time of the function."""
    Run("zdt3-2-10", 30).by(SOLVERS[solver], 0)  # imports
    run, started = Run("zdt3-2-10", budget), time.process_time()
    run.by(SOLVERS[solver], 0)
    return 1e6 * (time.process_time() - started - run.seconds) / budget


def times(_):
    rows = [
        [solver, f"{budget:,}", f"{own_microseconds(solver, budget):,.1f}"]
        for solver, budgets in TIMED.items()
        for budget in budgets
    ]
    return table(["Solver", "Evaluations", "µs for each"], rows)


if __name__ == "__main__":
    command(__doc__, "results/fronts.md", {"numbers": numbers, "spaces": spaces, "times": times})
