"""Other libraries' loops. Each takes the numbers of variables and members, a meter and a seed."""

import random
import warnings

import cma
import cmaes
import numpy as np
import optuna
import scipy.optimize
from inspyred import ec
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.es import ES
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.optimize import minimize

from benchmarks.timing.meter import HIGH, LOW
from benchmarks.timing.terms import DIAGONAL_ABOVE, bounds, start

optuna.logging.set_verbosity(optuna.logging.ERROR)


def pycma(dim, size, meter, seed):
    options = {"bounds": [LOW, HIGH], "seed": seed, "verbose": -9}
    options |= {"CMA_diagonal": dim > DIAGONAL_ABOVE} | ({"popsize": size} if size else {})
    solver = cma.CMAEvolutionStrategy(start(dim, seed), 2, options)
    while not solver.stop():
        points = solver.ask()
        solver.tell(points, meter(np.array(points), len(points)).tolist())


def cmaes_(dim, size, meter, seed):
    kind = cmaes.SepCMA if dim > DIAGONAL_ABOVE else cmaes.CMA
    solver = kind(start(dim, seed), 2.0, seed=seed, population_size=size)
    while not solver.should_stop():
        points = [solver.ask() for _ in range(size)]
        solver.tell(list(zip(points, meter(np.array(points), size), strict=True)))


def scipy_de(dim, size, meter, seed):
    scipy.optimize.differential_evolution(
        lambda columns: meter(columns.T, columns.shape[1]),
        bounds(dim),
        init=np.random.default_rng(seed).uniform(LOW, HIGH, (max(size, 5), dim)),
        rng=seed,
        tol=0,
        polish=False,
        updating="deferred",
        vectorized=True,
    )


def _pymoo(algorithm, dim, meter, seed):
    class Metered(Problem):
        def _evaluate(self, x, out):
            out["F"] = meter(x, len(x))

    with warnings.catch_warnings(action="ignore"):
        minimize(Metered(dim, xl=LOW, xu=HIGH), algorithm, NoTermination(), seed=seed)


def pymoo_de(dim, size, meter, seed):
    _pymoo(DE(max(size, 6)), dim, meter, seed)


def pymoo_ga(dim, size, meter, seed):
    _pymoo(GA(size, eliminate_duplicates=False), dim, meter, seed)


def pymoo_es(dim, size, meter, seed):
    _pymoo(ES(n_offsprings=size, pop_size=size // 4), dim, meter, seed)


def inspyred(model, dim, size, meter, seed, *, genes="reals"):
    algorithm = model(random.Random(seed))
    algorithm.terminator = lambda **_: False
    if genes == "tours":
        variators = ec.variators
        algorithm.variator = [variators.partially_matched_crossover, variators.inversion_mutation]
    generate = {
        "reals": lambda random, args: [random.uniform(LOW, HIGH) for _ in range(dim)],
        "bits": lambda random, args: random.choices((0, 1), k=dim),
        "tours": lambda random, args: random.sample(range(dim), dim),
    }
    algorithm.evolve(
        generate[genes],
        lambda candidates, args: meter(candidates, len(candidates)),
        size,
        maximize=False,
        bounder=ec.Bounder(LOW, HIGH) if genes == "reals" else None,
    )


def optuna_trials(sampler, dim, meter, seed):
    """Optuna's ask and tell, with the sampler that `sampler(seed=)` makes."""
    study = optuna.create_study(sampler=sampler(seed=seed))
    names = [f"x{i}" for i in range(dim)]
    while True:
        trial = study.ask()
        x = [trial.suggest_float(name, LOW, HIGH) for name in names]
        study.tell(trial, meter(np.array(x)))
