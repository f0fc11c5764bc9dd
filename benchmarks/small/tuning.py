"""Ten of the problems on which the settings were chosen."""

import math

import numpy as np
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from benchmarks.small.problem import Choice, Problem, Real, Whole, log, measured, split

_weather = np.random.RandomState(1)
RAIN = (_weather.exponential(14, 150) * (_weather.rand(150) < 0.35)).tolist()


def branin(point):
    x, y = point
    valley = y - 5.1 * (x / (2 * math.pi)) ** 2 + 5 * x / math.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


def hartmann6(x):
    sharpness = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    wells = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return -np.exp(-(sharpness * (np.array(wells) / 1e4 - x) ** 2).sum(axis=1)) @ [1, 1.2, 3, 3.2]


def _river(point):
    capacity, shape, quick_share, slow_rate, quick_rate = point
    soil, slow, quick, flows = 0.0, 0.0, [0.0] * 3, []
    most = capacity / (1 + shape)
    for rain in RAIN:
        level = capacity * (1 - max(1 - soil / most, 0) ** (1 / (1 + shape)))
        wetted = most * (1 - max(1 - (level + rain) / capacity, 0) ** (1 + shape))
        excess, soil = rain - (wetted - soil), wetted * max(1 - 3 / most, 0)
        slow, flow = slow + (1 - quick_share) * excess, quick_share * excess
        for i in range(3):
            flow, quick[i] = quick_rate * (quick[i] + flow), (1 - quick_rate) * (quick[i] + flow)
        flows.append(flow + slow_rate * slow)
        slow *= 1 - slow_rate
    return np.array(flows)


GAUGED = measured(_river([120, 0.5, 0.75, 0.03, 0.42]), 0.15)


def hymod(x):
    """One less the Nash-Sutcliffe efficiency of a rainfall-runoff model."""
    return np.mean((_river(x) - GAUGED) ** 2) / GAUGED.var()


def pid(point):
    """Error and valve travel of a slow plant with a dead time, after a step and then a load."""
    gain, integral_time, derivative_time, smoothing = point
    a = b = y = total = lagged = cost = 0.0
    valve = [0.0] * 8
    for i in range(400):
        error, rate = 1 - y, (y - lagged) / smoothing
        total, lagged = total + 0.1 * error, lagged + 0.1 * rate
        valve.append(
            min(max(gain * (error + total / integral_time - derivative_time * rate), -4), 4)
        )
        a, b, y = a + 0.05 * (valve[i] - 0.5 * (i > 200) - a), b + 0.1 * (a - b), y + 0.2 * (b - y)
        cost += 0.1 * abs(error) + 0.1 * abs(valve[-1] - valve[-2])
    return cost


def _plasma(point):
    absorption, clearance, exchange, volume, tissue, available = point
    out, back = exchange / volume, exchange / tissue
    rates, modes = np.linalg.eig([[-clearance / volume - out, back], [out, -back]])
    hours = np.geomspace(0.1, 48, 12)[:, None]
    weights, decays = (
        (modes[0] * np.linalg.inv(modes)[:, 0]).real / volume,
        np.exp(rates.real * hours),
    )
    oral = (
        available
        * absorption
        * (decays - np.exp(-absorption * hours))
        / (absorption + rates.real + 1e-12)
    )
    return np.array([decays @ weights, oral @ weights])


SAMPLED = measured(_plasma([1.6, 3.0, 9.0, 12, 60, 0.7]), 0.08)


def drug(x):
    """The log error of a two-compartment model, after an injection and after a tablet."""
    return np.sqrt(np.mean(np.log((_plasma(x) + 1e-5) / (SAMPLED + 1e-5)) ** 2))


def rover(waypoints):
    """The cost of a smooth-ish path over hills, through five waypoints."""
    corners = np.r_[
        0.05 + 0.1j, np.array(waypoints[::2]) + 1j * np.array(waypoints[1::2]), 0.95 + 0.8j
    ]
    legs = np.diff(corners)
    path = corners[:-1, None] + legs[:, None] * np.linspace(0.05, 0.95, 10)
    hills = np.array([0.3 + 0.25j, 0.5 + 0.5j, 0.75 + 0.55j, 0.25 + 0.7j, 0.7 + 0.15j])
    height = np.exp(-(abs(path[..., None] - hills) ** 2) / 0.02).sum(axis=2).mean(axis=1)
    return abs(legs) @ (1 + 6 * height) + 2 * (abs(legs) ** 2).sum()


