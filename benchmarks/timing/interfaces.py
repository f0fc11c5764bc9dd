"""The ways in, other than the loop on a box: spaces, `minimize`, adapters, files and commands."""

import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import cma
import numpy as np
import optuna
import scipy.optimize
from gest_api.vocs import VOCS
from pydantic import Field, create_model

import evotell as et
from benchmarks.timing import loops, peers
from benchmarks.timing.comparisons import Comparison, box, inspyred, ours, peer
from benchmarks.timing.meter import HIGH, LOW, Call, Run, ellipsoid, rippled
from evotell.integrations.gest import EvotellGenerator
from evotell.integrations.optuna import EvotellSampler
from evotell.integrations.scipy import EvotellMethod
from evotell.problems import read_tsplib

FOLDER = tempfile.TemporaryDirectory()
CACHING = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
BASELINE = """
import attrs, numpy, pydantic
class Model(pydantic.BaseModel):
    x: int
"""


def names(dim):
    return [f"x{i}" for i in range(dim)]


def params(dim):
    field = Annotated[float, Field(ge=LOW, le=HIGH)]
    return et.Params(create_model("Model", **dict.fromkeys(names(dim), field)))


def of_model(point):
    return ellipsoid(np.array(list(vars(point).values())))


def spaces():
    for genes, space in (("bits", et.Bits), ("tours", et.Permutations)):
        for dim, size in ((40, 30), (700, 200)):
            others = {"inspyred": inspyred(peers.ec.GA, dim, size, genes)}
            mine = ours(et.GA(size=size), dim, size, space=space)
            yield Comparison(f"`GA` on `{space.__name__}` {dim}, {size}", mine, others, 0.5)
        for dim in (40, 700):
            mine = Run(partial(loops.batches, et.Auto(), space(dim)), 10_000)
            yield Comparison(f"`Auto` on `{space.__name__}` {dim}", mine)
    for dim in (8, 50):
        lattice = et.Lattice(low=LOW, high=HIGH, step=0.01, dim=dim)
        alone = {"on a `Box`": ours(et.CMAES(size=16), dim, 16)}
        mine = Run(partial(loops.batches, et.CMAES(size=16), lattice), 3000, 16)
        yield Comparison(f"`CMAES` on `Lattice` {dim}, 16", mine, alone)
        mine = Run(partial(loops.candidates, et.CMAES(size=16), params(dim)), 3000, 16, of_model)
        yield Comparison(f"`CMAES` on `Params` {dim}, 16", mine, alone)


def through_minimize(dim, meter, seed, *, vectorized=False, saved=False):
    with tempfile.TemporaryDirectory() as folder:

        def f(x):
            try:
                return meter(x, len(x) if vectorized else 1)
            except Exception as error:  # `minimize` would count it as a failure
                raise SystemExit from error

        settings = {"checkpoint": Path(folder, "run")} if saved else {}
        try:
            et.minimize(f, box(dim), et.CMAES(), seed=seed, vectorized=vectorized, **settings)
        except SystemExit as stop:
            raise stop.__cause__ from None


def pycma_fmin(dim, meter, seed):
    cma.fmin2(meter, np.ones(dim), 2, {"bounds": [LOW, HIGH], "seed": seed, "verbose": -9})


def minimize():
    variants = {"": {}, ", vectorized": {"vectorized": True}, ", checkpoint": {"saved": True}}
    for dim in (8, 50):
        others = {"pycma `fmin2`": Run(partial(pycma_fmin, dim), 2000)}
        for label, settings in variants.items():
            mine = Run(partial(through_minimize, dim, **settings), 2000)
            yield Comparison(f"`minimize`{label}, {dim}", mine, others, 0.5)


def through_scipy(method, dim, meter, seed):
    bounds = [(LOW, HIGH)] * dim
    if method:
        scipy.optimize.minimize(
            meter, np.ones(dim), method=method(et.CMAES(), seed=seed), bounds=bounds
        )
    else:
        scipy.optimize.differential_evolution(meter, bounds, polish=False, rng=seed)


def through_gest(dim, meter, seed):
    variables = {name: [LOW, HIGH] for name in names(dim)}
    vocs = VOCS(variables=variables, objectives={"f": "MINIMIZE"})
    generator = EvotellGenerator(vocs, et.CMAES(), seed=seed)
    while True:
        points = generator.suggest()
        generator.ingest(
            [p | {"f": meter(np.array([p[name] for name in variables]))} for p in points]
        )


