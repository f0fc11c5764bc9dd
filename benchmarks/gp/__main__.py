"""Print how often, and how fast, each library recovers each formula: python -m benchmarks.gp"""

import argparse
import time
from functools import partial

import numpy as np

from benchmarks.gp.formulas import DEVELOPMENT, RECOVERED, UNSEEN, error
from benchmarks.gp.solvers import deap, ours

FIRST_SEED = 1000  # the defaults were chosen on seeds below this


@np.errstate(all="ignore")
def measure(solver, problem, runs, budget, first_seed=FIRST_SEED):
    """Recoveries, evaluations and CPU seconds, in all. A recovery also fits 1,000 new points."""
    recovered = evaluations = 0
    started = time.process_time()
    for seed in range(first_seed, first_seed + runs):
        inputs, wanted = problem.data(seed)
        objective = partial(error, inputs=inputs, wanted=wanted)
        best, spent = solver(objective, problem.variables, budget, seed)
        recovered += error(best, *problem.data([seed, 1], 1000)) <= RECOVERED
        evaluations += spent
    return recovered, evaluations, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="a formula; the quartic gets 5 times")
    parser.add_argument("--budget", type=int, default=10_000)
    settings = parser.parse_args()
    quartic = next(iter(DEVELOPMENT))
    print("| Formula | Library | Recovered | Evaluations a run | Seconds a run | µs each |")
    print("|---|---|---|---|---|---|")
    for name, problem in {quartic: DEVELOPMENT[quartic], **UNSEEN}.items():
        runs = settings.runs * (5 if name == quartic else 1)
        for library, solver in (("evotell", ours), ("DEAP", deap)):
            recovered, spent, seconds = measure(solver, problem, runs, settings.budget)
            print(
                f"| {name} | {library} | {recovered} of {runs} | {spent / runs:,.0f} "
                f"| {seconds / runs:.2f} | {1e6 * seconds / spent:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
