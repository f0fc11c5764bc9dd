"""Each solver takes a meter and a seed. The peers see every constraint, and start again if done."""

import cma
import numpy as np
import scipy.optimize

import evotell as et


def evotell(strategy, meter, seed):
    opt = et.Optimizer(
        et.Box(low=0, high=1, dim=meter.dim), strategy, seed=seed, budget=meter.budget
    )
    while not opt.done:
        batch = opt.ask()
        values, constraints = zip(*map(meter, batch.x), strict=True)
        opt.tell(batch, values, violation=np.clip(constraints, 0, None).sum(axis=1))
    return opt.result().reason


def pycma(meter, seed):
    rng = np.random.default_rng(seed)
    while True:
        options = {"bounds": [0, 1], "seed": int(rng.integers(1, 2**31)), "verbose": -9}
        start = rng.uniform(0.1, 0.9, meter.dim)
        cma.fmin_con2(meter.value, start, 0.2, meter.constraints, options=options)


def scipy_de(meter, seed):
    rng = np.random.default_rng(seed)
    constraint = scipy.optimize.NonlinearConstraint(meter.constraints, -np.inf, 0)
    while True:
        scipy.optimize.differential_evolution(
            meter.value, [(0, 1)] * meter.dim, constraints=constraint, tol=0, polish=False, rng=rng
        )


def slsqp(meter, seed):
    rng = np.random.default_rng(seed)
    constraint = {"type": "ineq", "fun": lambda x: -meter.constraints(x)}
    while True:
        scipy.optimize.minimize(
            meter.value,
            rng.random(meter.dim),
            method="SLSQP",
            bounds=[(0, 1)] * meter.dim,
            constraints=constraint,
            tol=1e-12,
        )


PEERS = {"pycma `fmin_con2`": pycma, "scipy DE": scipy_de, "scipy SLSQP": slsqp}