def adapters():
    for dim in (8, 50):
        mine, theirs = (Run(partial(through_scipy, m, dim), 2000) for m in (EvotellMethod, None))
        yield Comparison(f"scipy's `minimize`, {dim}", mine, {"its differential evolution": theirs})
        samplers = partial(EvotellSampler, et.CMAES()), optuna.samplers.CmaEsSampler
        mine, theirs = (Run(partial(peers.optuna_trials, s, dim), 300) for s in samplers)
        yield Comparison(f"Optuna, {dim}", mine, {"its `CmaEsSampler`": theirs})
        yield Comparison(f"gest-api, {dim}", Run(partial(through_gest, dim), 2000))


def auto():
    for dim in (2, 5, 12, 30, 200, 1000):
        evaluations = 20_000 if dim < 200 else 6000
        mine = Run(partial(loops.batches, et.Auto(), box(dim)), evaluations, 1, rippled, True)
        theirs = Run(peer(peers.pycma, dim, 0).solve, evaluations, 1, rippled, True)
        yield Comparison(f"`Auto`, {dim}", mine, {"pycma": theirs}, 1)


def midway(strategy, dim, evaluations):
    opt = et.Optimizer(box(dim), strategy, seed=1, budget=loops.BUDGET)
    while opt.evaluations < evaluations:
        batch = opt.ask()
        opt.tell(batch, np.sin(1e3 * batch.x).sum(axis=1))
    opt.save(path := Path(FOLDER.name, "run"))
    return opt, path


def saving(*run):
    opt, path = midway(*run)
    return partial(opt.save, path)


def loading(strategy, dim, evaluations):
    return partial(et.Optimizer.load, midway(strategy, dim, evaluations)[1], box(dim))


def reading(cities):
    places = np.random.default_rng(0).uniform(0, 1e4, (cities, 2))
    head = f"TYPE: TSP\nDIMENSION: {cities}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    path = Path(FOLDER.name, "cities.tsp")
    path.write_text(head + "".join(f"{i} {x:.2f} {y:.2f}\n" for i, (x, y) in enumerate(places, 1)))
    return partial(read_tsplib, path)


def files():
    auto = et.Auto(self_stop=False)
    for run in ((auto, 10, 2000), (auto, 10, 100_000), (et.GA(size=10_000), 100, 20_000)):
        label = f"`{run[0].kind}` on {run[1]} variables, after {run[2]:,}"
        yield Comparison(f"`save` {label}", Call(partial(saving, *run)))
        yield Comparison(f"`load` {label}", Call(partial(loading, *run)))
    for cities in (100, 100_000):
        yield Comparison(f"`read_tsplib`, {cities:,} cities", Call(partial(reading, cities)))


@dataclass(frozen=True)
class Process:
    """A new Python process, beside a job file that has no checkpoint yet."""

    arguments: tuple
    evaluations: int = 1

    def __call__(self):
        """The CPU seconds of it and its children, per evaluation."""
        with tempfile.TemporaryDirectory() as folder:
            job = f'command = ["echo", "{{x}}"]\nbudget = {self.evaluations}\nstrategy = "GA"\n'
            Path(folder, "job.toml").write_text(job + "[parameters]\nx = { low = 0, high = 1 }")
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.check_output([sys.executable, *self.arguments], cwd=folder, env=CACHING)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (sum(after[:2]) - sum(before[:2])) / self.evaluations


def processes():
    baseline = {"its dependencies": Process(("-c", BASELINE))}
    yield Comparison("`import evotell`", Process(("-c", "import evotell")), baseline, 1.2)
    first = (
        "import evotell as et; et.Optimizer(et.Box(low=0, high=1, dim=3), seed=1, budget=999).ask()"
    )
    yield Comparison("The same, and a first `ask`", Process(("-c", first)), baseline)
    yield Comparison("`evotell ask`", Process(("-m", "evotell", "ask", "job.toml")), baseline)
    bare = "import subprocess\nfor _ in range(500): subprocess.check_output(['echo', '1'])"
    mine = Process(("-m", "evotell", "run", "job.toml"), 500)
    yield Comparison(
        "`evotell run`, `echo` 500 times", mine, {"`subprocess`": Process(("-c", bare), 500)}
    )
