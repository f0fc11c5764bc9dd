"""Errors after 30 to 300 evaluations: python -m benchmarks.small"""

from functools import partial

import numpy as np

import evotell as et
from benchmarks.pages import cached, command, table
from benchmarks.small import held_out, tuning
from benchmarks.small.solvers import bobyqa, ours, random_search, tpe

SEEDS, FLOOR = range(5), 1e-4
SUITES = {"Tuning": tuning.PROBLEMS, "Held out": held_out.PROBLEMS}
PEERS = {"Random search": random_search, "Optuna's TPE": tpe, "Py-BOBYQA": bobyqa}
OURS = "`Auto()`"


def bests(solver, budgets, workers, told, case):
    """The least value within each budget. Only a solver that is told it needs a run for each."""
    problem, seed = case
    if solver in PEERS:
        run = partial(PEERS[solver], problem, max(budgets), seed, workers)
        name = f"small/{PEERS[solver].__name__}/{problem.name}-{seed}-{workers}-{max(budgets)}"
        return cached(name, lambda: [min(v[:budget]) for v in [run()] for budget in budgets])
    run = partial(ours, et.Auto(), problem, seed=seed, workers=workers, told=told)
    if told:
        return [min(run(budget=budget)) for budget in budgets]
    values = run(budget=max(budgets))
    return [min(values[:budget]) for budget in budgets]


def errors(arguments, problems, solver, budgets, *, workers=1, told=True):
    """The median errors, with a row for each problem and a column for each budget."""
    cases = [(problem, seed) for problem in problems for seed in SEEDS]
    found = arguments.map(partial(bests, solver, budgets, workers, told), cases)
    medians = np.median(np.reshape(found, (len(problems), len(SEEDS), -1)), axis=1)
    return np.array([p.error(m) for p, m in zip(problems, medians, strict=True)]).clip(FLOOR)


def summary(errors):
    return [f"{mean:.2g}" for mean in np.exp(np.log(errors).mean(axis=0))]


def serial(arguments):
    rows, budgets = [], (30, 100, 300)
    for suite, problems in SUITES.items():
        found = {name: errors(arguments, problems, name, budgets) for name in (OURS, *PEERS)}
        for name, values in found.items():
            worse = zip(problems, (values > found["Random search"]).any(axis=1), strict=True)
            rows.append([suite, name, *summary(values), ", ".join(p.name for p, w in worse if w)])
    return table(["Problems", "Solver", *budgets, "Ever worse than random on"], rows)


def untold(arguments):
    found = (errors(arguments, p, OURS, (30, 100), told=False) for p in SUITES.values())
    tuned, held = (" and ".join(summary(values)) for values in found)
    return f"With no budget given, it has {tuned} after 30 and 100; held out, {held}."


def parallel(arguments):
    rows = [
        [
            name,
            *(summary(errors(arguments, p, name, (100,), workers=8))[0] for p in SUITES.values()),
        ]
        for name in (OURS, *PEERS)
    ]
    return table(["Solver", *SUITES], rows)


if __name__ == "__main__":
    command(__doc__, "results/small.md", {"serial": serial, "untold": untold, "parallel": parallel})
