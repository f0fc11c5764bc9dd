"""A run of each kind that a report must show."""

import math
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

import evotell as et

TIMES = np.linspace(0, 6, 60)
SCRIPT = "<script>window.ran = true</script>"


class Uptake(BaseModel):
    law: Literal["linear", "saturating"]
    rate: Annotated[float, Field(ge=0.01, le=100), et.Log()]
    decay: Annotated[float, Field(ge=0.05, le=2)]
    gain: Annotated[float, Field(ge=0.5, le=5)]
    drift: Annotated[float, Field(ge=0, le=0.1)]


def _uptake(p):
    if p.rate > 30:
        raise ArithmeticError("the solver diverged")
    taken = 1 - np.exp(-p.rate * TIMES)
    response = taken if p.law == "linear" else taken / (0.5 + taken)
    return p.gain * response * np.exp(-p.decay * TIMES) + p.drift * TIMES


@cache
def calibration(budget=300):
    truth = Uptake.model_construct(law="saturating", rate=1.5, decay=0.4, gain=3, drift=-0.004)
    measured = _uptake(truth) + np.random.default_rng(1).normal(0, 0.02, len(TIMES))
    return et.fit(lambda p: _uptake(p) - measured, et.Params(Uptake), seed=1, budget=budget)


class Beam(BaseModel):
    width: Annotated[float, Field(ge=0.01, le=0.1)]
    height: Annotated[float, Field(ge=0.02, le=0.3)]


@cache
def design():
    def mass(beam):
        stress = 6e4 / (beam.width * beam.height**2) / 250e6
        limits = {"stress": stress - 1, "slenderness": beam.height / beam.width - 5}
        limits["clearance"] = beam.height - 0.25
        return et.WithOutputs(et.Constrained(7850 * beam.width * beam.height, limits), load=stress)

    return et.minimize(mass, et.Params(Beam), seed=1, budget=200)


@cache
def front():
    def tradeoff(beam):
        area, stiffness = beam.width * beam.height, 1e5 * beam.width * beam.height**3
        objectives = {"mass": 7850 * area, "stiffness": stiffness}
        return et.Constrained(objectives, {"slenderness": beam.height / beam.width - 5})

    objectives = {"mass": "min", "stiffness": "max"}
    return et.pareto(tradeoff, et.Params(Beam), objectives=objectives, seed=1, budget=200)


@cache
def order():
    cities = np.random.default_rng(1).random((30, 2))

    def length(x):
        return np.linalg.norm(cities[x] - cities[np.roll(x, 1)], axis=1).sum()

    return et.minimize(length, et.Permutations(30), seed=1, budget=400)


@cache
def single():
    return et.maximize(np.sum, et.Box(low=0, high=1, dim=2), seed=1, budget=1)


@cache
def failed():
    optimizer = et.Optimizer(et.Params(Beam), et.CMAES(), seed=1, budget=30)
    while not optimizer.done:
        for candidate in optimizer.ask():
            optimizer.fail(candidate, "no licence" if candidate.id % 3 else None)
    return optimizer


class Hostile(BaseModel):
    choice: Literal["<script>window.ran = true</script>", "=1+1", "$\\frac$", "温度\x01", "'q"]
    x: Annotated[float, Field(ge=-1, le=1)]


@cache
def hostile():
    optimizer = et.Optimizer(et.Params(Hostile), et.DE(), seed=1, budget=60)
    while not optimizer.done:
        for candidate in optimizer.ask():
            if candidate.x.x > 0.5:
                optimizer.fail(candidate, f"{SCRIPT} {{{{ 7 * 7 }}}} \udcff {'long' * 100}")
            else:
                value = math.cos(candidate.x.x) - len(candidate.x.choice)
                optimizer.tell(candidate, value, violation={SCRIPT: -1}, outputs={"@a": 1.5})
    return optimizer
