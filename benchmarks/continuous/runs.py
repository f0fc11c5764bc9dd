"""Running a solver over a suite, and the scores of its runs."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.continuous.suites import FUNCTIONS, Case, FinishedError, Meter
from benchmarks.elsewhere import Environment
from benchmarks.pages import cached

TARGETS = np.logspace(2, -8, 51)
STOPPING_CAP = 20_000  # evaluations a variable


@dataclass(frozen=True)
class Foreign:
    """A solver whose runs are made in another environment."""

    environment: Environment
    solver: object


def cases(suite, dim, instances):
    return [Case(suite, f, dim, i) for f in FUNCTIONS[suite] for i in instances]


def run(solver, case, *, stopping=False, budget=None):
    """One run. With `stopping`, the solver is left to end by itself."""
    if isinstance(solver, Foreign):
        return solver.environment.call(run, solver.solver, case, stopping=stopping, budget=budget)
    if stopping:
        meter = Meter(case, STOPPING_CAP * case.dim, goal=-math.inf)
    else:
        meter = Meter(case, budget or 10_000 * case.dim)
    reason, started = None, time.process_time()
    with threadpool_limits(1), suppress(FinishedError):
        reason = solver(meter, case.seed)
    return {
        "trace": meter.trace,
        "error": meter.error,
        "evaluations": meter.evaluations,
        "budget": meter.budget,
        "reason": reason,
        "seconds": time.process_time() - started,
    }


def cached_run(name, solver, case, *, stopping=False, budget=None):
    task = "stopping" if stopping else f"cost{budget or ''}"
    key = f"{task}/{name}/{case.suite}-{case.dim}-{case.function}-{case.instance}"
    return cached(key, lambda: run(solver, case, stopping=stopping, budget=budget))


def hitting_times(records):
    """Evaluations until each target was first met, a row a run; infinite where it was missed."""
    rows = []
    for record in records:
        evaluations, errors = np.array(record["trace"]).T
        rows.append(np.append(evaluations, np.inf)[np.searchsorted(-errors, -TARGETS)])
    return np.array(rows)


def cost(records):
    """The geometric mean of the hitting times, a missed target counting as ten budgets."""
    return float(np.exp(np.log(hitting_times(records).clip(max=10 * records[0]["budget"])).mean()))


def reached(records, within=None):
    """The share of targets met, within the whole budget or so many evaluations."""
    return float((hitting_times(records) <= (within or records[0]["budget"])).mean())
