"""Costs and stops under constraints: python -m benchmarks.constrained"""

import math
import warnings
from contextlib import suppress
from functools import partial
from statistics import geometric_mean, mean

import numpy as np

import evotell as et
from benchmarks.constrained.problems import G_SUITE, Meter, coco, g_suite
from benchmarks.constrained.solvers import PEERS, evotell
from benchmarks.continuous.suites import FinishedError
from benchmarks.pages import cached, command, table

AUTO = "`Auto(self_stop=False)`"
BUDGET, CAP = 2000, 20_000  # evaluations a variable
SUITES = {
    "G suite": [(g_suite, number, seed) for number in G_SUITE for seed in (101, 102)],
    "bbob-constrained, 5": [(coco, function, 5, 101) for function in range(1, 55)],
    "bbob-constrained, 10": [(coco, function, 10, 101) for function in range(1, 55)],
}
"""A problem's maker and its arguments. The last is also the solver's seed."""


def hitting_times(name, case):
    """The evaluations until each target was met, and whether it was."""
    make, *arguments = case
    problem = make(*arguments)
    meter = Meter(problem, BUDGET * len(problem.low))

    def run(solver):
        with suppress(FinishedError), warnings.catch_warnings(action="ignore"):
            solver(meter, arguments[-1])
        return meter.times.tolist(), (meter.times <= meter.budget).tolist()

    if name == AUTO:
        return run(partial(evotell, et.Auto(self_stop=False)))
    key = "-".join(map(str, ("constrained/" + PEERS[name].__name__, make.__name__, *arguments)))
    return cached(key, partial(run, PEERS[name]))


def costs(arguments):
    rows = []
    for suite, cases in SUITES.items():
        for name in (AUTO, *PEERS):
            times, met = zip(*arguments.map(partial(hitting_times, name), cases), strict=True)
            rows.append(
                [suite, name, f"{np.exp(np.log(times).mean()):,.0f}", f"{np.mean(met):.3f}"]
            )
    return table(["Suite", "Solver", "Cost", "Reached"], rows)


def stop(case):
    make, *arguments = case
    problem = make(*arguments)
    meter, reason = Meter(problem, CAP * len(problem.low), goal=-math.inf), None
    with suppress(FinishedError), warnings.catch_warnings(action="ignore"):
        reason = evotell(et.Auto(), meter, arguments[-1])
    return reason == "agreed", bool(meter.error <= 1e-6), meter.evaluations


def stops(arguments):
    rows = []
    for suite in list(SUITES)[:2]:
        runs = arguments.map(stop, SUITES[suite])
        claims = [right for agreed, right, _ in runs if agreed]
        shares = f"{len(claims) / len(runs):.0%}", f"{mean(claims):.0%}"
        rows.append([suite, len(runs), *shares, f"{geometric_mean(r[2] for r in runs):,.0f}"])
    return table(["Suite", "Runs", "Claims", "Right", "Evaluations"], rows)


if __name__ == "__main__":
    command(__doc__, "results/constrained.md", {"costs": costs, "stops": stops})
