"""Costs and stops on BBOB and CEC 2022: python -m benchmarks.continuous"""

import warnings
from functools import partial
from statistics import geometric_mean, mean

from benchmarks.continuous.ours import OURS
from benchmarks.continuous.peers import PEERS
from benchmarks.continuous.runs import cached_run, cases, cost, reached, run
from benchmarks.continuous.suites import Case
from benchmarks.pages import command, table

FIRST = 101  # the defaults were chosen on instances 1 to 15
AUTO = "`Auto(self_stop=False)`"
_BEST_PEERS = ["pycma surrogate", "pycma BIPOP", "minionpy ARRDE"]
_CLASSIC = ["`IPOP(CMAES)`", "pycma IPOP", "`DE`", "scipy DE, no stop"]
COSTS = {
    "bbob-5": ("bbob", 5, 3, [AUTO, *_BEST_PEERS, "`BIPOP(CMAES)`", *_CLASSIC]),
    "bbob-20": ("bbob", 20, 2, [AUTO, *_BEST_PEERS[1:], "`BIPOP(CMAES)`"]),
    "off-centre-5": ("off-centre", 5, 2, [AUTO, *_BEST_PEERS]),
    "cec2022-10": ("cec2022", 10, 2, [AUTO, *_BEST_PEERS]),
}
"""The suite, its variables and instances, and the solvers."""
MANY, MANY_BUDGET = {2: "Ellipsoid", 3: "Rastrigin", 8: "Rosenbrock"}, 20_000
_RULES = ["`Agreement(CMAES)`", "`Coupled(CMAES)`", "`Coupled(IPOP(CMAES))`"]
STOPS = [
    ("bbob", 5, 10, "`Auto()`"),
    *(("bbob", 5, 3, name) for name in (*_RULES, "pycma", "scipy DE", "scipy dual annealing")),
    ("off-centre", 5, 2, "`Auto()`"),
    ("cec2022", 10, 2, "`Auto()`"),
    ("bbob", 20, 2, "`Auto()`"),
]


def _run(name, stopping, case, budget=None):
    if name in OURS:
        return run(OURS[name], case, stopping=stopping, budget=budget)
    with warnings.catch_warnings(action="ignore"):
        return cached_run(name, PEERS[name], case, stopping=stopping, budget=budget)


def costs(key, arguments):
    suite, dim, instances, names = COSTS[key]
    problems = cases(suite, dim, range(FIRST, FIRST + instances))
    runs = {name: arguments.map(partial(_run, name, False), problems) for name in names}
    rows = [
        [name, f"{cost(r):,.0f}", f"{reached(r):.3f}", f"{reached(r, 200 * dim):.3f}"]
        for name, r in runs.items()
    ]
    wins = []
    for start in range(0, len(problems), instances):
        by_name = {name: cost(r[start : start + instances]) for name, r in runs.items()}
        least, name = min((by_name[name], name) for name in names if name in PEERS)
        if least < by_name[AUTO] / 1.2:
            function = problems[start].function % 1000
            wins.append(f"f{function} ({name}, {by_name[AUTO] / least:.1f}×)")
    text = table(["Solver", "Cost", "Reached", "Within 200·d"], rows)
    return (
        f"{text}\n\nA peer is over 1.2 times cheaper than `Auto` on: {', '.join(wins) or 'none'}."
    )


def _error(name, case):
    return max(1e-8, _run(name, False, case, MANY_BUDGET)["error"])


def many(arguments):
    problems = [Case("bbob", f, dim, FIRST) for dim in (100, 1000) for f in MANY]
    names = [AUTO, "pycma diagonal", "minionpy L-SHADE"]
    errors = [arguments.map(partial(_error, name), problems) for name in names]
    rows = [
        [f"{MANY[case.function]}, {case.dim:,}", *(f"{error:.2g}" for error in row)]
        for case, *row in zip(problems, *errors, strict=True)
    ]
    return table(["Function, variables", *names], rows)


def stops(arguments):
    rows = []
    for suite, dim, instances, name in STOPS:
        problems = cases(suite, dim, range(FIRST, FIRST + instances))
        records = arguments.map(partial(_run, name, True), problems)
        claims = [r for r in records if r["reason"] in ("agreed", "coalesced", "stopped")]
        right = mean(r["error"] <= 1e-6 for r in claims)
        spent = geometric_mean(r["evaluations"] for r in records)
        shares = f"{len(claims) / len(records):.0%}", f"{right:.1%}"
        rows.append([name, f"{suite}, {dim}", len(records), *shares, f"{spent:,.0f}"])
    return table(["Solver", "Suite", "Runs", "Claims", "Right", "Evaluations"], rows)


if __name__ == "__main__":
    tables = {key: partial(costs, key) for key in COSTS} | {"many": many, "stops": stops}
    command(__doc__, "results/continuous.md", tables)
