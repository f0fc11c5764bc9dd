"""Orders with numbers, subsets and shares, and their usual encodings under pycma."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import cma
import numpy as np
from pydantic import create_model
from scipy.spatial.distance import cdist

import evotell as et


@dataclass(frozen=True)
class Problem:
    space: et.Space
    f: Callable
    keys: int
    """How many numbers from 0 to 1 the encoding has."""
    decode: Callable


def _ordered(items, numbers, f):
    model = create_model(
        "Plan",
        order=Annotated[np.ndarray, et.Permutations(items)],
        numbers=Annotated[np.ndarray, et.Box(low=0, high=1, dim=numbers)],
        __config__={"arbitrary_types_allowed": True},
    )

    def decode(keys):
        return model(order=keys[:items].argsort(), numbers=keys[items:])

    return Problem(et.Params(model), lambda p: f(p.order, p.numbers), items + numbers, decode)


def _subset(n, size, f):
    return Problem(et.Subsets(n, size=size), f, n, lambda keys: np.sort(keys.argsort()[-size:]))


def _shares(n, f):
    return Problem(et.Shares(n), f, n, lambda keys: (keys + 1e-300) / (keys + 1e-300).sum())


def flow_shop(rng):
    """Jobs pass through machines, whose speeds cost energy."""
    work = rng.uniform(1, 10, (15, 4))

    def f(order, numbers):
        speeds, ends = 0.5 + 1.5 * numbers, np.zeros(15)
        for times in (work[order] / speeds).T:
            totals = times.cumsum()
            ends = totals + np.maximum.accumulate(ends - totals + times)
        return ends[-1] + 6 * (speeds**2).sum()

    return _ordered(15, 4, f)


def touching_tour(rng):
    """The shortest tour that touches each of some circles."""
    centres = rng.random(12) + 1j * rng.random(12)

    def f(order, numbers):
        stops = (centres + 0.05 * np.exp(2j * np.pi * numbers))[order]
        return np.abs(stops - np.roll(stops, 1)).sum()

    return _ordered(12, 12, f)


def tardiness(rng):
    """One machine, on which each of three kinds of job can be hurried at a price."""
    times, weights, due = rng.uniform(1, 10, (3, 20)) * [[1], [1], [7]]

    def f(order, numbers):
        ends = (times * (1 - 0.6 * numbers[np.arange(20) % 3]))[order].cumsum()
        return weights[order] @ np.maximum(ends - due[order], 0) + 400 * numbers @ numbers

    return _ordered(20, 3, f)


def row_layout(rng):
    """Departments in a row, with gaps that trade the cost of flows against that of noise."""
    flows = np.triu(rng.exponential(1, (10, 10)) * (rng.random((10, 10)) < 0.4), 1)
    widths, noise = rng.uniform(1, 3, (2, 10))

    def f(order, numbers):
        places = np.empty(10)
        places[order] = (widths[order] + np.r_[0, 2 * numbers]).cumsum() - widths[order] / 2
        nuisance = noise[order[1:]] * noise[order[:-1]] / (0.3 + 2 * numbers)
        return (flows * np.abs(places - places[:, None])).sum() + nuisance.sum()

    return _ordered(10, 9, f)


def depots(rng):
    distances = cdist(rng.random((40, 2)), rng.random((200, 2)))
    return _subset(40, 5, lambda chosen: distances[chosen].min(axis=0).mean())


def sensors(rng):
    """The variance that is left of a random field."""
    sites = rng.random((60, 2))
    kernel = np.exp(-cdist(sites, sites) / 0.3)

    def f(chosen):
        seen = kernel[chosen]
        return 1 - np.mean(seen * np.linalg.solve(seen[:, chosen], seen)) * len(chosen)

    return _subset(60, 8, f)


def features(rng):
    x = rng.normal(size=(60, 8)) @ rng.normal(size=(8, 50)) + rng.normal(size=(60, 50))
    y = x[:, :15] @ rng.normal(size=15) + rng.normal(size=60)
    return _subset(50, 6, lambda chosen: np.linalg.lstsq(x[:, chosen], y)[1].item())


def diversity(rng):
    likeness = np.triu(rng.random((80, 80)), 1)
    return _subset(80, 12, lambda chosen: likeness[np.ix_(chosen, chosen)].sum())


def _returns(rng, assets):
    factors = rng.normal(size=(250, 3)) @ rng.normal(0.5, 0.5, (3, assets))
    return factors + rng.normal(rng.uniform(0, 0.4, assets), 1, (250, assets))


def portfolio(rng):
    returns = _returns(rng, 12)
    return _shares(12, lambda shares: (returns @ shares).var() - 3 * (returns @ shares).mean())


def blend(rng):
    """Pigments whose mixture should have a given spectrum."""
    spectra = np.exp(-((np.linspace(0, 1, 40)[:, None] - rng.random(6)) ** 2) / 0.05)
    goal = np.exp(-3 * spectra @ rng.dirichlet(np.ones(6))) + rng.normal(0, 0.01, 40)
    return _shares(6, lambda shares: np.square(np.exp(-3 * spectra @ shares) - goal).sum())


def shortfall(rng):
    """The mean of the worst tenth of the outcomes, which has kinks."""
    returns = _returns(rng, 10)
    return _shares(10, lambda shares: -np.sort(returns @ shares)[:25].mean())


def campaign(rng):
    """Channels that pay only above a threshold, so that there are many optima."""
    gains, thresholds = rng.uniform(1, 2, 8), rng.uniform(0.1, 0.35, 8)
    return _shares(8, lambda shares: -gains @ (shares**3 / (shares**3 + thresholds**3)))


_MAKERS = {
    "An order with numbers": (flow_shop, touching_tour, tardiness, row_layout),
    "Subsets": (depots, sensors, features, diversity),
    "Shares": (portfolio, blend, shortfall, campaign),
}
_BY_NAME = {make.__name__: make for makers in _MAKERS.values() for make in makers}
FAMILIES = {
    family: [f"{make.__name__} 2" for make in makers]  # the defaults were chosen on instance 1
    for family, makers in _MAKERS.items()
}


def problem(name):
    kind, instance = name.split()
    return _BY_NAME[kind](np.random.default_rng(int(instance)))


def pycma(problem, seed, budget):
    """The values that it meets, in order. It restarts with twice the population."""
    values, rng = [], np.random.default_rng(seed)
    options = {"bounds": [0, 1], "seed": seed + 1, "verbose": -9}
    while len(values) < budget:
        search = cma.CMAEvolutionStrategy(rng.uniform(0.3, 0.7, problem.keys), 0.25, options)
        while not search.stop() and len(values) < budget:
            points = search.ask()
            values += [float(problem.f(problem.decode(keys))) for keys in points]
            search.tell(points, values[-len(points) :])
        options |= {"popsize": 2 * search.popsize, "seed": options["seed"] + 1000}
    return values[:budget]
