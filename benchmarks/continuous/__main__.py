"""Costs and stops on BBOB and CEC 2022: python -m benchmarks.continuous"""

import warnings
from functools import partial
from statistics import geometric_mean, mean

import numpy as np
from matplotlib.figure import Figure

from benchmarks.continuous.ours import OURS
from benchmarks.continuous.peers import PEERS
from benchmarks.continuous.runs import cached_run, cases, cost, hitting_times, reached, run
from benchmarks.pages import DOCS, command, table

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
_RULES = ["`Agreement(CMAES)`", "`Coupled(CMAES)`", "`Coupled(IPOP(CMAES))`"]
STOPS = [
    ("bbob", 5, 10, "`Auto()`"),
    *(("bbob", 5, 3, name) for name in (*_RULES, "pycma", "scipy DE", "scipy dual annealing")),
    ("off-centre", 5, 2, "`Auto()`"),
    ("cec2022", 10, 2, "`Auto()`"),
    ("bbob", 20, 2, "`Auto()`"),
]


def _run(name, stopping, case):
    if name in OURS:
        return run(OURS[name], case, stopping=stopping)
    with warnings.catch_warnings(action="ignore"):
        return cached_run(name, PEERS[name], case, stopping=stopping)


def costs(key, arguments):
    suite, dim, instances, names = COSTS[key]
    problems = cases(suite, dim, range(FIRST, FIRST + instances))
    runs = {name: arguments.map(partial(_run, name, False), problems) for name in names}
    if arguments.write:
        draw(key, {name: runs[name] for name in names[:4] if name == AUTO or name in PEERS})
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


def draw(key, runs):
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    ax = figure.add_subplot(xscale="log", xlabel="evaluations", ylabel="share of targets reached")
    for name, records in runs.items():
        times, marks = hitting_times(records), np.geomspace(1, records[0]["budget"], 200)
        label, width = ("evotell", 2.5) if name == AUTO else (name, 1.2)
        ax.plot(marks, [(times <= mark).mean() for mark in marks], label=label, linewidth=width)
    suite, dim = COSTS[key][:2]
    ax.set(xlim=(10, marks[-1]), ylim=(0, 1), title=f"{suite}, {dim} variables")
    ax.grid(alpha=0.3)
    ax.legend(loc="upper left")
    figure.savefig(DOCS / "images" / f"{key}.png", dpi=100)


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
    tables = {key: partial(costs, key) for key in COSTS} | {"stops": stops}
    command(__doc__, "results/continuous.md", tables)
