"""How busy simulated workers are kept, and how much sooner they reach a target than one does.

    python -m benchmarks.parallel.workers [--strategies Auto CMAES DE] [--seeds 5] [--sigma 0.5]

The library's own loop runs on a pool whose clock is simulated. Run times are log-normal with a
mean of 1. Each seed draws its own optimum and rotation.
"""

import argparse
import heapq
import itertools
import math
from statistics import geometric_mean

import numpy as np

import evotell as et
from evotell.driver.loop import schedules
from evotell.driver.loop.held import HeldResults
from evotell.driver.loop.objective import Objective
from evotell.driver.loop.pools import Pool
from evotell.driver.loop.session import Session
from evotell.driver.loop.workers import Workers

TARGET = 1e-6
BUDGET = 100_000


class SimulatedPool(Pool):
    def __init__(self, objective, workers, sigma, seed):
        self.objective, self.workers, self.sigma = objective, workers, sigma
        self.random = np.random.default_rng(seed)
        self.now, self.running, self.order = 0.0, [], itertools.count()
        self.worked = 0.0
        self.reached = None
        """The time, and the work done, when the target was first met."""

    @property
    def size(self):
        return self.workers

    def submit(self, job):
        duration = self.random.lognormal(-(self.sigma**2) / 2, self.sigma)
        heapq.heappush(self.running, (self.now + duration, next(self.order), job))

    def collect(self, patience):
        self.worked += (self.running[0][0] - self.now) * len(self.running)
        self.now, _, job = heapq.heappop(self.running)
        outcomes = self.objective(job)
        if self.reached is None and outcomes[0][0] <= TARGET:
            self.reached = self.now, self.worked
        return [(job, outcomes)]

    def close(self):
        pass


def ellipsoid(z):
    return float(np.logspace(0, 4, len(z)) @ z**2)


def rosenbrock(z):
    z = z + 1
    return float(np.sum(100 * (z[1:] - z[:-1] ** 2) ** 2 + (1 - z[:-1]) ** 2))


def ackley(z):
    radius, ripple = math.sqrt(np.mean(25 * z**2)), np.mean(np.cos(10 * math.pi * z))
    return float(20 + math.e - 20 * math.exp(-0.2 * radius) - math.exp(ripple))


def steps(z):
    return ellipsoid(np.round(10 * z))


FUNCTIONS = {f.__name__: f for f in (ellipsoid, rosenbrock, ackley, steps)}


def simulate(strategy, function, *, dim, workers, sigma, seed, mode="default"):
    """The time to the target, or infinity, and the share of it for which workers were busy."""
    random = np.random.default_rng([seed, dim])
    optimum, rotation = random.uniform(-3, 3, dim), np.linalg.qr(random.normal(size=(dim, dim)))[0]
    objective = Objective(lambda x: function(rotation @ (x - optimum)), 1.0, False, False)
    space = et.Box(low=-5, high=5, dim=dim)
    optimizer = et.Optimizer(space, strategy, seed=seed, budget=BUDGET, target=TARGET)
    session, pool = (
        Session(HeldResults(optimizer), objective),
        SimulatedPool(objective, workers, sigma, seed),
    )
    if mode == "default":
        schedules.as_completed(session, Workers(session, pool))
    else:
        schedules.in_order(
            session, Workers(session, pool), 2 * workers if mode == "ahead" else None
        )
    time, worked = pool.reached or (pool.now, pool.worked)
    return time if pool.reached else math.inf, worked / (workers * time)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategies", nargs="+", default=["Auto", "CMAES", "DE"])
    parser.add_argument("--functions", nargs="+", default=list(FUNCTIONS), choices=FUNCTIONS)
    parser.add_argument(
        "--modes", nargs="+", default=["default"], choices=["default", "reproducible", "ahead"]
    )
    parser.add_argument("--dim", type=int, default=8)
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--sigma", type=float, default=0.5, help="of the run time's logarithm")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    print("| Strategy | Function | Mode | Reached | Time, 1 worker | Time | Speed-up | Busy |")
    print("|---|---|---|---|---|---|---|---|")
    for kind, name in itertools.product(options.strategies, options.functions):
        strategy = et.Strategy.model_validate({"kind": kind})

        def runs(strategy=strategy, name=name, **settings):
            settings |= {"dim": options.dim, "sigma": options.sigma}
            return [simulate(strategy, FUNCTIONS[name], seed=seed, **settings) for seed in seeds]

        alone = [time for time, _ in runs(workers=1) if time < math.inf]
        for mode in options.modes:
            together = runs(workers=options.workers, mode=mode)
            times = [time for time, _ in together if time < math.inf]
            one, many = (geometric_mean(t or [math.nan]) for t in (alone, times))
            print(
                f"| {kind} | {name} | {mode} | {len(alone)} and {len(times)} of {len(seeds)} "
                f"| {one:,.0f} | {many:,.0f} | {one / many:.1f} "
                f"| {np.mean([busy for _, busy in together]):.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
