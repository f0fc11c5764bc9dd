"""bbob-mixint, and three simulators to calibrate. A problem's least value is 0."""

import contextlib
import tempfile
from dataclasses import dataclass

import cocoex
import numpy as np
from scipy import signal

TIME = np.linspace(0, 10, 101)


@dataclass(frozen=True)
class Problem:
    reals: list
    """(low, high) of each."""
    integers: list
    choices: list
    """The number of values of each."""
    error: object
    """Takes the reals, the integers and the choices' indices."""
    answer: tuple
    """The integers and choices of an optimum."""

    @property
    def dim(self):
        return len(self.reals) + len(self.integers) + len(self.choices)


def mixint(function, dim, instance):
    options = f"dimensions: {dim} function_indices: {function}"
    suite = cocoex.Suite("bbob-mixint", f"instances: {instance}", options)
    f = suite.get_problem(0)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        f._best_parameter("print")  # its only way to give the optimum away
        best = np.loadtxt("._bbob_problem_best_parameter.txt")
    least, count = f(best), f.number_of_integer_variables
    bounds = list(zip(f.lower_bounds.tolist(), f.upper_bounds.tolist(), strict=True))
    return Problem(
        bounds[count:],
        [(int(low), int(high)) for low, high in bounds[:count]],
        [],
        lambda x, z, _, suite=suite: f([*z, *x]) - least,
        tuple(best[:count].astype(int).tolist()),
    )


def dosing(x, z, c):
    """A drug's effect over time, after repeated doses through a row of transit compartments."""
    absorption, clearance, half, baseline, interval = np.exp(x)
    stages, doses = z
    since = np.maximum(TIME[:, None] - interval * np.arange(doses), 0) * absorption
    inflow = (since**stages * np.exp(stages - since) / stages**stages).sum(axis=1)
    level = signal.lfilter([0.1], [1, -np.exp(-0.1 * clearance)], inflow) / half
    effect = [level / (1 + level), np.log1p(level), level**2 / (1 + level**2), np.tanh(level)]
    return np.concatenate([level * half, baseline * (1 + effect[c[0]])])


def amplifier(x, z, c):
    """The magnitude and phase of a low-pass filter with a shelf and a delay."""
    corner, gain, zero, pole, delay = np.exp(x)
    s = 1j * np.geomspace(0.1, 10, 60)
    poles = [signal.buttap, signal.besselap, lambda order: signal.cheb1ap(order, 1)][c[0]](z[0])[1]
    lowpass = np.log(-poles / (s[:, None] / corner - poles)).sum(axis=1)
    shelf = [
        np.log((1 + s / zero) / (1 + s / (5 * pole))),
        np.log((1 + s / zero) / (1 + s / pole) ** 2),
    ]
    response = lowpass + shelf[c[1]] + np.log(gain) - 0.1 * delay * s
    return np.concatenate([response.real, response.imag])


def harvest(x, z, c):
    """A fish stock and its catch, with delayed recruitment and a closed season."""
    fertility, capacity, mortality, effort = np.exp(x).tolist()
    delay, closed = z
    stock, catches = [0.5] * delay, []
    for month in range(60):
        parents = stock[-delay] / capacity
        born = [parents / (1 + parents), parents * 2.718**-parents, parents / (1 + parents**2)]
        share = [1, stock[-1] / (1 + stock[-1]), 1 / (1 + stock[-1])][c[1]]
        catches.append(0.1 * effort * share * stock[-1] * (month % 12 >= closed))
        stock.append(stock[-1] * (1 - 0.1 * mortality) + fertility * born[c[0]] / 2 - catches[-1])
    return np.array(stock[delay:] + catches)


SIMULATORS = {
    "dosing": (dosing, 5, [(1, 6), (1, 5)], [4]),
    "amplifier": (amplifier, 5, [(1, 6)], [3, 2]),
    "harvest": (harvest, 4, [(1, 8), (0, 6)], [3, 3]),
}


def calibration(name, instance):
    """The mean squared difference from a simulator's output at hidden, random parameters."""
    simulate, reals, integers, choices = SIMULATORS[name]
    rng = np.random.default_rng(instance)
    z = [int(rng.integers(low, high + 1)) for low, high in integers]
    c = [int(rng.integers(count)) for count in choices]
    measured = simulate(rng.uniform(-1.2, 1.2, reals), z, c)

    def error(*point):
        return float(np.mean((simulate(*point) - measured) ** 2))

    return Problem([(-1.2, 1.2)] * reals, integers, choices, error, (*z, *c))
