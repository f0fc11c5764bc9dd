"""A downstream program, as mypy and pyright see it in their strict modes."""

import json
import os
import re
import subprocess
import sys

import pytest

PROGRAM = """\
from typing import Annotated, assert_type

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

import evotell as et
from evotell.authoring import AnySearch, Controller, Cube, Domain, Grid, Setup, Stream
from evotell.problems import read_tsplib

Reals = np.ndarray[tuple[int], np.dtype[np.float64]]
Integers = np.ndarray[tuple[int], np.dtype[np.int64]]


class Knobs(BaseModel):
    rate: Annotated[float, Field(ge=1e-5, le=10), et.Log()]


def loss(knobs: Knobs) -> float:
    return knobs.rate


box = et.Box(low=-1, high=1, dim=3)
opt = et.Optimizer(box, et.IPOP(inner=et.Coupled(inner=et.CMAES())), seed=1)
batch = opt.ask()
assert_type(batch.x, np.ndarray[tuple[int, int], np.dtype[np.float64]])
assert_type(batch[0].x, Reals)
opt.tell(batch, [1.0] * len(batch))
assert_type(opt.result().x, Reals)
assert_type(opt.result().f, float)
assert_type(et.Optimizer.load("run", box).pending()[0].x, Reals)
assert_type(et.Optimizer(box, et.Auto().plan(box), seed=1).result().x, Reals)

tsp = read_tsplib("berlin52.tsp")
tours = et.Optimizer(tsp.space, et.ParameterLess(inner=et.GA()), seed=1)
assert_type(tours.ask()[0].x, Integers)
assert_type(tsp(tours.result().x), float)
assert_type(et.Optimizer(et.Shares(3), et.GA(), seed=1).result().x, Reals)
assert_type(et.Optimizer(et.Around([0, 0], scale=1), et.CMAES(), seed=1).result().x, Reals)
assert_type(et.Optimizer(et.Subsets(9, size=2), et.Annealing(), seed=1).result().x, Integers)
assert_type(et.Optimizer(et.Bits(8), et.P3(), seed=1).result().x, Integers)
assert_type(et.Optimizer(et.Lattice(low=0, high=9, dim=2), et.GEA(), seed=1).result().x, Reals)

named = et.Optimizer(et.Params(Knobs), seed=1)
assert_type(named.ask()[0].x, Knobs)
assert_type(et.minimize(loss, et.Params(Knobs), seed=1).x, Knobs)
assert_type(et.maximize(loss, et.Params(Knobs), et.DE(), seed=1).x.rate, float)
assert_type(et.minimize(loss, et.Params(Knobs), seed=1, guess={"rate": 1}).x, Knobs)
assert_type(et.Optimizer(et.Params(Knobs), seed=1, known=[({"rate": 1}, 2)]).result().x, Knobs)
assert_type(et.Optimizer(box, seed=1, known=opt.result().history).result().x, Reals)
assert_type(et.Optimizer(box, seed=1, known=pl.DataFrame()).result().x, Reals)
assert_type(et.minimize(lambda x: x[:1], box, seed=1).x, Reals)
opt.tell(batch[0], np.ones(1), violation=[0.0])
opt.tell(batch, np.ones((len(batch), 1)))
opt.tell(batch[0], 1.0, violation={"a": 1.0, "b": et.Equal(2.0, tolerance=0.1)}, outputs={"c": 3})
opt.tell(batch, batch.x[:, 0], violation=batch.x, outputs={"c": batch.x[:, 1]})
opt.tell(batch, batch.x[:, 0], violation={"a": batch.x[:, 0], "b": et.Equal(batch.x[:, 1])})
opt.tell(batch[0], residuals=[1.0, 2.0])
opt.tell(batch, residuals=batch.x)
assert_type(opt.fit(), et.Fit[Reals])


def design(knobs: Knobs) -> et.WithOutputs:
    return et.WithOutputs(et.Constrained(knobs.rate, [knobs.rate, et.Equal(0.0)]), cost=1)


designed = et.minimize(design, et.Params(Knobs), seed=1, constraints=[loss, et.Equal(loss)])
assert_type(designed.constraints["g0"] + designed.outputs["cost"], float)
fitted = et.fit(lambda k: [k.rate, 1.0], et.Params(Knobs), seed=1, constraints={"a": loss})
assert_type(fitted.x, Knobs)
assert_type(fitted.uncertainty["rate"], float)
any_fit: et.Result[object] = fitted


pair = et.ParetoOptimizer(box, et.ParameterLess(inner=et.NSGA2()), objectives=2, seed=1)
pair.tell(pair.ask(), batch.x[:, :2], violation=batch.x)
pair.tell(batch, {"f0": batch.x[:, 0], "f1": [1.0]})
pair.tell(batch[0], (1.0, 2.0), outputs={"c": 3})
pair.add(batch[0].x, {"f0": 1.0, "f1": 2.0})
assert_type(pair.result().f, np.ndarray[tuple[int, int], np.dtype[np.float64]])
assert_type(et.ParetoOptimizer.load("run", box).result().x[0], Reals)
routes = et.ParetoOptimizer(tsp.space, et.IPOP(inner=et.NSGA2()), objectives=2, seed=1)
assert_type(routes.ask()[0].x, Integers)


def watch(now: et.FrontProgress[Knobs]) -> bool:
    return now.result().knee().x.rate > now.seconds


front = et.pareto(
    lambda k: et.Constrained({"a": k.rate, "b": 1.0}, 0.0),
    et.Params(Knobs),
    et.Auto(),
    objectives={"a": "min", "b": "max"},
    seed=1,
    callback=watch,
)
assert_type(front, et.Front[Knobs])
assert_type(front.best("a", at_least={"b": 1}).f["a"] + front.hypervolume([1, 0]), float)
warm = et.pareto(lambda x: x[:, :2], box, objectives=2, seed=1, vectorized=True, known=front)
assert_type(warm[0].x, Reals)
any_front: et.Front[object] = front


class Twice[D: Domain](Controller[D]):
    def start(self, domain: D, setup: Setup, stream: Stream, /) -> AnySearch:
        return self.inner.start(domain, setup, stream)


for_cubes: et.Strategy[Cube] = Twice(inner=et.GEA())
for_grids: et.Strategy[Grid] = for_cubes
bred: et.GA[Grid] = et.GA[Cube]()
any_space: et.Space[Domain, Reals] = box
any_result: et.Result[object] = named.result()
any_candidate: et.Candidate[BaseModel] = named.ask()[0]

for_anything: et.Strategy[Domain] = for_cubes  # wrong
any_optimizer: et.Optimizer[object] = named  # wrong
et.Optimizer(tsp.space, Twice(inner=et.CMAES()), seed=1)  # wrong
et.Optimizer(tsp.space, et.CMAES(), seed=1)  # wrong
et.Optimizer(tsp.space, et.IPOP(inner=et.BIPOP(inner=et.CMAES())), seed=1)  # wrong
et.Optimizer(et.Bits(8), et.Annealing(), seed=1)  # wrong
opt.tell(batch[0], "1.0")  # wrong
opt.tell(tours.ask()[0], 1.0)  # wrong
et.Optimizer(et.Params(Knobs), seed=1, guess=0.5)  # wrong
opt.tell(batch[0], 1.0, residuals=[1.0])  # wrong
opt.tell(batch[0], 1.0, outputs={"c": "3"})  # wrong
et.fit(design, et.Params(Knobs), seed=1, loss="l1")  # wrong
et.CMAES(step_sise=0.1)  # wrong
et.minimize(loss, box, seed=1)  # wrong
et.minimize(loss, et.Params(Knobs), seed=1, budjet=5)  # wrong
et.Optimizer(box, et.NSGA2(), seed=1)  # wrong
et.Optimizer(box, et.IPOP(inner=et.NSGA2()), seed=1)  # wrong
et.ParetoOptimizer(box, et.GEA(), objectives=2, seed=1)  # wrong
et.ParetoOptimizer(box, et.IPOP(inner=et.CMAES()), objectives=2, seed=1)  # wrong
et.ParetoOptimizer(box, et.BIPOP(inner=et.NSGA2()), objectives=2, seed=1)  # wrong
et.ParetoOptimizer(box, objectives={"a": "least", "b": "min"}, seed=1)  # wrong
pair.tell(batch[0], 1.0)  # wrong
et.pareto(loss, et.Params(Knobs), objectives=2, seed=1)  # wrong
et.pareto(lambda x: x, box, objectives=2, seed=1, target=0)  # wrong
print(named.ask().x)  # wrong
print(named.result().x.rat)  # wrong
"""
WRONG = {n for n, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}


@pytest.fixture
def check(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}')

    def run(*arguments):
        command = [sys.executable, "-m", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=False
        ).stdout

    return run


def test_mypy_flags_each_misuse_and_nothing_else(check):
    uncached = f"--cache-dir={os.devnull}"
    printed = check("mypy", "--strict", "--follow-imports=silent", uncached, "program.py")
    assert set(map(int, re.findall(r"program.py:(\d+): error", printed))) == WRONG, printed


def test_pyright_flags_each_misuse_and_nothing_else(check):
    printed = check("pyright", "--outputjson", "--pythonpath", sys.executable, "program.py")
    found = json.loads(printed)["generalDiagnostics"]
    messages = {problem["range"]["start"]["line"] + 1: problem["message"] for problem in found}
    assert set(messages) == WRONG, messages
