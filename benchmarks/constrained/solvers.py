"""Each solver takes a meter and a seed. The peers start again when they are done."""

import numpy as np
import scipy.optimize

import evotell as et
from benchmarks.constrained.problems import TOLERANCE


def evotell(strategy, meter, seed):
    opt = et.Optimizer(
        et.Box(low=0, high=1, dim=meter.dim), strategy, seed=seed, budget=meter.budget
    )
    while not opt.done:
        for candidate in opt.ask():
            value, below, equal = meter(candidate.x)
            opt.tell(candidate, value, violation=[*below, *(et.Equal(h, TOLERANCE) for h in equal)])
    return opt.result().reason


def slsqp(meter, seed):
    _restarts(meter, seed, [{"type": "ineq", "fun": lambda x: -meter.constraints(x)}])


def slsqp_exact(meter, seed):
    below = {"type": "ineq", "fun": lambda x: -meter.recalled(x)[1]}
    _restarts(meter, seed, [below, {"type": "eq", "fun": lambda x: meter.recalled(x)[2]}])


def _restarts(meter, seed, constraints):
    rng, bounds = np.random.default_rng(seed), [(0, 1)] * meter.dim
    while True:
        start = rng.random(meter.dim)
        scipy.optimize.minimize(
            meter.value, start, method="SLSQP", bounds=bounds, constraints=constraints, tol=1e-12
        )
