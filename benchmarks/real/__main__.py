"""Errors on engineering problems: python -m benchmarks.real"""

from functools import partial

import numpy as np

import evotell as et
from benchmarks.elsewhere import MINIONPY, Environment
from benchmarks.pages import cached, command, table
from benchmarks.real import peers, problems
from benchmarks.real.peers import BUDGETS, PEERS
from benchmarks.real.simulators import SIMULATORS

SEEDS, FLOOR = range(5), 1e-4
AUTO = "`Auto(self_stop=False)`"
BOTH = Environment("3.13", ("fcmaes>=2.0", "minionpy>=1.9.1"))


def ours(name, seed):
    call = (lambda f, *arguments: f(*arguments)) if name in SIMULATORS else MINIONPY.call
    low, high = call(problems.bounds, name)
    f, space = partial(call, problems.values, name), et.Box(low=low, high=high)
    settings = {"seed": seed, "vectorized": True, "progress": False}
    return [
        et.minimize(f, space, et.Auto(self_stop=False), budget=n, **settings).f for n in BUDGETS
    ]


def bests(case):
    solver, name, seed = case
    if solver == AUTO:
        return ours(name, seed)
    return cached(f"real/{solver}/{name}-{seed}", partial(BOTH.call, peers.bests, *case))


def errors(names, arguments):
    solvers = [AUTO, *PEERS]
    cases = [(solver, name, seed) for name in names for solver in solvers for seed in SEEDS]
    found = np.reshape(arguments.map(bests, cases), (len(names), len(solvers), len(SEEDS), -1))
    least = found[:, 1:].min(axis=(1, 2, 3))[:, None, None]
    scale = np.median(found[:, 1:, :, 0], axis=(1, 2))[:, None, None] - least
    error = np.maximum((np.median(found, axis=2) - least) / scale, FLOOR)
    typical = np.exp(np.log(error).mean(axis=0))
    rivals = 1 + typical[1:].argmin(axis=0), np.arange(len(BUDGETS))
    rows = [
        [solver, *(f"{e:.2g}" for e in row)] for solver, row in zip(solvers, typical, strict=True)
    ]
    rows.append(["**Over the best peer**", *(f"**{r:.2f}**" for r in typical[0] / typical[rivals])])
    for name, own in zip(names, error, strict=True):
        rows.append(
            [f"… on {name}", *(f"{r:.2g}" if r < 10 else f"{r:.0f}" for r in own[0] / own[rivals])]
        )
    return table(["Error at", *(f"{n:,}" for n in BUDGETS)], rows)


if __name__ == "__main__":
    suites = {"cec2011": list(problems.CEC_2011), "simulators": list(SIMULATORS)}
    command(__doc__, "results/real.md", {key: partial(errors, n) for key, n in suites.items()})
