"""Other libraries' solvers. Each takes a meter and a seed; one that stops itself says why."""

import cma
import minionpy
import numpy as np
import scipy.optimize


def _pycma(fmin, meter, seed, **arguments):
    rng = np.random.default_rng(seed)
    width = meter.high - meter.low
    options = {"bounds": [meter.low, meter.high], "seed": seed, "verbose": -9}
    if np.ptp(width) > 0:
        options["CMA_stds"] = width / width.mean()

    def start():
        return meter.low + width * rng.uniform(0.1, 0.9, len(width))

    fmin(meter, start, 0.2 * width.mean(), options, **arguments)
    return "stopped"


def _minion(algorithm, meter, seed):
    solver = minionpy.Minimizer(
        lambda points: [meter(x) for x in points],
        list(zip(meter.low, meter.high, strict=True)),
        algo=algorithm,
        maxevals=meter.budget,
        seed=seed,
        options={"x_tol": -1.0, "f_tol": -1.0},
    )
    try:
        solver.optimize()
    except RuntimeError as error:  # its C++ core turns the meter's exception into text
        if "FinishedError" not in str(error):
            raise


def _scipy(solver, meter, seed, **arguments):
    solver(meter, list(zip(meter.low, meter.high, strict=True)), rng=seed, **arguments)
    return "stopped"


PEERS = {
    "pycma": lambda m, s: _pycma(cma.fmin2, m, s),
    "pycma IPOP": lambda m, s: _pycma(cma.fmin2, m, s, restarts=9),
    "pycma BIPOP": lambda m, s: _pycma(cma.fmin2, m, s, restarts=9, bipop=True),
    "pycma surrogate": lambda m, s: _pycma(cma.fmin_lq_surr2, m, s, restarts=9),
    "minionpy ARRDE": lambda m, s: _minion("ARRDE", m, s),
    "minionpy L-SHADE": lambda m, s: _minion("LSHADE", m, s),
    "scipy DE": lambda m, s: _scipy(scipy.optimize.differential_evolution, m, s),
    "scipy DE, no stop": lambda m, s: _scipy(
        scipy.optimize.differential_evolution, m, s, tol=0, maxiter=m.budget
    ),
    "scipy dual annealing": lambda m, s: _scipy(scipy.optimize.dual_annealing, m, s),
}
