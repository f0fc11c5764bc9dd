"""How often `sensitivity` and Optuna's default importances put two parameters in the right order.

    python -m benchmarks.sensitivity [--tuning] [--seeds 1]

Both read the same record. A pair counts if one's total Sobol index is at least twice the other's,
and at least 0.01. A tie or a NaN is wrong. The true indices are Jansen's estimates from 2**15
quasi-random points. `sensitivity` was developed on the functions of `--tuning` alone.
"""

import argparse
import warnings
from collections import defaultdict
from itertools import pairwise

import numpy as np
import optuna
from numpy import cos, exp, log, pi, sin, sqrt
from scipy.stats import qmc

import evotell as et
from evotell.driver.base import unwrap

BUDGETS = (50, 300, 3000)


def ishigami(a, b, c):
    return sin(a) + 7 * sin(b) ** 2 + 0.1 * c**4 * sin(a)


def sobol_g(*x):
    return np.prod([(abs(4 * v - 2) + a) / (1 + a) for v, a in zip(x, (0, 1, 2, 4.5, 9, 99))], 0)


def ellipsoid(*x):
    return sum(1.6**i * (v - 0.3 * (-1) ** i) ** 2 for i, v in enumerate(x))


def borehole(rw, r, tu, hu, tl, hl, length, kw):
    ratio = log(r / rw)
    return (
        2 * pi * tu * (hu - hl) / (ratio * (1 + 2 * length * tu / (ratio * rw**2 * kw) + tu / tl))
    )


def ripples(*x):
    return sum((i + 1) * (v**2 - 3 * cos(2 * pi * v)) for i, v in enumerate(x))


