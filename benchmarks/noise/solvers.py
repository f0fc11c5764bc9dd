"""Each solver minimises a noisy function of a matrix on [-5, 5]^dim, and gives its answer."""

import cma
import numpy as np

import evotell as et
from evotell.controllers.noisy import Noisy


def optimize(f, dim, budget, seed, strategy):
    opt = et.Optimizer(et.Box(low=-5, high=5, dim=dim), strategy, seed=seed, budget=budget)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, f(batch.x))
    return opt.result()


def noisy(f, dim, budget, seed):
    return optimize(f, dim, budget, seed, Noisy(inner=et.CMAES())).x


def plain(f, dim, budget, seed):
    return optimize(f, dim, budget, seed, et.IPOP(inner=et.CMAES())).x


def pycma(f, dim, budget, seed, size_factor=1):
    """Its final mean. It averages up to 10,000 repeats, and may finish its last generation."""
    options = {
        "seed": seed + 1,
        "verbose": -9,
        "maxfevals": budget,
        "popsize_factor": size_factor,
        "tolstagnation": 10**9,
        "maxiter": 10**9,
    }
    handler = cma.NoiseHandler(dim, maxevals=[1, 1, 10_000], aggregate=np.mean)
    start = np.random.default_rng(seed).uniform(-4, 4, dim)
    _, search = cma.fmin2(lambda x: f(np.array([x]))[0], start, 2, options, noise_handler=handler)
    return search.result.xfavorite
