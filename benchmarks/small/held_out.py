"""Problems that played no part in choosing the settings."""

import math

import numpy as np
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from benchmarks.small.problem import Choice, Problem, Real, Whole, log, measured, split


def _cases(point):
    contact, onset, recovery, seeded, lockdown, reported = point
    healthy, exposed, ill, cases = 1.0, seeded, 0.0, []
    for day in range(120):
        caught = healthy * -math.expm1(-contact * ill * (lockdown if day > 40 else 1))
        cases.append(reported * onset * exposed)
        ill += onset * exposed - recovery * ill
        healthy, exposed = healthy - caught, exposed + caught - onset * exposed
    return np.array(cases[3::4]) + 1e-7


REPORTED = measured(_cases([0.6, 0.25, 0.18, 4e-5, 0.35, 0.2]), 0.1)


def epidemic(point):
    """The mean squared log error of an SEIR model with a lockdown."""
    return np.mean(np.log(_cases(point) / REPORTED) ** 2)


def _spectrum(point):
    heights, centres, widths = np.reshape(point, (3, 3, 1))
    return (heights / (1 + ((np.linspace(0, 10, 80) - centres) / widths) ** 2)).sum(axis=0)


RECORDED = measured(_spectrum([3, 1.2, 2, 2.2, 4.1, 7.9, 0.5, 0.9, 0.4]), 0.03)


def peaks(point):
    """The misfit of three Lorentzian lines."""
    return np.mean((_spectrum(point) - RECORDED) ** 2)


def coating(point):
    """The light that four layers on glass reflect, by their materials and thicknesses."""
    waves, admittance = np.linspace(420, 700, 15), 1.52
    for index, thickness in zip(point[:4], point[4:], strict=True):
        turn = 1j * np.tan(2 * math.pi * index * thickness / waves)
        admittance = index * (admittance + index * turn) / (index + admittance * turn)
    return np.mean(abs((1 - admittance) / (1 + admittance)) ** 2)


def beam(point):
    """A stepped cantilever's volume, with penalties for stress, slenderness and sag."""
    widths, heights, arms = np.array(point[:5]), np.array(point[5:]), np.arange(500, 0, -100)
    stress = 3e5 * arms / (widths * heights**2)
    sag = (0.01 * (arms**3 - (arms - 100) ** 3) / (widths * heights**3)).sum()
    excess = np.r_[stress / 14_000, heights / widths / 20, sag / 2.7] - 1
    return 100 * widths @ heights + 1e5 * excess.clip(0).sum()


def farm(point):
    """The share of power that eight turbines lose to each other's wakes, in three winds."""
    places = np.array(point[::2]) + 1j * np.array(point[1::2])
    gaps = (places[:, None] - places) * np.exp(-1j * np.array([0.2, 1.1, 2.6]))[:, None, None]
    spread = 0.06 + 0.12 * abs(gaps.real)
    wakes = 0.5 * (0.06 / spread) * np.exp(-((gaps.imag / spread) ** 2)) * (gaps.real > 0)
    speeds = (1 - np.sqrt((wakes**2).sum(axis=2))).clip(0)
    return 1 - (speeds**3).mean(axis=1) @ [0.5, 0.3, 0.2]


def heating(powers):
    """A house's bill and discomfort, by the heat pump's power in each of 30 periods."""
    air, walls, cost = 17.0, 16.0, 0.0
    for period, power in enumerate(powers):
        outside, price = 4 - 6 * math.cos(period / 4.8), 1 + 0.7 * math.sin(period / 2.4)
        flow = 0.25 * (air - walls)
        air += 2 * math.log1p(power) - flow - 0.08 * (air - outside)
        walls += 0.3 * flow
        cost += price * power + (0.1 if 11 < period < 20 else 1) * (air - 20) ** 2
    return cost


def svr(point):
    kernel, cost, gamma, margin = point
    x, y, test_x, test_y = split("diabetes", 100, 200)
    model = SVR(kernel=kernel, C=cost, gamma=gamma, epsilon=margin)
    return np.mean((model.fit(x, y).predict(test_x) - test_y) ** 2) / test_y.var()


def neighbours(point):
    """The error of nearest neighbours, with a scale for each of the ten features."""
    count, weights, *scales = point
    x, y, test_x, test_y = split("diabetes", 100, 100)
    model = KNeighborsRegressor(count, weights=weights).fit(x * scales, y)
    return np.mean((model.predict(test_x * scales) - test_y) ** 2) / test_y.var()


PROBLEMS = [
    Problem(
        epidemic,
        [log(0.1, 3), log(0.05, 1), log(0.03, 0.9), log(1e-7, 1e-2), Real(0.05, 1), log(0.01, 1)],
        0.009157567,
        30.6,
    ),
    Problem(peaks, [Real(0, 5)] * 3 + [Real(0, 10)] * 3 + [log(0.1, 3)] * 3, 0.001364356, 2.052),
    Problem(
        coating, [Choice([1.38, 1.63, 2.1, 2.35])] * 4 + [Real(5, 160)] * 4, 0.001201324, 0.1481
    ),
    Problem(beam, [Whole(1, 5)] * 2 + [Real(1, 5)] * 3 + [Real(30, 65)] * 5, 63652.37, 5.941e05),
    Problem(farm, [Real(0, 1)] * 16, 0.06736731, 0.286),
    Problem(heating, [Real(0, 8)] * 30, 48.83392, 778.3),
    Problem(
        svr,
        [Choice(["rbf", "sigmoid"]), log(0.01, 1e4), log(1e-4, 10), log(0.1, 100)],
        0.4968101,
        0.9847,
    ),
    Problem(
        neighbours,
        [Whole(1, 40), Choice(["uniform", "distance"])] + [log(0.03, 3)] * 10,
        0.4578759,
        0.7465,
    ),
]
