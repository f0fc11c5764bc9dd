"""Errors and stops on mixed problems: python -m benchmarks.mixed"""

from functools import partial

import numpy as np

import evotell as et
from benchmarks.mixed.problems import SIMULATORS, calibration, mixint
from benchmarks.mixed.solvers import auto, catcma, optuna_cma, result, split
from benchmarks.pages import cached, command, table

FIRST = 101  # the defaults were chosen on instances below this
SOLVED = 1e-8
PEERS = {"CatCMAwM": catcma, "Optuna's CMA-ES": optuna_cma}
SUITES = {
    "bbob-mixint, 5": ([partial(mixint, f, 5) for f in range(1, 25)], 5),
    "bbob-mixint, 10": ([partial(mixint, f, 10) for f in range(1, 25)], 3),
    "simulators": ([partial(calibration, name) for name in SIMULATORS], 15),
}
"""The makers of problems, and how many instances each has."""


def error(solver, case):
    make, instance = case
    problem = make(instance)
    solve = partial(solver, problem, 250 * problem.dim, instance)
    name = "-".join(map(str, (*make.args, instance)))
    return max(SOLVED, solve() if solver is auto else cached(f"{solver.__name__}/{name}", solve))


def errors(arguments):
    rows = []
    for suite, (makers, instances) in SUITES.items():
        problems = [(make, FIRST + i) for make in makers for i in range(instances)]
        found = {
            name: np.reshape(arguments.map(partial(error, solver), problems), (-1, instances))
            for name, solver in {"`Auto()`": auto, **PEERS}.items()
        }
        ours = np.median(found["`Auto()`"], axis=1)
        for name, values in found.items():
            medians = np.median(values, axis=1)
            typical, pooled = np.exp(np.log(medians).mean()), np.median(values)
            better = f"{(medians < ours / 2).sum()} and {(ours < medians / 2).sum()} of {len(ours)}"
            cells = f"{pooled:.1e}", f"{typical:.1e}", f"{(values <= SOLVED).mean():.0%}"
            rows.append([suite, name, *cells, better if name in PEERS else ""])
    return table(["Suite", "Solver", "Median", "Typical", "Solved", "Wins and losses"], rows)


def stop(case):
    make, instance = case
    problem = make(instance)
    found = result(problem, et.Auto(), 4000 * problem.dim, instance)
    _, integers, choices = split(problem, found.x)
    # Some functions have several optima, so other integers are wrong only if they are worse.
    wrong = (*integers, *choices) != problem.answer and found.f > SOLVED
    return found.reason == "agreed", wrong, found.evaluations


def stops(arguments):
    rows = []
    for suite, (makers, instances) in SUITES.items():
        problems = [(make, FIRST + i) for make in makers for i in range(instances // 2)]
        agreed, wrong, spent = np.array(arguments.map(stop, problems)).T
        typical = np.exp(np.log(spent).mean())
        rows.append([suite, len(problems), agreed.sum(), agreed @ wrong, f"{typical:,.0f}"])
    return table(["Suite", "Runs", "`agreed`", "At a wrong integer", "Evaluations"], rows)


if __name__ == "__main__":
    command(__doc__, "results/mixed.md", {"errors": errors, "stops": stops})
