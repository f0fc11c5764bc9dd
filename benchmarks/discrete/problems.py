"""Everyday problems on bits and orders. Each gives a value to minimize, and a violation."""

from functools import partial

import ioh
import numpy as np

import evotell as et


def pbo(number, rng, n=100):
    f = ioh.get_problem(number, 1, n, ioh.ProblemClass.PBO)
    order, flip = rng.permutation(n), rng.integers(0, 2, n)
    return et.Bits(n), lambda x: (-f((x[order] ^ flip).tolist()), 0.0)


def qubo(rng, n=100):
    q = rng.integers(-100, 101, (n, n)) * (rng.random((n, n)) < 0.1)
    return et.Bits(n), lambda x: (float(x @ q @ x), 0.0)


def knapsack(rng, n=100):
    weight, worth = rng.integers(1, 100, n), rng.integers(1, 100, n)
    capacity = 0.3 * weight.sum()
    return et.Bits(n), lambda x: (-float(worth @ x), float(weight @ x - capacity))


def facilities(rng, n=60):
    distance = np.linalg.norm(rng.random((n, 1, 2)) - rng.random((150, 2)), axis=2)
    opening = rng.uniform(0.5, 1.5, n)

    def cost(x):
        return float(opening @ x + distance[x > 0].min(axis=0, initial=2).sum()), 0.0

    return et.Bits(n), cost


def flow_shop(rng, n=40):
    times = rng.integers(1, 100, (10, n)).T.tolist()

    def makespan(x):
        ends = [0] * 10
        for job in x.tolist():
            end = 0
            ends = [
                end := (end if end > free else free) + time
                for free, time in zip(ends, times[job], strict=True)
            ]
        return float(ends[-1]), 0.0

    return et.Permutations(n), makespan


def quadratic_assignment(rng, n=30):
    places = np.argwhere(np.ones((5, 6)))
    distance = np.abs(places[:, None] - places).sum(axis=2)
    flow = rng.integers(0, 10, (n, n)) * (rng.random((n, n)) < 0.5)
    return et.Permutations(n), lambda x: (float((flow * distance[x][:, x]).sum()), 0.0)


def tardiness(rng, n=50):
    time, weight = rng.integers(1, 100, n), rng.integers(1, 10, n)
    due = rng.uniform(0.1, 0.7, n) * time.sum()

    def cost(x):
        return float(weight[x] @ np.maximum(time[x].cumsum() - due[x], 0)), 0.0

    return et.Permutations(n), cost


def max_sat(rng, n=100):
    variables, signs = rng.integers(0, n, (3, 6 * n)), rng.integers(0, 2, (3, 6 * n))
    return et.Bits(n), lambda x: (float((x[variables] != signs).all(axis=0).sum()), 0.0)


def feature_selection(rng, n=60, samples=120):
    """Akaike's criterion for a regression on correlated features, a quarter of which count."""
    features = rng.normal(size=(samples, n)) + rng.normal(size=(samples, 8)) @ rng.random((8, n))
    y = features[:, ::4] @ rng.normal(size=n // 4) + 2 * rng.normal(size=samples)
    gram, moments = features.T @ features, features.T @ y

    def criterion(x):
        [on] = x.nonzero()
        left = y @ y - moments[on] @ np.linalg.solve(gram[on][:, on], moments[on])
        return float(samples * np.log(left) + 2 * len(on)), 0.0

    return et.Bits(n), criterion


def budgeted_coverage(rng, n=80):
    covers, worth = (rng.random((n, 200)) < 0.04).astype(float), rng.integers(1, 20, 200)
    price = rng.uniform(1, 10, n)
    return et.Bits(n), lambda x: (-float(worth @ (x @ covers > 0)), float(price @ x - n))


def independent_set(rng, n=80):
    one, other = np.triu(rng.random((n, n)) < 0.06, 1).nonzero()
    worth = rng.integers(1, 50, n)
    return et.Bits(n), lambda x: (-float(worth @ x), float(x[one] @ x[other]))


def job_shop(rng, jobs=8, machines=8):
    """Each item stands for the next operation of its job."""
    routes = rng.random((jobs, machines)).argsort().tolist()
    times = rng.integers(1, 100, (jobs, machines)).tolist()

    def makespan(x):
        steps, ready, free = [0] * jobs, [0] * jobs, [0] * machines
        for job in (x // machines).tolist():
            step = steps[job]
            machine, steps[job] = routes[job][step], step + 1
            ready[job] = free[machine] = max(ready[job], free[machine]) + times[job][step]
        return float(max(ready)), 0.0

    return et.Permutations(jobs * machines), makespan


def time_windows(rng, n=30):
    """A route's length and its lateness. The windows lie around the times of a random route."""
    places = rng.random((n + 1, 2))
    distance = np.linalg.norm(places[:, None] - places, axis=2)
    route = np.append(n, rng.permutation(n))
    times = distance[route[:-1], route[1:]].cumsum()[route[1:].argsort()]
    opens, closes = times - rng.uniform(0, 4, n), times + rng.uniform(0, 4, n)

    def cost(x):
        driven = distance[np.append(n, x[:-1]), x].cumsum()
        waited = np.maximum.accumulate(np.maximum(opens[x] - driven, 0))
        return float(driven[-1] + 3 * np.maximum(driven + waited - closes[x], 0).sum()), 0.0

    return et.Permutations(n), cost


def vehicle_routes(rng, n=40):
    """A van goes back to the depot whenever the next load would not fit."""
    places, loads = rng.random((n + 1, 2)), rng.integers(1, 20, n).tolist()
    distance = np.linalg.norm(places[:, None] - places, axis=2).tolist()

    def length(x):
        total, load, here = 0.0, 0, n
        for stop in x.tolist():
            if load + loads[stop] > 80:
                total, load, here = total + distance[here][n], 0, n
            total, load, here = total + distance[here][stop], load + loads[stop], stop
        return total + distance[here][n], 0.0

    return et.Permutations(n), length


def linear_arrangement(rng, n=40):
    """The total length of a graph's edges, with its nodes in a row."""
    one, other = np.triu(rng.random((n, n)) < 0.12, 1).nonzero()

    def length(x):
        places = x.argsort()
        return float(np.abs(places[one] - places[other]).sum()), 0.0

    return et.Permutations(n), length


TUNED = {
    "Leading ones": partial(pbo, 2),
    "Ising torus": partial(pbo, 20),
    "NK landscape": partial(pbo, 25),
    "QUBO": qubo,
    "Knapsack": knapsack,
    "Facility location": facilities,
    "Flow shop": flow_shop,
    "Quadratic assignment": quadratic_assignment,
    "Weighted tardiness": tardiness,
}
HELD_OUT = {
    "MAX-SAT": max_sat,
    "Feature selection": feature_selection,
    "Budgeted coverage": budgeted_coverage,
    "Independent set": independent_set,
    "Job shop": job_shop,
    "Time windows": time_windows,
    "Vehicle routes": vehicle_routes,
    "Linear arrangement": linear_arrangement,
}


def make(name):
    """A problem's space and function."""
    return (TUNED | HELD_OUT)[name](np.random.default_rng(2027))
