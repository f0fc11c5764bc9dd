"""The problems. Each minimizes, and gives objectives and constraints for a matrix of points."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

MAIN = (
    *("biobj-2-10", "biobj-8-10", "biobj-29-5", "biobj-45-5"),
    *("zdt3-2-10", "wfg4-3-10", "dtlz2-5-10", "welded_beam", "osy", "carside"),
)
HELD_OUT = (
    *("biobj-14-10", "biobj-24-20", "biobj-46-5", "zdt2-2-30", "zdt4-2-10"),
    *("dtlz7-3-12", "wfg9-3-10", "dtlz2-10-14", "truss2d", "tnk"),
)
OTHER_SPACES = ("mixed", "cantilever", "knapsack", "tours")


@dataclass
class Problem:
    low: np.ndarray
    high: np.ndarray
    objectives: int
    constraints: int
    f: Callable
    kinds: str = "box"
    """Or "bits", "order", or a letter for each variable: real, integer or choice."""


def problem(name):
    """By `biobj-FUNCTION-VARIABLES` for COCO's, `NAME-OBJECTIVES-VARIABLES`, or a plain name."""
    kind, *sizes = name.split("-")
    if kind in OTHER_SPACES:
        return globals()[kind](np.random.default_rng(zlib.crc32(name.encode())))
    build = coco if kind == "biobj" else partial(moved if sizes else of_pymoo, kind)
    return build(*map(int, sizes))


def unconstrained(objectives):
    return objectives, np.empty((len(objectives), 0))


def coco(function, dim):
    import cocoex

    options = f"dimensions:{dim} function_indices:{function}"
    suite = cocoex.Suite("bbob-biobj", "instances:1", options)
    pair = suite.get_problem(0)

    def f(rows, _keep_alive=suite):
        return unconstrained(np.array([pair(x) for x in rows]))

    return Problem(np.full(dim, -5.0), np.full(dim, 5.0), 2, 0, f)


def of_pymoo(name, **sizes):
    from pymoo.problems import get_problem

    inner = get_problem(name, **sizes)
    f = partial(inner.evaluate, return_values_of=["F", "G"])
    return Problem(inner.xl, inner.xu, inner.n_obj, inner.n_ieq_constr, f)


def moved(name, objectives, dim):
    """A textbook problem on the unit cube, with no optimum at a bound or at the centre.

    The variables that run along the front reach its ends inside the cube and are mirrored beyond.
    Each of the others has its best value at a place of its own.
    """
    family = name.rstrip("0123456789")
    along = 2 * (objectives - 1) if family == "wfg" else objectives - 1
    sizes = {"zdt": {}, "dtlz": {"n_obj": objectives}, "wfg": {"n_obj": objectives, "k": along}}
    inner = of_pymoo(name, n_var=dim, **sizes[family])
    at_bound = name == "dtlz7" or (family == "zdt" and name != "zdt4")
    best = 0 if at_bound else 0.35 if family == "wfg" else 0.5
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    start, end = rng.uniform(0.05, 0.15, along), rng.uniform(0.85, 0.95, along)
    place = 0.5 + rng.choice([-1, 1], dim - along) * rng.uniform(0.1, 0.35, dim - along)

    def f(rows):
        position = 1 - abs(1 - abs((rows[:, :along] - start) / (end - start)))
        off = rows[:, along:] - place
        off /= np.where(off < 0, place, 1 - place)  # from -1 to 1
        distance = best + off * np.where(off < 0, best, 1 - best) if best else abs(off)
        return inner.f(inner.low + (inner.high - inner.low) * np.hstack([position, distance]))

    return Problem(np.zeros(dim), np.ones(dim), objectives, 0, f)


def mixed(rng):
    """Two turned bowls in 4 reals and 4 integers, which each of 4 choices shifts and raises."""
    high = np.array([1] * 4 + [12] * 4 + [4] * 4, float)
    centres, turns = rng.uniform(0.2, 0.8, (2, 8)), rng.normal(size=(2, 8, 8)) / 3 + np.eye(8)
    shifts, costs = rng.normal(0, 0.06, (4, 5, 8)), rng.uniform(0, 0.15, (4, 5, 2))

    def f(rows):
        chosen = np.arange(4), rows[:, 8:].astype(int)
        offsets = rows[:, :8] / high[:8] + shifts[chosen].sum(axis=1) - centres[:, None]
        return unconstrained(np.square(offsets @ turns).sum(axis=2).T + costs[chosen].sum(axis=1))

    return Problem(0 * high, high, 2, 0, f, "rrrriiiicccc")


def cantilever(_):
    """Cost against sag. Each of 4 segments has a height, a whole width in cm, and a material."""
    moduli, strengths, prices = np.array([[200, 70, 110, 12], [350, 200, 800, 40], [8, 7, 60, 0.6]])
    far, near = np.arange(4, 0, -1) / 2, np.arange(3, -1, -1) / 2  # metres from the load

    def f(rows):
        height, width, material = rows[:, :4], rows[:, 4:8] / 100, rows[:, 8:].astype(int)
        sag = 4e4 * (far**3 - near**3) / (1e9 * moduli[material] * width * height**3)
        stress = 6e4 * far / (width * height**2) / (1e6 * strengths[material])
        totals = (500 * prices[material] * width * height).sum(axis=1), sag.sum(axis=1)
        return np.log(totals).T, np.hstack([stress - 1, height / width - 8])

    low, high = np.repeat([[0.02, 1, 0], [0.3, 10, 3]], 4, axis=1)
    return Problem(low, high, 2, 8, f, "rrrriiiicccc")


def knapsack(rng):
    """A hundred items with two profits each, of which half of the weight fits."""
    weights, *profits = rng.integers(10, 101, (3, 100)).astype(float)

    def f(rows):
        return -rows @ np.transpose(profits), (rows @ weights - weights.sum() / 2)[:, None]

    return Problem(np.zeros(100), np.ones(100), 2, 1, f, "bits")


def tours(rng):
    """One tour of 30 cities, which lie in different places on two maps."""
    maps = rng.random((30, 2, 2))

    def f(rows):
        places = maps[rows.astype(int)]
        return unconstrained(np.linalg.norm(places - np.roll(places, 1, 1), axis=3).sum(axis=1))

    return Problem(np.zeros(30), np.full(30, 29), 2, 0, f, "order")
