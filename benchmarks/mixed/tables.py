"""The tables. Worker processes cannot import functions from a package's `__main__`."""

from functools import partial

import numpy as np

import evotell as et
from benchmarks.mixed.problems import SIMULATORS, calibration, mixint
from benchmarks.mixed.solvers import auto, catcma, optuna_cma, penalized, result, split
from benchmarks.pages import cached, table

FIRST = 101  # the defaults were chosen on instances below this
SOLVED = 1e-8
PEERS = {"CatCMAwM": catcma, "Optuna's CMA-ES": optuna_cma}
SUITES = {
    "bbob-mixint, 5": ([partial(mixint, f, 5) for f in range(1, 25, 2)], 1),
    "bbob-mixint, 10": ([partial(mixint, f, 10) for f in range(2, 25, 4)], 1),
    **{name: ([partial(calibration, name)], 4) for name in SIMULATORS},
}
"""The makers of problems, and how many instances each has."""


def judged(problem, x, z, c):
    """A point's error, and whether its integers and choices are right."""
    error = penalized(problem, x, z, c) - problem.least
    # Some functions have several optima, so other integers are wrong only if they are worse.
    return max(SOLVED, error), bool((*z, *c) == problem.answer or error <= SOLVED)


def outcome(solver, case):
    make, instance = case
    problem = make(instance)

    def solve():
        return judged(problem, *solver(problem, 250 * problem.dim, instance))

    name = "-".join(map(str, (solver.__name__, *make.args, instance)))
    return solve() if solver is auto else cached(f"mixed/{name}", solve)


def errors(arguments):
    rows = []
    for suite, (makers, instances) in SUITES.items():
        problems = [(make, FIRST + i) for make in makers for i in range(instances)]
        found = [
            np.array(arguments.map(partial(outcome, solver), problems)).T
            for solver in (auto, *PEERS.values())
        ]
        cells = (f"{np.median(values):.1e} ({right.sum():.0f})" for values, right in found)
        rows.append([suite, len(problems), *cells])
    return table(["Suite", "Runs", "`Auto()`", *PEERS], rows)


def stop(case):
    make, instance = case
    problem = make(instance)
    found = result(problem, et.Auto(), 2000 * problem.dim, instance)
    _, right = judged(problem, *split(problem, found.x))
    return found.reason == "agreed", right


def stops(arguments):
    runs = arguments.map(stop, [(make, FIRST) for makers, _ in SUITES.values() for make in makers])
    claims = [right for agreed, right in runs if agreed]
    return (
        f"Within 2,000 evaluations a variable, `Auto()` claims the optimum on {len(claims)} of the "
        f"{len(runs)} problems. Of those, {sum(claims)} have the right integers and choices."
    )
