"""Each solver takes a problem, a budget, a seed and a number of workers, and gives its values.

Workers finish in the order in which they started, so that as many candidates are always out.
"""

import warnings
from collections import deque
from typing import Annotated, Literal

import numpy as np
import optuna
import pybobyqa
from pydantic import Field, create_model

import evotell as et
from benchmarks.small.problem import Choice, Real, Whole


def space_of(problem):
    def field(variable):
        if isinstance(variable, Choice):
            return Literal[*variable]
        bounds = Field(ge=variable.low, le=variable.high)
        if isinstance(variable, Whole):
            return Annotated[int, bounds]
        return Annotated[float, bounds, et.Log()] if variable.log else Annotated[float, bounds]

    fields = {f"x{i}": field(variable) for i, variable in enumerate(problem.variables)}
    return et.Params(create_model("Point", **fields))


def ours(strategy, problem, budget, seed, workers, *, told=True):
    """Unless `told`, the strategy does not hear of the budget."""
    space, values, out = space_of(problem), [], deque()
    opt = et.Optimizer(space, strategy, seed=seed, budget=budget if told else None)
    while len(values) < budget and not opt.done:
        out.extend(opt.ask(workers - len(out)))
        values.append(float(problem.f(list(vars(out[0].x).values()))))
        opt.tell(out.popleft(), values[-1])
    return values


def random_search(problem, budget, seed, workers):
    shares = np.random.default_rng(seed).random((budget, len(problem.variables)))
    return [float(problem.f(problem.at(row))) for row in shares]


def tpe(problem, budget, seed, workers):
    def suggest(trial, name, variable):
        match variable:
            case Real(low, high, log):
                return trial.suggest_float(name, low, high, log=log)
            case Whole(low, high):
                return trial.suggest_int(name, low, high)
        return trial.suggest_categorical(name, variable)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study, values = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)), []
    for number in range(budget):
        if number >= workers:
            study.tell(number - workers, values[number - workers])
        trial = study.ask()
        point = [suggest(trial, f"x{i}", v) for i, v in enumerate(problem.variables)]
        values.append(float(problem.f(point)))
    return values


class SpentError(Exception):
    """Raised through Py-BOBYQA, whose own count includes the points that it repeats."""


def bobyqa(problem, budget, seed, workers):
    """A series of random starts for each worker. It rounds, and a repeated point is free."""
    rng, n, seen = np.random.default_rng(seed), len(problem.variables), {}
    settings = {"bounds": (np.zeros(n), np.ones(n)), "rhobeg": 0.2, "rhoend": 1e-3}
    np.random.seed(seed)  # noqa: NPY002
    worker = 1

    def f(shares):
        if (point := tuple(problem.at(shares))) not in seen:
            if len(seen) == budget * worker // workers:
                raise SpentError
            seen[point] = float(problem.f(point))
        return seen[point]

    while worker <= workers:
        try:
            with warnings.catch_warnings(action="ignore"):
                pybobyqa.solve(f, rng.random(n), do_logging=False, **settings)
        except SpentError:
            worker += 1
    return list(seen.values())
