"""BBOB with no bounds. Both solvers start at one random point of [-4, 4]^d, with steps of 2."""

import cma
import numpy as np

import evotell as et

_STEP = 2


def _start(meter, seed):
    return np.random.default_rng(seed).uniform(-4, 4, len(meter.low))


def bipop(meter, seed):
    options = {"seed": seed, "verbose": -9}
    cma.fmin2(meter, _start(meter, seed), _STEP, options, restarts=9, bipop=True)


def ours(meter, seed):
    space = et.Around(_start(meter, seed), scale=_STEP)
    opt = et.Optimizer(space, et.Auto(self_stop=False), seed=seed, budget=meter.budget)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [meter(x) for x in batch.x])
