"""Models with wide ranges and no guess. The defaults were chosen on these."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares


@dataclass
class Fit:
    """A model, and (low, truth, high) for each of its arguments. The data are made from the truth."""

    model: Callable
    ranges: list[tuple[float, float, float]]
    noise: float = 0.0  # as a share of the data's spread
    rounded: bool = False  # whether the outputs keep 6 digits, as if read from a text file

    def __post_init__(self):
        self.name = self.model.__name__
        self.low, self.truth, self.high = np.array(self.ranges, float).T
        clean = self.outputs(self.truth)
        self.data = clean + self.noise * clean.std() * np.random.RandomState(7).randn(clean.size)

    def outputs(self, x):
        with np.errstate(all="ignore"):
            return np.ravel(self.model(*x.tolist()))

    def residuals(self, x):
        y = self.outputs(x)
        return (
            np.array([float(f"{v:.5e}") for v in y.tolist()]) if self.rounded else y
        ) - self.data

    @cached_property
    def best(self):
        found = least_squares(
            lambda x: self.outputs(x) - self.data, self.truth, "3-point", (self.low, self.high),
            x_scale=self.high - self.low, ftol=1e-15, xtol=1e-15, gtol=1e-15,
        )  # fmt: skip
        return 2 * found.cost

    @cached_property
    def typical(self):
        points = np.random.RandomState(0).uniform(self.low, self.high, (201, self.low.size))
        median = np.median([squares(self.residuals(x)) for x in points])
        return min(median, squares(self.data - self.data.mean()))


def squares(residuals):
    with np.errstate(all="ignore"):
        total = float(residuals @ residuals)
    return total if math.isfinite(total) else math.inf


def integrate(slope, state, step, steps, every):
    """Heun's method: a row for each `every` steps, or all NaN if it blows up."""
    rows = []
    for i in range(1, steps + 1):
        first = slope(*state)
        second = slope(*[y + step * a for y, a in zip(state, first)])
        state = [y + step * (a + b) / 2 for y, a, b in zip(state, first, second)]
        if not abs(sum(state)) < 1e6:
            return np.full((steps // every, len(state)), np.nan)
        if i % every == 0:
            rows.append(state)
    return np.array(rows)


# The problems. An argument named log_* is a logarithm to base 10.

T = np.linspace(0, 1, 40)
_weather = np.random.RandomState(1)
RAIN = (_weather.exponential(14, 150) * (_weather.rand(150) < 0.35)).tolist()


def three_decays(a, b, c, slow, middle, fast):
    return a * np.exp(-slow * T) + b * np.exp(-middle * T) + c * np.exp(-fast * T)


def two_peaks(base, decay, a, at_a, width_a, b, at_b, width_b):
    peaks = a * np.exp(-(((T - at_a) / width_a) ** 2)) + b * np.exp(-(((T - at_b) / width_b) ** 2))
    return base * np.exp(-decay * T) + peaks


def enzyme(scale, a, b, c):
    u = np.geomspace(0.06, 4, 11)
    return scale * u * (u + a) / (u * u + b * u + c)


def ringing(size, frequency, phase, damping, offset):
    return size * np.exp(-damping * T) * np.sin(2 * np.pi * frequency * T + phase) + offset


def thermistor(log_scale, energy, shift):
    return 10**log_scale * np.exp(energy / (np.arange(50, 130, 5) + shift))


def growth(top, delay, rate, shape):
    return top / (1 + np.exp(delay - rate * np.arange(1, 16))) ** (1 / shape)


def kinetics(*log_rates):
    bind, split, convert, dimerize, drain = (10**k for k in log_rates)

    def slope(a, b, c):
        bound = bind * a * a - split * b
        return -2 * bound, bound - convert * b, convert * b - dimerize * c * c - drain * c

    return integrate(slope, [1.0, 0.0, 0.0], 0.1, 60, 4)


def predators(birth, predation, death, uptake, prey, hunters):
    def slope(x, y):
        return x * (birth - predation * y), y * (uptake * x - death)

    return integrate(slope, [prey, hunters], 0.125, 80, 4)


def hymod(capacity, shape, quick_share, slow_rate, quick_rate):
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
    return flows


def aquifer(*log_conductances):
    """Drawdowns along a leaky strip of 11 zones, with a pump in each of three places in turn."""
    leak, *links = (10**k for k in log_conductances)
    links = np.array(links)
    matrix = (
        np.diag(links[:-1] + links[1:] + leak) - np.diag(links[1:-1], 1) - np.diag(links[1:-1], -1)
    )
    return np.linalg.solve(matrix, np.eye(10)[:, [1, 5, 8]])


FITS = [
    Fit(three_decays, [(0, 0.6, 10), (0, 1.5, 10), (0, 2.4, 10), (0, 0.8, 40), (0, 5, 40), (0, 17, 40)]),
    Fit(two_peaks, [(0, 95, 400), (0, 2.6, 10), (0, 100, 400), (0, 0.27, 1), (0.02, 0.09, 0.5),
                    (0, 70, 400), (0, 0.72, 1), (0.02, 0.07, 0.5)], noise=0.05),
    Fit(enzyme, [(0, 0.19, 5), (0, 0.2, 10), (0, 0.12, 10), (0, 0.14, 10)], noise=0.03),
    Fit(ringing, [(0, 2.2, 10), (0.5, 11.3, 16), (-4, 1.1, 4), (0, 1.4, 8), (-5, 0.7, 5)], noise=0.1),
    Fit(thermistor, [(-5, -2.25, 3), (1000, 6180, 20_000), (150, 345, 800)], noise=0.001),
    Fit(growth, [(50, 700, 3000), (0, 5.3, 20), (0.05, 0.76, 4), (0.1, 1.3, 8)], noise=0.03, rounded=True),
    Fit(kinetics, [(-3, 0.1, 1.3), (-3, -0.4, 1.3), (-3, -0.1, 1.3), (-3, 0.3, 1.3), (-3, -0.7, 1.3)], rounded=True),
    Fit(predators, [(0.1, 1.1, 4), (0.1, 0.6, 3), (0.1, 1.4, 4), (0.1, 0.5, 3), (0.2, 5, 8), (0.2, 1, 8)], noise=0.1),
    Fit(hymod, [(10, 170, 600), (0.1, 0.6, 2), (0.05, 0.7, 0.99), (0.001, 0.03, 0.2), (0.1, 0.45, 0.99)], noise=0.15),
    Fit(aquifer, [(-3, -1.3, 1)] + [(-2, k, 2) for k in (0.4, -0.5, 0.8, 0.1, -0.9, 0.5, -0.2, 0.9, -0.6, 0.3, -0.3)],
        noise=0.005, rounded=True),
]  # fmt: skip
