"""Costs and stops of least-squares fits: python -m benchmarks.fits"""

import warnings
from contextlib import suppress
from functools import partial
from statistics import geometric_mean

import numpy as np
from scipy.optimize import least_squares

import evotell as et
from benchmarks.continuous.suites import FinishedError
from benchmarks.fits.others import HELD_OUT, TRIED
from benchmarks.fits.problems import FITS, squares
from benchmarks.pages import cached, command, table
from evotell.controllers.plans.fitting import Fitting

BUDGET, MISS, SEEDS = 2000, 20_000, range(5)
TOLERANCES = np.array([1e-1, 1e-3, 1e-5, 1e-7])
SUITES = {"Main": FITS, "More": TRIED, "Held out": HELD_OUT}


class Meter:
    """A fit's residuals on the unit cube, and the evaluations until each tolerance was met."""

    def __init__(self, fit):
        self.fit, self.dim, self.evaluations = fit, len(fit.low), 0
        self.goals = fit.best + TOLERANCES * (fit.typical - fit.best)
        self.times = np.full(len(TOLERANCES), MISS)

    def __call__(self, x):
        fit = self.fit
        residuals = fit.residuals(np.clip(fit.low + x * (fit.high - fit.low), fit.low, fit.high))
        self.evaluations += 1
        self.times[(squares(residuals) <= self.goals) & (self.times == MISS)] = self.evaluations
        if self.times[-1] < MISS or self.evaluations == BUDGET:
            raise FinishedError
        return residuals


def evotell(meter, seed):
    opt = et.Optimizer(et.Box(low=0, high=1, dim=meter.dim), Fitting(), seed=seed, budget=BUDGET)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, residuals=[meter(x) for x in batch.x])


def dfo_ls(meter, seed):
    import dfols

    rng, bounds = np.random.default_rng(seed), (np.zeros(meter.dim), np.ones(meter.dim))
    np.random.seed(seed)  # noqa: NPY002
    while True:
        with suppress(ValueError, np.linalg.LinAlgError):  # the model failed
            dfols.solve(meter, rng.random(meter.dim), bounds=bounds, rhobeg=0.1, do_logging=False)


def scipy(meter, seed):
    rng = np.random.default_rng(seed)
    while True:  # on [1, 2], since its differences are relative to the point
        with suppress(ValueError, np.linalg.LinAlgError):
            start = 1 + rng.random(meter.dim)
            least_squares(lambda x: meter(x - 1), start, bounds=(1, 2), diff_step=1e-5)


SOLVERS = {"`fit`": evotell, "DFO-LS": dfo_ls, "scipy `least_squares`": scipy}


def hitting_times(solver, fit, seed):
    def run():
        meter = Meter(fit)
        with suppress(FinishedError), warnings.catch_warnings(action="ignore"):
            solver(meter, seed)
        return meter.times.tolist()

    return run() if solver is evotell else cached(f"fits/{solver.__name__}-{fit.name}-{seed}", run)


def costs(arguments):
    rows = []
    for suite, fits in SUITES.items():
        cases = [(fit, seed) for fit in fits for seed in SEEDS]
        for name, solver in SOLVERS.items():
            times = np.array(
                arguments.map(partial(hitting_times, solver), *zip(*cases, strict=True))
            )
            rows.append(
                [suite, name, f"{geometric_mean(times.flat):.0f}", f"{np.mean(times == MISS):.1%}"]
            )
    return table(["Fits", "Solver", "Cost", "Missed"], rows)


def stop(fit):
    result = et.fit(fit.residuals, et.Box(low=fit.low, high=fit.high), seed=1, budget=10_000)
    right = bool(result.f <= fit.best + 1e-7 * (fit.typical - fit.best))
    return result.reason == "agreed", right


def stops(arguments):
    claims = [right for agreed, right in arguments.map(stop, HELD_OUT) if agreed]
    return (
        f"Within 10,000 evaluations, `fit` claims the optimum on {len(claims)} of those held out. "
        f"Of those, {sum(claims)} meet the least τ."
    )


if __name__ == "__main__":
    command(__doc__, "results/fits.md", {"costs": costs, "stops": stops})
