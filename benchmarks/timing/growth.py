"""Fits, workers, and the same job at ten times the size."""

from collections import deque
from contextlib import suppress
from functools import partial

import dfols
import numpy as np
import optuna
import scipy.optimize

import evotell as et
from benchmarks.timing import loops, peers
from benchmarks.timing.comparisons import Comparison, box
from benchmarks.timing.meter import HIGH, LOW, Run, rippled

ENDLESS = et.Auto(self_stop=False)


def residuals(count, x):
    times = np.linspace(0, 3, count)[:, None]
    return np.sin(times * x[::2] + x[1::2]).sum(axis=1) - np.sin(5 * times[:, 0])


def trade(x):
    return np.stack([rippled(x), rippled(x - 1)], axis=-1)


def fitting(dim, meter, seed):
    opt = et.Optimizer(box(dim), ENDLESS, seed=seed, budget=loops.BUDGET)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, residuals=[meter(x) for x in batch.x])


def least_squares(dim, meter, seed):
    start = np.random.default_rng(seed).uniform(LOW, HIGH, dim)
    scipy.optimize.least_squares(meter, start, bounds=(LOW, HIGH))


def dfo_ls(dim, meter, seed):
    start, bounds = (
        np.random.default_rng(seed).uniform(LOW, HIGH, dim),
        np.full((dim, 2), (LOW, HIGH)),
    )
    with suppress(np.linalg.LinAlgError):
        dfols.solve(meter, start, bounds=tuple(bounds.T), do_logging=False)


def trading(strategy, dim, meter, seed):
    opt = et.ParetoOptimizer(box(dim), strategy, objectives=2, seed=seed, budget=loops.BUDGET)
    while not opt.done:
        x = (batch := opt.ask()).x
        opt.tell(batch, meter(x, len(x)))


def ahead(strategy, dim, workers, meter, seed):
    opt, out = et.Optimizer(box(dim), strategy, seed=seed, budget=loops.BUDGET), deque()
    while not opt.done:
        out.extend(opt.ask(workers - len(out)))
        opt.tell(out[0], meter(out.popleft().x))


def fits():
    for dim, count in ((4, 50), (20, 2000)):
        mine, *theirs = (
            Run(partial(solve, dim), 600, 1, partial(residuals, count), True)
            for solve in (fitting, dfo_ls, least_squares)
        )
        for name, peer in zip(("DFO-LS", "scipy"), theirs, strict=True):
            yield Comparison(f"{dim} variables, {count:,} residuals", mine, {name: peer}, 0.5)


def workers():
    for dim in (4, 30):
        mine = Run(partial(ahead, ENDLESS, dim, 8), 2000, 1, rippled, True)
        theirs = Run(partial(peers.optuna_trials, optuna.samplers.CmaEsSampler, dim), 300)
        yield Comparison(f"`Auto`, {dim}, 8 out", mine, {"Optuna's `CmaEsSampler`": theirs}, 0.5)


def tenfold():
    def uneven(solve, evaluations, function=rippled):
        return Run(solve, evaluations, 1, function, True)

    def batches(strategy, dim, evaluations):
        return uneven(partial(loops.batches, strategy, box(dim)), evaluations)

    jobs = {
        "`Auto`, 200 variables": lambda k: batches(ENDLESS, 20 * k, 5000),
        "`Auto`, 80 out": lambda k: uneven(partial(ahead, ENDLESS, 20, 8 * k), 3000),
        "`Auto`, 50,000 evaluations": lambda k: batches(ENDLESS, 20, 5000 * k),
        "`CMAES`, 1,000 members": lambda k: batches(et.CMAES(size=100 * k), 20, 10_000),
        "A fit, 40 variables": lambda k: uneven(
            partial(fitting, 4 * k), 400, partial(residuals, 200)
        ),
        "A fit, 2,000 residuals": lambda k: uneven(
            partial(fitting, 4), 400, partial(residuals, 200 * k)
        ),
        "A front, 100 variables": lambda k: uneven(partial(trading, None, 10 * k), 500, trade),
        "`NSGA2`, 1,000 members": lambda k: uneven(
            partial(trading, et.NSGA2(size=100 * k), 10), 10_000, trade
        ),
    }
    for label, job in jobs.items():
        # An evaluation that has ten times the numbers is ten times the job.
        larger = "variables" in label or "residuals" in label
        yield Comparison(label, job(10), {"a tenth": job(1)}, 10 if larger else 1.5)
