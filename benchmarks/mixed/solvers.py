"""Each solver takes a problem, a budget and a seed, and gives the least error that it saw."""

import heapq
import warnings
from collections import deque
from typing import Annotated, Literal

import cmaes
import numpy as np
import optuna
from pydantic import Field, create_model

import evotell as et

WORKERS = 8

optuna.logging.set_verbosity(optuna.logging.ERROR)


def space_of(problem):
    reals = [Annotated[float, Field(ge=low, le=high)] for low, high in problem.reals]
    integers = [Annotated[int, Field(ge=low, le=high)] for low, high in problem.integers]
    choices = [Literal[tuple(range(count))] for count in problem.choices]
    fields = {f"v{i}": field for i, field in enumerate(reals + integers + choices)}
    return et.Params(create_model("Point", **fields))


def split(problem, point):
    """A point's reals, integers and choices."""
    values, reals = list(vars(point).values()), len(problem.reals)
    integers = reals + len(problem.integers)
    return values[:reals], values[reals:integers], values[integers:]


def result(problem, strategy, budget, seed, workers=WORKERS):
    """A run on simulated workers whose times are log-normal, so that results come in any order."""
    opt = et.Optimizer(space_of(problem), strategy, seed=seed, budget=budget)
    rng, now, running = np.random.default_rng(seed), 0.0, []
    while not opt.done:
        for candidate in opt.ask(workers - len(running)):
            heapq.heappush(running, (now + rng.lognormal(0, 0.5), candidate.id, candidate))
        if running:
            now, _, candidate = heapq.heappop(running)
            opt.tell(candidate, problem.error(*split(problem, candidate.x)))
    return opt.result()


def auto(problem, budget, seed):
    return result(problem, et.Auto(), budget, seed).f


def catcma(problem, budget, seed):
    """Whole generations that fill the workers, and a restart whenever it stops."""
    spent, least = 0, np.inf
    while spent < budget:
        solver = cmaes.CatCMAwM(
            problem.reals,
            [list(range(low, high + 1)) for low, high in problem.integers],
            problem.choices or None,
            population_size=max(WORKERS, 4 + int(3 * np.log(problem.dim))),
            seed=seed + spent,
        )
        with warnings.catch_warnings(action="ignore"):
            while spent < budget and not solver.should_stop():
                points = [solver.ask() for _ in range(solver.population_size)]
                errors = [
                    problem.error(
                        p.x, p.z.astype(int).tolist(), p.c.argmax(axis=1) if problem.choices else []
                    )
                    for p in points
                ]
                solver.tell(list(zip(points, errors, strict=True)))
                least, spent = min(least, *errors[: budget - spent]), spent + len(points)
    return least


def optuna_cma(problem, budget, seed):
    """With its margin for integers, and 8 trials open. It draws choices at random."""
    with warnings.catch_warnings(action="ignore"):
        sampler = optuna.samplers.CmaEsSampler(
            seed=seed, with_margin=True, warn_independent_sampling=False
        )
        study, running = optuna.create_study(sampler=sampler), deque()
        for asked in range(budget + WORKERS - 1):
            if asked < budget:
                t = study.ask()
                x = [t.suggest_float(f"x{i}", *bounds) for i, bounds in enumerate(problem.reals)]
                z = [t.suggest_int(f"z{i}", *bounds) for i, bounds in enumerate(problem.integers)]
                c = [
                    t.suggest_categorical(f"c{i}", range(n)) for i, n in enumerate(problem.choices)
                ]
                running.append((t, problem.error(x, z, c)))
            if asked >= WORKERS - 1:
                study.tell(*running.popleft())
    return study.best_value
