"""Problems with known optima. An error is 0 at the optimum, in the problem's own units."""

import itertools
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, create_model

import evotell as et

TIMES = np.linspace(0, 5, 20)


def _two_wells(z):
    return min(z @ z, 0.3 + 0.5 * np.square(z - 2).sum())


def _decay(z):
    size, rate, floor = np.resize(z, 3) + np.array([2.5, 1.3, 0.5])
    misfit = size * np.exp(-rate * TIMES) + floor - 2.5 * np.exp(-1.3 * TIMES) - 0.5
    return misfit @ misfit + z[3:] @ z[3:]


def _rosenbrock(z):
    x = z + 1
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def _styblinski(z):
    x = z - 2.903534027771177
    return np.sum(x**4 - 16 * x**2 + 5 * x) / 2 + 39.16616570377141 * len(z)


def _levy(z):
    w = np.pi * z / 4
    return np.sin(w[0]) ** 2 + np.sum((z / 4) ** 2 * (1 + 10 * np.sin(np.roll(w, 1) + 1) ** 2))


SHAPES = {
    "ellipsoid": lambda z: np.square(z.cumsum()) @ np.logspace(0, 3, len(z)),
    "cone": lambda z: np.abs(z.cumsum()).sum(),
    "flat bottom": lambda z: max(z @ z - 1, 0),
    "Rosenbrock": _rosenbrock,
    "decay": _decay,
    "two wells": _two_wells,
    "Styblinski-Tang": _styblinski,
    "Levy": _levy,
    "Rastrigin": lambda z: np.sum(z.cumsum() ** 2 + 20 * np.sin(np.pi * z.cumsum()) ** 2),
    "Griewank": lambda z: z @ z / 40 + 1 - np.prod(np.cos(3 * z / np.sqrt(1 + np.arange(len(z))))),
}
"""Functions whose least value is 0, at 0."""


@dataclass(frozen=True)
class Problem:
    space: et.Space
    error: object
    value: object = None
    """What the optimizer is told, if that is not the error."""


def numbers(shape, disguise, rng):
    """A shape in 2 to 4 variables, with its optimum anywhere in the box."""
    dim, f = int(rng.integers(2 + (shape == "decay"), 5)), SHAPES[shape]
    best = rng.uniform(-3, 3, dim).round(1)
    low, high = np.full(dim, -5.0), np.full(dim, 5.0)
    error = value = lambda x: float(f(x - best))
    space = et.Box(low=low, high=high)
    match disguise:
        case "wide bounds":
            wide = 10 ** rng.uniform(2, 6)
            # As often as not, one bound is natural, such as 0 for a rate, and the other generous.
            low *= np.where(rng.random(dim) < 0.3, 1, wide * rng.uniform(0.3, 1, dim))
            space = et.Box(low=low, high=high * wide * rng.uniform(0.3, 1, dim))
        case "sentinel" | "wall":
            edge, huge = best[0] + rng.uniform(0.2, 1.5), 10 ** rng.uniform(9, 30)
            above = (lambda over: huge) if disguise == "sentinel" else lambda o: np.expm1(20 * o)
            value = lambda x: error(x) + (above(x[0] - edge) if x[0] > edge else 0)  # noqa: E731
        case "shift and scale":
            scale, shift = 10 ** rng.uniform(-9, 9), rng.normal() * 10 ** rng.uniform(0, 6)
            value = lambda x: scale * (error(x) + shift)  # noqa: E731
        case "6 digits":
            shift = rng.choice([0, rng.uniform(1, 9)])
            value = lambda x: float(f"{error(x) + shift:.6g}")  # noqa: E731
        case "grid":
            space = et.Lattice(low=low, high=high, step=0.1)
        case "big integers":
            unit = 10 ** int(rng.integers(1, 8))
            space = et.Lattice(low=low * unit, high=high * unit, step=1)
            error = value = lambda x: float(f(x / unit - best))
    return Problem(space, error, value)


def mixed(shape, rng):
    """Two reals, an integer and a choice, which moves the reals' optimum and has a price."""
    best, moves = rng.uniform(-2, 2, 3).round(), rng.uniform(-1.5, 1.5, (4, 2))
    prices = rng.permutation([0, *rng.uniform(0.05, 2, 3)])
    real, whole = Annotated[float, Field(ge=-5, le=5)], Annotated[int, Field(ge=-6, le=9)]
    model = create_model("Point", a=real, b=real, n=whole, kind=Literal[0, 1, 2, 3])

    def error(x):
        z = np.array([x.a, x.b, x.n]) - best - [*moves[x.kind], 0]
        return float(SHAPES[shape](z) + prices[x.kind])

    return Problem(et.Params(model), error)


def _less_least(space, f, points):
    least = f(points).min()
    return Problem(space, lambda x: float(f(x[None])[0] - least))


def bits(kind, rng, n=18):
    """Small enough to find the optimum by trying every string."""
    pairs = rng.integers(-9, 10, (n, n)) * (rng.random((n, n)) < 0.3)
    weight, worth = rng.integers(1, 50, (2, n))
    table, near = rng.random((n, 16)), np.array([rng.choice(n, 4, False) for _ in range(n)])
    f = {
        "quadratic": lambda x: np.vecdot(x @ pairs, x),
        "knapsack": lambda x: 9 * (x @ weight - weight.sum() // 2).clip(0) - x @ worth,
        "NK": lambda x: table[np.arange(n), x[:, near] @ [1, 2, 4, 8]].sum(axis=1),
    }[kind]
    return _less_least(et.Bits(n), f, np.arange(2**n)[:, None] >> np.arange(n) & 1)


def orders(kind, rng, n=9):
    """Small enough to find the optimum by trying every order."""
    times, places = rng.integers(1, 50, (4, n)), rng.random((n, 2)) @ [1, 1j]

    def makespan(x):
        ends = np.zeros(x.shape)
        for machine in times:
            total = machine[x].cumsum(axis=1)
            ends = total + np.maximum.accumulate(ends - total + machine[x], axis=1)
        return ends[:, -1]

    f = {
        "tour": lambda x: np.abs(places[x] - places[np.roll(x, 1, axis=1)]).sum(axis=1),
        "flow shop": makespan,
        "tardiness": lambda x: np.vecdot(
            times[1][x], (times[0][x].cumsum(axis=1) - 3 * times[2][x]).clip(0)
        ),
    }[kind]
    return _less_least(et.Permutations(n), f, np.array(list(itertools.permutations(range(n)))))
