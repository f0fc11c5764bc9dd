"""The formulas to recover, and the primitives that both libraries get."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


def divide(a, b):
    """Koza's protected division, which gives 1 where the divisor is 0."""
    return np.where(b == 0, 1.0, np.divide(a, b))


PRIMITIVES = [np.add, np.subtract, np.multiply, divide, np.negative, np.sin, np.cos]
CONSTANTS = [-1.0, 0.0, 1.0]

RECOVERED = 1e-20
"""A mean squared error that only rounding explains."""


@dataclass
class Problem:
    truth: Callable
    variables: str = "x"

    def data(self, seed, points=20):
        inputs = np.random.default_rng(seed).uniform(-1, 1, (len(self.variables), points))
        return tuple(inputs), self.truth(*inputs)


def error(function, inputs, wanted):
    misses = function(*inputs) - wanted
    value = float(misses @ misses) / len(wanted)
    return value if value < np.inf else np.inf


# The defaults were chosen on these.
DEVELOPMENT = {
    "x⁴ + x³ + x² + x": Problem(lambda x: x**4 + x**3 + x**2 + x),
    "x⁵ - 2x³ + x": Problem(lambda x: x**5 - 2 * x**3 + x),
    "sin(x) + sin(x + x²)": Problem(lambda x: np.sin(x) + np.sin(x + x * x)),
    "x²y + xy + y²": Problem(lambda x, y: x * x * y + x * y + y * y, "xy"),
    "(x + 1) / (x² + 2)": Problem(lambda x: (x + 1) / (x * x + 2)),
}
UNSEEN = {
    "x⁵ + x⁴ + x³ + x² + x": Problem(lambda x: x**5 + x**4 + x**3 + x**2 + x),
    "x⁶ - 2x⁴ + x²": Problem(lambda x: x**6 - 2 * x**4 + x**2),
    "sin(x²) cos(x) - 1": Problem(lambda x: np.sin(x * x) * np.cos(x) - 1),
    "2 sin(x) cos(y)": Problem(lambda x, y: 2 * np.sin(x) * np.cos(y), "xy"),
    "xy / (1 + z²)": Problem(lambda x, y, z: x * y / (1 + z * z), "xyz"),
}