def friedman(a, b, c, d, e, *_):
    return 10 * sin(pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def piston(mass, area, volume, spring, pressure, ambient, gas):
    force = pressure * area + 19.62 * mass - spring * volume / area
    heat = pressure * volume * ambient / gas
    filled = area / (2 * spring) * (sqrt(force**2 + 4 * spring * heat) - force)
    return 2 * pi * sqrt(mass / (spring + area**2 * heat / filled**2))


def circuit(b1, b2, f, c1, c2, gain):
    base, load = 12 * b2 / (b1 + b2) + 0.74, gain * (c2 + 9)
    return (base * load + 11.35 * f + 0.74 * f * load / c1) / (load + f)


def wing(area, fuel, aspect, sweep, pressure, taper, thickness, load, weight, paint):
    slant = cos(np.radians(sweep))
    shape = (aspect / slant**2) ** 0.6 * taper**0.04 * (100 * thickness / slant) ** -0.3
    sizes = area**0.758 * fuel**0.0035 * pressure**0.006 * (load * weight) ** 0.49
    return 0.036 * shape * sizes + area * paint


def hartmann(*x):
    widths = [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14]]
    widths += [[3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
    centres = [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991]]
    centres += [[2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]]
    return -sum(
        height * exp(-sum(w * (v - c / 1e4) ** 2 for v, w, c in zip(x, ws, cs)))
        for height, ws, cs in zip((1, 1.2, 3, 3.2), widths, centres)
    )


def products(*x):
    return sum((-1) ** n * np.prod(x[:n], axis=0) for n in range(1, len(x) + 1))


def decays(first, fast, second, slow, offset):
    def model(t, a, j, b, k, c):
        return a * exp(-j * t) + b * exp(-k * t) + c

    given = first, fast, second, slow, offset
    return sum((model(t, *given) - model(t, 3, 2, 1, 0.3, 0.2)) ** 2 for t in np.arange(12) / 2)


def valley(*x):
    return sum(
        (100 * (b - a**2) ** 2 + (1 - a) ** 2) / 2**i for i, (a, b) in enumerate(pairwise(x))
    )


def few_of_many(*x):
    return sum(0.7**i * abs(v - 0.2 - 0.1 * (i % 5)) for i, v in enumerate(x[::-1]))


def springs(*x):
    pulls = (0.85**i * np.cosh(2 * v - sin(i)) for i, v in enumerate(x))
    return sum(pulls) + 0.05 * sum((a - b) ** 2 for a, b in pairwise(x))


TUNING = {
    ishigami: [(-pi, pi)] * 3,
    sobol_g: [(0, 1)] * 6,
    ellipsoid: [(-1, 1)] * 8,
    borehole: [
        *[(0.05, 0.15), (100, 5e4), (63070, 115600), (990, 1110)],
        *[(63.1, 116), (700, 820), (1120, 1680), (9855, 12045)],
    ],
    ripples: [(-4, 5)] * 4,
    few_of_many: [(0, 1)] * 30,
}
HELD_OUT = {
    friedman: [(0, 1)] * 10,
    piston: [
        *[(30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000)],
        *[(9e4, 11e4), (290, 296), (340, 360)],
    ],
    circuit: [(50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)],
    wing: [
        *[(150, 200), (220, 300), (6, 10), (-10, 10), (16, 45)],
        *[(0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)],
    ],
    hartmann: [(0, 1)] * 6,
    products: [(0, 1)] * 6,
    decays: [(0, 10), (0.5, 5), (0, 5), (0.01, 1), (-1, 1)],
    valley: [(-2, 2)] * 7,
    springs: [(-1, 1)] * 40,
}


def true_indices(f, bounds):
    low, high = np.transpose(bounds)
    uniforms = qmc.Sobol(2 * len(low), rng=0).random_base2(15)
    first, second = (low + (high - low) * half for half in np.hsplit(uniforms, 2))
    values = f(*first.T)
    mixed = (np.where(axis, second, first) for axis in np.eye(len(low)))
    return np.array([np.square(values - f(*x.T)).mean() for x in mixed]) / (2 * values.var())


def searched(f, bounds, search, budget, seed):
    """The record of one run, as a result and as a study."""
    low, high = np.transpose(bounds)
    space, study = et.Box(low=low, high=high), optuna.create_study()
    ranges = {f"x{i}": optuna.distributions.FloatDistribution(*b) for i, b in enumerate(bounds)}
    if search == "TPE":
        study.sampler = optuna.samplers.TPESampler(seed=seed)
        for _ in range(budget):
            trial = study.ask(ranges)
            study.tell(trial, f(*(trial.params[name] for name in ranges)))
        points = [[trial.params[name] for name in ranges] for trial in study.trials]
        return replayed(space, points, [trial.value for trial in study.trials]), study
    strategy = et.CMAES() if search == "CMAES" else None
    result = et.minimize(lambda x: f(*x), space, strategy, seed=seed, budget=budget)
    for at, value in enumerate(result.history["value"].tolist()):
        point = {name: result.history[name].item(at) for name in ranges}
        study.add_trial(optuna.trial.create_trial(params=point, distributions=ranges, value=value))
    return result, study


def replayed(space, points, values):
    """A result whose history holds another library's points."""
    optimizer = et.Optimizer(space, et.CMAES(), seed=0)
    saved, _ = unwrap(optimizer)
    for at, (x, value) in enumerate(zip(points, values, strict=True)):
        saved.adopt(10**6 + at, space.encode(x).tobytes(), (value, 0.0, None, None))
    return optimizer.result()


def judged(truth, result, study):
    """The shares of the pairs that each gets right, whether ours warned, and its largest error."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        ours = et.sensitivity(result)
    theirs = optuna.importance.get_param_importances(study)
    greater, lesser = np.nonzero((truth[:, None] >= 2 * truth) & (truth[:, None] >= 0.01))
    both = np.array([[shares[name] for name in ours] for shares in (ours, theirs)])
    right = (both[:, greater] > both[:, lesser]).mean(axis=1)
    return *right, bool(warned), abs(both[0] - truth / truth.sum()).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    groups = defaultdict(list)
    for f, bounds in (TUNING if arguments.tuning else HELD_OUT).items():
        truth = true_indices(f, bounds)
        plans = [(search, budget) for search in ("Auto", "CMAES") for budget in BUDGETS]
        for search, budget in [*plans, ("TPE", 100)]:
            for seed in range(arguments.seeds):
                row = judged(truth, *searched(f, bounds, search, budget, seed))
                for group in (
                    f.__name__,
                    f"{search}, {budget}",
                    "warned" if row[2] else "sure",
                    "all",
                ):
                    groups[group].append(row)
    print("| Records | Count | evotell | Optuna | Warned | Median of the largest error |")
    print("|---|--:|--:|--:|--:|--:|")
    for group, rows in sorted(groups.items()):
        ours, theirs, warned, errors = np.transpose(rows)
        shares = " | ".join(f"{column.mean():.1%}" for column in (ours, theirs, warned))
        print(f"| {group} | {len(rows)} | {shares} | {np.nanmedian(errors):.3f} |")


if __name__ == "__main__":
    main()
