"""The processor time and the size of the largest reports.

    python -m benchmarks.reports

Each report is the first in its process, so its time includes loading matplotlib and scipy.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import evotell as et

CASES = [(1_000_000, 10, True), (1_000_000, 24, False), (20_000, 200, True)]
"""Evaluations, variables, and whether the history keeps them all."""


def measured(case):
    budget, dim, history = case
    space, weights = et.Box(low=-5, high=5, dim=dim), 0.8 ** np.arange(dim)
    optimizer = et.Optimizer(space, et.DE(size=5000), seed=1, budget=budget, history=history)
    while not optimizer.done:
        x = (batch := optimizer.ask()).x
        values = (x**2 - 3 * np.cos(2 * np.pi * x)) @ weights
        optimizer.tell(batch, np.where(x[:, 0] > 4.5, np.nan, values))
    with TemporaryDirectory() as folder:
        page, start = Path(folder, "run.html"), time.process_time()
        et.report(optimizer, page)
        seconds, megabytes = time.process_time() - start, page.stat().st_size / 1e6
    return f"| {optimizer.evaluations:,} | {dim} | {history} | {seconds:.1f} | {megabytes:.1f} |"


if __name__ == "__main__":
    print("| Evaluations | Variables | Whole history | Seconds | MB |\n|--:|--:|---|--:|--:|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print(*pool.map(measured, CASES), sep="\n")
