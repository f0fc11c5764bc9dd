"""Each solver takes a problem, a budget and a seed, and gives the best point that it saw."""

import heapq
import math
import warnings
from collections import deque
from operator import itemgetter
from typing import Annotated, Literal

import cmaes
import numpy as np
import optuna
from pydantic import Field, create_model

import evotell as et

WORKERS = 8
PENALTY = 1e9

optuna.logging.set_verbosity(optuna.logging.ERROR)


def space_of(problem):
    reals = [Annotated[float, Field(ge=low, le=high)] for low, high in problem.reals]
    integers = [Annotated[int, Field(ge=low, le=high)] for low, high in problem.integers]
    choices = [Literal[*map(str, range(count))] for count in problem.choices]  # with no order
    fields = {f"v{i}": field for i, field in enumerate(reals + integers + choices)}
    return et.Params(create_model("Point", **fields))


def split(problem, point):
    """A point's reals, integers and choices."""
    values, reals = list(vars(point).values()), len(problem.reals)
    integers = reals + len(problem.integers)
    return values[:reals], values[reals:integers], list(map(int, values[integers:]))


def result(problem, strategy, budget, seed, workers=WORKERS):
    """A run on simulated workers whose times are log-normal, so that results come in any order."""
    opt = et.Optimizer(space_of(problem), strategy, seed=seed, budget=budget)
    rng, now, running = np.random.default_rng(seed), 0.0, []
    while not opt.done:
        for candidate in opt.ask(workers - len(running)):
            heapq.heappush(running, (now + rng.lognormal(0, 0.5), candidate.id, candidate))
        if running:
            now, _, candidate = heapq.heappop(running)
            x, z, c = split(problem, candidate.x)
            opt.tell(candidate, problem.loss(x, z, c), violation=problem.violation(x))
    return opt.result()


def auto(problem, budget, seed):
    return split(problem, result(problem, et.Auto(), budget, seed).x)


def penalized(problem, x, z, c):
    """One number that ranks points as evotell does, which is all that the peers look at."""
    loss, violation = problem.loss(x, z, c), problem.violation(x)
    if math.isnan(loss):
        return PENALTY**2
    return PENALTY * (1 + violation) if violation > 0 else loss


def catcma(problem, budget, seed):
    """Whole generations that fill the workers, and a restart whenever it stops."""
    seen = []
    while len(seen) < budget:
        solver = cmaes.CatCMAwM(
            problem.reals,
            [list(range(low, high + 1)) for low, high in problem.integers],
            problem.choices or None,
            population_size=max(WORKERS, 4 + int(3 * np.log(problem.dim))),
            seed=seed + len(seen),
        )
        with warnings.catch_warnings(action="ignore"):
            while len(seen) < budget and not solver.should_stop():
                asked = [solver.ask() for _ in range(solver.population_size)]
                points = [
                    (p.x, p.z.astype(int).tolist(), p.c.argmax(axis=1) if problem.choices else [])
                    for p in asked
                ]
                losses = [penalized(problem, *point) for point in points]
                solver.tell(list(zip(asked, losses, strict=True)))
                seen += zip(losses, points, strict=True)
    return min(seen[:budget], key=itemgetter(0))[1]


def optuna_cma(problem, budget, seed):
    """With its margin for integers, and 8 trials open. It draws choices at random."""
    with warnings.catch_warnings(action="ignore"):
        sampler = optuna.samplers.CmaEsSampler(
            seed=seed, with_margin=True, warn_independent_sampling=False
        )
        study, running, seen = optuna.create_study(sampler=sampler), deque(), []
        for asked in range(budget + WORKERS - 1):
            if asked < budget:
                t = study.ask()
                x = [t.suggest_float(f"x{i}", *bounds) for i, bounds in enumerate(problem.reals)]
                z = [t.suggest_int(f"z{i}", *bounds) for i, bounds in enumerate(problem.integers)]
                c = [
                    t.suggest_categorical(f"c{i}", range(n)) for i, n in enumerate(problem.choices)
                ]
                seen.append((penalized(problem, x, z, c), (x, z, c)))
                running.append((t, seen[-1][0]))
            if asked >= WORKERS - 1:
                study.tell(*running.popleft())
    return min(seen, key=itemgetter(0))[1]