def svm(point):
    """The error rate on digits: plateaus, and steps of one in 200."""
    cost, gamma = point
    x, y, test_x, test_y = split("digits", 80, 200)
    return np.mean(SVC(C=cost, gamma=gamma).fit(x, y).predict(test_x) != test_y)


def tree(point):
    depth, leaf, pruning, features, splitter = point
    x, y, test_x, test_y = split("diabetes", 220, 220)
    model = DecisionTreeRegressor(
        max_depth=depth,
        min_samples_leaf=leaf,
        ccp_alpha=pruning,
        max_features=features,
        splitter=splitter,
        random_state=0,
    )
    return np.mean((model.fit(x, y).predict(test_x) - test_y) ** 2) / test_y.var()


def vessel(point):
    """A pressure vessel's cost, with plates in sixteenths of an inch, and penalties."""
    shell, head, radius, length = point
    s, h = shell / 16, head / 16
    cost = (
        0.6224 * s * radius * length
        + 1.7781 * h * radius**2
        + (3.1661 * length + 19.84 * radius) * s * s
    )
    volume = math.pi * radius**2 * (length + 4 * radius / 3)
    broken = (0.0193 * radius / s - 1, 0.00954 * radius / h - 1, 1 - volume / 1_296_000)
    return cost + 3e4 * sum(max(excess, 0) for excess in broken)


def synthesis(point):
    """The loss of yield in a catalysed batch, plus the cost of what goes in."""
    catalyst, solvent, portions, celsius, minutes, loading, excess = point
    activity, barrier, frailty = {
        "a": (1, 7, 1),
        "b": (3, 5, 6),
        "c": (0.2, 9, 0.1),
        "d": (1.5, 8, 0.5),
        "e": (0.6, 4, 2),
    }[catalyst]
    speed, spoiling = {"water": (0.5, 0.3), "ethanol": (1.3, 2), "toluene": (0.9, 0.6)}[solvent]
    heat, step = 1000 / 350 - 1000 / (celsius + 273), minutes / 60
    rate = 0.1 * activity * speed * loading * math.exp(barrier * heat)
    dying, side = 0.01 * frailty * math.exp(9 * heat), 0.004 * spoiling * math.exp(11 * heat)
    a, b, product = 1.0, 0.0, 0.0
    for i in range(60):
        b += excess / portions * (i % (30 // portions) == 0 and i < portions * (30 // portions))
        made = min(a, b) * (1 - math.exp(-step * rate * max(a, b) * math.exp(-dying * i * step)))
        a, b = a - made, (b - made) / (1 + 8 * step * side * (b - made))
        product = (product + made) * math.exp(-step * side)
    return 1 - product + 0.04 * loading + 0.05 * excess + 4e-4 * minutes + 0.004 * portions


PROBLEMS = [
    Problem(branin, [Real(-5, 10), Real(0, 15)], 0.3978874, 37.34),
    Problem(hartmann6, [Real(0, 1)] * 6, -3.322368, -0.1105),
    Problem(
        hymod,
        [Real(10, 600), Real(0.1, 2), Real(0.05, 0.99), Real(0.001, 0.2), Real(0.1, 0.99)],
        0.03593054,
        0.517,
    ),
    Problem(pid, [log(0.05, 20), log(0.3, 100), Real(0, 4), log(0.1, 5)], 4.789451, 35.79),
    Problem(
        drug,
        [log(0.05, 10), log(0.1, 300), log(0.1, 100), log(2, 300), log(2, 300), Real(0.1, 1)],
        0.06954654,
        2.2,
    ),
    Problem(rover, [Real(0, 1)] * 10, 2.954847, 15.74),
    Problem(svm, [log(1e-3, 1e3), log(1e-6, 10)], 0.085, 0.875),
    Problem(
        tree,
        [Whole(1, 12), Whole(1, 60), log(0.1, 2000), Whole(1, 10), Choice(["best", "random"])],
        0.5439653,
        0.7763,
    ),
    Problem(vessel, [Whole(1, 40), Whole(1, 40), Real(10, 100), Real(10, 200)], 6059.714, 3.32e4),
    Problem(
        synthesis,
        [
            Choice("abcde"),
            Choice(["water", "ethanol", "toluene"]),
            Whole(1, 6),
            Real(20, 140),
            log(2, 600),
            log(0.05, 5),
            Real(0.8, 3),
        ],
        0.1854246,
        1.03,
    ),
]
