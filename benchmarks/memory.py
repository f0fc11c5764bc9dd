"""Memory over a million evaluations under each controller: python -m benchmarks.memory"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

import evotell as et
from benchmarks.pages import command, table

MARKS = (250_000, 1_000_000)
SPACE = et.Box(low=-3, high=7, dim=4)
INNER = et.CMAES(size=100)


def again(strategy):
    return et.IPOP(inner=strategy, growth=1)


STRATEGIES = {
    "IPOP": et.IPOP(inner=INNER),
    "BIPOP": et.BIPOP(inner=INNER),
    "ParameterLess": et.ParameterLess(inner=INNER),
    "Agreement": et.Agreement(inner=INNER, runs=None, growth=1),
    "Portfolio": et.Portfolio(lanes=(INNER, et.DE()), runs=None, growth=1),
    "Coupled": again(et.Coupled(inner=INNER)),
    "Noisy": et.Noisy(inner=again(INNER)),
    "Remember": et.Remember(inner=again(INNER)),
    "Chain": again(et.Chain(stages=(INNER, INNER))),
    "Surrogate": again(et.Surrogate(inner=INNER)),
    "Hop": again(et.Hop(inner=INNER)),
    "Auto": et.Auto(self_stop=False),
}


def measure(name):
    opt, sizes = et.Optimizer(SPACE, STRATEGIES[name], seed=1, budget=2 * MARKS[-1]), []
    with tempfile.TemporaryDirectory() as folder:
        for mark in MARKS:
            while opt.evaluations < mark:
                batch = opt.ask()
                opt.tell(batch, np.sin(9 * batch.x.cumsum(axis=1)).sum(axis=1) + batch.x[:, 0] / 9)
            resident = psutil.Process().memory_info().rss
            opt.save(path := Path(folder, "run"))
            sizes.append((resident / 1e6, path.stat().st_size / 1e6))
    process, state = (
        " → ".join(f"{size:.2f}" for size in pair) for pair in zip(*sizes, strict=True)
    )
    return (
        f"`{name}`",
        process,
        state,
        f"{max((run.size for run in opt.result().runs), default=0):,}",
    )


def memory(arguments):
    with ProcessPoolExecutor(arguments.workers, max_tasks_per_child=1) as pool:
        rows = pool.map(measure, STRATEGIES)
        return table(["Controller", "Process, MB", "Checkpoint, MB", "Largest population"], rows)


if __name__ == "__main__":
    command(__doc__, "results/time.md", {"memory": memory})
