"""CPU time per evaluation through Params and each adapter: python -m benchmarks.adapters"""

import time
from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np
import optuna
from gest_api.vocs import VOCS
from pydantic import Field, create_model
from scipy import optimize

import evotell as et
from evotell.integrations.gest import EvotellGenerator
from evotell.integrations.optuna import EvotellSampler
from evotell.integrations.scipy import EvotellMethod

EVALUATIONS = 1000
REPEATS = 3


def sphere(x):
    return sum((value - 1) ** 2 for value in x)


def through_box(names):
    space = et.Box(low=-5, high=5, dim=len(names))
    return et.minimize(lambda x: sphere(x.tolist()), space, et.CMAES(), seed=1, budget=EVALUATIONS)


def through_params(names):
    model = create_model("Model", **dict.fromkeys(names, Annotated[float, Field(ge=-5, le=5)]))
    return et.minimize(
        lambda p: sphere(vars(p).values()), et.Params(model), et.CMAES(), seed=1, budget=EVALUATIONS
    )


def through_scipy(method, names):
    bounds, f = [(-5, 5)] * len(names), lambda x: sphere(x.tolist())
    if method is None:
        generations = max(1, EVALUATIONS // (15 * len(names)) - 1)
        result = optimize.differential_evolution(
            f, bounds, maxiter=generations, polish=False, rng=1
        )
    else:
        x0, options = np.zeros(len(names)), {"maxfev": EVALUATIONS}
        result = optimize.minimize(f, x0, method=method, bounds=bounds, options=options)
    return result.nfev


def through_optuna(sampler, names):
    study = optuna.create_study(sampler=sampler())
    study.optimize(lambda t: sphere(t.suggest_float(n, -5, 5) for n in names), EVALUATIONS)
    return len(study.get_trials(deepcopy=False))


def through_gest(names):
    vocs = VOCS(variables={name: [-5, 5] for name in names}, objectives={"f": "MINIMIZE"})
    generator, told = EvotellGenerator(vocs, et.CMAES(), seed=1), 0
    while told < EVALUATIONS:
        points = generator.suggest()
        generator.ingest([p | {"f": sphere(p[name] for name in names)} for p in points])
        told += len(points)
    return told


CASES: dict[str, Callable[[list[str]], int]] = {
    "minimize on a Box": lambda names: through_box(names).evaluations,
    "minimize on Params": lambda names: through_params(names).evaluations,
    "scipy: EvotellMethod": partial(through_scipy, EvotellMethod(et.CMAES(), seed=1)),
    "scipy: differential_evolution": partial(through_scipy, None),
    "Optuna: EvotellSampler": partial(through_optuna, lambda: EvotellSampler(et.CMAES(), seed=1)),
    "Optuna: CmaEsSampler": partial(through_optuna, lambda: optuna.samplers.CmaEsSampler(seed=1)),
    "gest-api: EvotellGenerator": through_gest,
}


def microseconds(case, dim):
    start = time.process_time()
    evaluations = case([f"x{i}" for i in range(dim)])
    return 1e6 * (time.process_time() - start) / evaluations


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print("| µs per evaluation | 8 variables | 50 variables |\n|---|---|---|")
    for label, case in CASES.items():
        times = (min(microseconds(case, dim) for _ in range(REPEATS)) for dim in (8, 50))
        print(f"| {label} | {' | '.join(f'{t:,.0f}' for t in times)} |", flush=True)
