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


class Adam(BaseModel):
    rate: Annotated[float, Field(ge=1e-5, le=1), et.Log()]
    amsgrad: bool


class SGD(BaseModel):
    momentum: Annotated[float, Field(ge=0, le=1)]
    warmup: Annotated[int, Field(ge=0, le=20)]


class Plan(BaseModel):
    solver: Adam | SGD
    clip: Annotated[float, Field(ge=0, le=5)] | None
    widths: Annotated[list[Annotated[int, Field(ge=1, le=8)]], Field(min_length=1, max_length=3)]
    batch: Literal[8, 16, 64, 512, 4096]
    decay: Annotated[float, Field(ge=0, le=1), et.Log(smallest=1e-6)]
    offset: Annotated[float, et.Around(3.0, scale=1.0)]
    order: Annotated[tuple[int, ...], et.Permutations(5)]
    sites: Annotated[tuple[int, ...], et.Subsets(8, size=2)] | None
    mix: Annotated[tuple[float, ...], et.Shares(3)]


def loss(p):
    adam = isinstance(p.solver, Adam)
    solver = abs(math.log10(p.solver.rate) + 3) if adam else 2 - p.solver.momentum
    sizes = abs(math.log2(p.batch) - 6) / 3 - sum(p.widths) / 8 + p.decay**0.2
    return solver + sizes + abs(p.offset - 4) + p.order.index(2) + p.mix[0] + (p.clip is None)


@cache
def compound():
    return et.minimize(loss, et.Params(Plan), et.DE(size=40), seed=1, budget=200)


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
