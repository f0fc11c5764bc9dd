"""Other libraries' solvers. Each takes a meter and a seed; one that stops itself says why."""

from functools import partial

import cma
import numpy as np
import scipy.optimize

from benchmarks.continuous import minion
from benchmarks.continuous.runs import Foreign
from benchmarks.elsewhere import MINIONPY


def _pycma(fmin, meter, seed, diagonal=False, **arguments):
    rng = np.random.default_rng(seed)
    width = meter.high - meter.low
    options = {"bounds": [meter.low, meter.high], "seed": seed, "verbose": -9}
    options["CMA_diagonal"] = diagonal
    if np.ptp(width) > 0:
        options["CMA_stds"] = width / width.mean()

    def start():
        return meter.low + width * rng.uniform(0.1, 0.9, len(width))

    fmin(meter, start, 0.2 * width.mean(), options, **arguments)
    return "stopped"


def _scipy(solver, meter, seed, **arguments):
    solver(meter, list(zip(meter.low, meter.high, strict=True)), rng=seed, **arguments)
    return "stopped"


PEERS = {
    "pycma": lambda m, s: _pycma(cma.fmin2, m, s),
    "pycma IPOP": lambda m, s: _pycma(cma.fmin2, m, s, restarts=9),
    "pycma BIPOP": lambda m, s: _pycma(cma.fmin2, m, s, restarts=9, bipop=True),
    "pycma diagonal": lambda m, s: _pycma(cma.fmin2, m, s, diagonal=True, restarts=9),
    "pycma surrogate": lambda m, s: _pycma(cma.fmin_lq_surr2, m, s, restarts=9),
    "minionpy ARRDE": Foreign(MINIONPY, partial(minion.solve, "ARRDE")),
    "minionpy L-SHADE": Foreign(MINIONPY, partial(minion.solve, "LSHADE")),
    "scipy DE": lambda m, s: _scipy(scipy.optimize.differential_evolution, m, s),
    "scipy DE, no stop": lambda m, s: _scipy(
        scipy.optimize.differential_evolution, m, s, tol=0, maxiter=m.budget
    ),
    "scipy dual annealing": lambda m, s: _scipy(scipy.optimize.dual_annealing, m, s),
}
