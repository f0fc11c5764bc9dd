"""Costs and stops under constraints: python -m benchmarks.constrained"""

import math
import warnings
from contextlib import suppress
from functools import partial
from statistics import geometric_mean

import numpy as np

import evotell as et
from benchmarks.constrained.problems import EQUALITIES, G_SUITE, Meter, RoundedMeter, coco, g_suite
from benchmarks.constrained.solvers import evotell, slsqp, slsqp_exact
from benchmarks.continuous.suites import FinishedError
from benchmarks.pages import cached, command, table

BUDGET, SHORT = 2000, 200  # evaluations a variable
STOPPING = 10_000  # in all
SUITES = {
    "G suite": [(g_suite, number, seed) for number in G_SUITE for seed in (101, 102)],
    "bbob-constrained, 5": [(coco, function, 5, 101) for function in range(1, 55)],
    "bbob-constrained, 10": [(coco, function, 10, 101) for function in range(1, 55)],
}
"""A problem's maker and its arguments. The last is also the solver's seed."""

auto = partial(evotell, et.Auto(self_stop=False))


def hitting_times(solver, case, kind=Meter, budget=BUDGET, **options):
    """The evaluations until each target was met, and whether it was."""
    make, *arguments = case
    problem = make(*arguments)
    meter = kind(problem, budget * len(problem.low), **options)
    with suppress(FinishedError), warnings.catch_warnings(action="ignore"):
        solver(meter, arguments[-1])
    return meter.times.tolist(), (meter.times <= meter.budget).tolist()


def peer(case):
    """SLSQP, with equalities as bands or as they are: whichever does better on the case."""
    make, *arguments = case
    runs = []
    for solver in (slsqp, slsqp_exact)[: 1 + (make is g_suite and arguments[0] in EQUALITIES)]:
        key = "-".join(map(str, ("constrained/" + solver.__name__, make.__name__, *arguments)))
        runs.append(cached(key, partial(hitting_times, solver, case)))
    return min(runs, key=lambda run: geometric_mean(run[0]))


def costs(arguments):
    rows = []
    for suite, cases in SUITES.items():
        budget = BUDGET if suite == "G suite" else SHORT
        limits = np.array([[budget * len(make(*rest).low)] for make, *rest in cases])
        ours = partial(hitting_times, auto, budget=budget)
        for name, solver in {"`Auto(self_stop=False)`": ours, "SLSQP": peer}.items():
            times = np.array([times for times, _ in arguments.map(solver, cases)])
            cost = geometric_mean(np.where(times <= limits, times, 10 * limits).flat)
            rows.append([suite, name, f"{cost:,.0f}", f"{np.mean(times <= limits):.3f}"])
    return table(["Suite", "Solver", "Cost", "Reached"], rows)


def rounded(arguments):
    rows = []
    for suite, cases in list(SUITES.items())[:2]:
        rows.append([suite])
        for kind in (Meter, RoundedMeter):
            runs = arguments.map(
                partial(hitting_times, auto, kind=kind, budget=SHORT, goal=1e-4), cases
            )
            rows[-1].append(f"{geometric_mean(times[16] for times, _ in runs):,.0f}")
    return table(["Suite", "Exact", "6 digits"], rows)


def stop(case):
    make, *arguments = case
    meter, reason = Meter(make(*arguments), STOPPING, goal=-math.inf), None
    with suppress(FinishedError), warnings.catch_warnings(action="ignore"):
        reason = evotell(et.Auto(), meter, arguments[-1])
    return reason == "agreed", bool(meter.error <= 1e-6)


def stops(arguments):
    runs = arguments.map(stop, SUITES["G suite"] + SUITES["bbob-constrained, 5"])
    claims = [right for agreed, right in runs if agreed]
    return (
        f"Within {STOPPING:,} evaluations, on the first two suites, `Auto()` claims the optimum in "
        f"{len(claims)} of {len(runs)} runs. Of those, {sum(claims)} are within 1e-6."
    )


if __name__ == "__main__":
    command(__doc__, "results/constrained.md", {"costs": costs, "rounded": rounded, "stops": stops})
