"""bbob-mixint, and five simulators to calibrate."""

import contextlib
import math
import tempfile
from dataclasses import dataclass

import cocoex
import numpy as np
from scipy import optimize, signal

TIME = np.linspace(0, 10, 101)
RAIN = np.random.default_rng(0).gamma(0.3, 4, 150)
NOISE = 0.01  # a share of the spread of the measurements


@dataclass(frozen=True)
class Problem:
    reals: list
    """(low, high) of each."""
    integers: list
    choices: list
    """The number of values of each."""
    loss: object
    """Takes the reals, the integers and the choices' indices. It is NaN after a crash."""
    answer: tuple
    """The integers and choices of an optimum."""
    least: float = 0.0
    violation: object = lambda _: 0.0
    """Takes the reals."""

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


def catchment(x, z, c):
    """A river's flow: soil that sheds rain, a row of quick reservoirs, and slow groundwater."""
    capacity, drying, quick, slow, split, gain = np.exp(x).tolist()
    wetness = signal.lfilter([0.3], [1, -math.exp(-0.15 * drying)], RAIN) / capacity
    shed = [wetness / (1 + wetness), np.tanh(wetness), wetness**2 / (1 + wetness**2), wetness**0.5]
    flow = runoff = gain * RAIN * shed[c[0]]
    kept, stored = math.exp(-quick), math.exp(-0.06 * slow)
    for _ in range(z[0]):
        flow = signal.lfilter([1 - kept], [1, -kept], flow)
    return (split * flow + signal.lfilter([1 - stored], [1, -stored], runoff)) / (1 + split)


def epidemic(x, z, c):
    """Reported cases and patients in hospital, with a latent period and a law of contact."""
    contact, recovery, caution, reported, discharge, waning = np.exp(x).tolist()
    susceptible, ill, patients, infected, beds = 1.0, 0.02, 0.0, [0.0] * z[0], []
    for day in range(60):
        fear = 5 * caution * ill
        damping = [1 / (1 + fear), 1 / (1 + fear**2), math.exp(-fear), 1 / (1 + caution * patients)]
        infected.append(susceptible * -math.expm1(-0.8 * contact * ill * damping[c[0]]))
        susceptible += 0.02 * waning * (1 - susceptible) - infected[-1]
        ill += infected[day] - 0.15 * recovery * ill
        patients += 0.3 * ill - 0.2 * discharge * patients
        beds.append(patients)
    return np.array([10 * reported * cases for cases in infected[:60]] + beds)


EXACT = {
    "dosing": (dosing, 5, [(1, 6), (1, 5)], [4]),
    "amplifier": (amplifier, 5, [(1, 6)], [3, 2]),
    "harvest": (harvest, 4, [(1, 8), (0, 6)], [3, 3]),
}
HARSH = {"catchment": (catchment, 6, [(1, 8)], [4]), "epidemic": (epidemic, 6, [(1, 8)], [4])}
"""Those with noisy measurements, a constraint, and a region in which they crash."""
SIMULATORS = EXACT | HARSH


def calibration(name, instance):
    """The mean squared difference from a simulator's output at hidden, random parameters."""
    simulate, reals, integers, choices = SIMULATORS[name]
    rng = np.random.default_rng(instance)
    z = [int(rng.integers(low, high + 1)) for low, high in integers]
    c = [int(rng.integers(count)) for count in choices]
    hidden, bounds = rng.uniform(-1.2, 1.2, reals), [(-1.2, 1.2)] * reals
    measured = simulate(hidden, z, c)

    def loss(*point):
        return float(np.mean((simulate(*point) - measured) ** 2))

    if name in EXACT:
        return Problem(bounds, integers, choices, loss, (*z, *c))
    measured += NOISE * measured.std() * rng.standard_normal(len(measured))
    wall, cliff = np.linalg.qr(rng.standard_normal((reals, 2))).Q.T

    def violation(x):
        return float(wall @ (x - hidden)) - 0.15

    def crashing(x, z, c):
        return math.nan if cliff @ (x - hidden) > 0.6 else loss(x, z, c)

    fit = optimize.minimize(
        lambda x: math.log(loss(x, z, c)),
        hidden,
        method="SLSQP",
        bounds=bounds,
        constraints={"type": "ineq", "fun": lambda x: -violation(x)},
        tol=1e-12,
    )
    return Problem(bounds, integers, choices, crashing, (*z, *c), math.exp(fit.fun), violation)
