"""The time that `minimize` adds to each evaluation of a function that costs next to nothing.

    python -m benchmarks.parallel.overhead

Each figure is the least of five runs, in microseconds of this process's CPU.
"""

import itertools
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import evotell as et

SPACE = et.Box(low=-5, high=5, dim=10)
STRATEGIES = [et.IPOP(inner=et.CMAES(), growth=1), et.GA(size=100)]


def one(x):
    return x.dot(x)


def many(x):
    return np.einsum("ij,ij->i", x, x)


def by_hand(f, strategy, budget):
    optimizer = et.Optimizer(SPACE, strategy, seed=1, budget=budget)
    while not optimizer.done:
        batch = optimizer.ask()
        optimizer.tell(batch, many(batch.x) if f is many else [f(x) for x in batch.x])


def library(f, strategy, budget, *, saved=False, **options):
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder, "run.ckpt") if saved else None
        options |= {"vectorized": f is many, "checkpoint": checkpoint, "progress": False}
        et.minimize(f, SPACE, strategy, seed=1, budget=budget, **options)


def threads(strategy, budget):
    with ThreadPoolExecutor(2) as executor:
        library(one, strategy, budget, executor=executor)


LOOPS = {
    "Your own ask/tell loop": (partial(by_hand, one), 20_000),
    "`minimize`": (partial(library, one), 20_000),
    "`minimize`, checkpoint": (partial(library, one, saved=True), 20_000),
    "Your own loop, vectorized": (partial(by_hand, many), 20_000),
    "`minimize`, vectorized": (partial(library, many), 20_000),
    "`minimize`, vectorized, checkpoint": (partial(library, many, saved=True), 20_000),
    "`minimize`, 2 threads": (threads, 3000),
    "`minimize`, 2 workers": (partial(library, one, workers=2), 3000),
}


def main():
    least = {}
    for _, name, strategy in itertools.product(range(5), LOOPS, STRATEGIES):
        loop, budget = LOOPS[name]
        began = time.process_time()
        loop(strategy, budget)
        spent = (time.process_time() - began) / budget * 1e6
        least[name, strategy] = min(spent, least.get((name, strategy), spent))
    print("| Loop | CMA-ES, size 10 | GA, size 100 |\n|---|---|---|")
    for name in LOOPS:
        print(f"| {name} | {' | '.join(f'{least[name, s]:.1f}' for s in STRATEGIES)} |")


if __name__ == "__main__":
    main()
