"""What is timed beside what, and the ratio that is aimed at."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import optuna
from inspyred import ec

import evotell as et
from benchmarks.elsewhere import FCMAES, PYRIBS
from benchmarks.timing import foreign, loops, peers
from benchmarks.timing.meter import HIGH, LOW, Run, ellipsoid

SHAPES = [(2, 4), (10, 10), (20, 100), (100, 17), (100, 1000), (7, 10_000), (1000, 24)]
"""Variables and members."""


@dataclass(frozen=True)
class Comparison:
    label: str
    ours: object
    peers: dict = field(default_factory=dict)
    """By name. The fastest one counts."""
    goal: float | None = None


def box(dim):
    return et.Box(low=LOW, high=HIGH, dim=dim)


def run(solve, dim, size, **settings):
    """Enough generations for work that is done only now and then, but for the first."""
    evaluations = max(min(3000, 600_000 // dim), 6 * size)
    return Run(solve, evaluations, size, **settings)


def ours(strategy, dim, size, loop=loops.batches, space=box):
    return run(partial(loop, strategy, space(dim)), dim, size)


def peer(solver, dim, size):
    return run(partial(solver, dim, size), dim, size)


def peer_in(environment, solver, dim, size):
    """The whole measurement is made there, so that no pipe is timed."""
    return partial(environment.call, peer(solver, dim, size))


def inspyred(model, dim, size, genes="reals"):
    solve = partial(peers.inspyred, model, dim, size, genes=genes)
    return run(solve, dim, size, function=lambda lists: ellipsoid(np.array(lists)).tolist())


def cmaes():
    for dim, size in SHAPES:
        others = {"pyribs": peer_in(PYRIBS, foreign.pyribs, dim, size)}
        if size <= 100:  # beyond that they take several times as long as pyribs
            others["cmaes"] = peer(peers.cmaes_, dim, size)
            others["pycma"] = peer(peers.pycma, dim, size)
        yield Comparison(
            f"`CMAES` {dim}, {size}", ours(et.CMAES(size=size), dim, size), others, 0.5
        )


def de():
    for dim, size in SHAPES:
        others = {"scipy": peer(peers.scipy_de, dim, size)}
        if size <= 100:
            others["pymoo"] = peer(peers.pymoo_de, dim, size)
        yield Comparison(f"`DE` {dim}, {size}", ours(et.DE(size=size), dim, size), others, 0.5)


def ga():
    for dim, size in SHAPES:
        others = {"inspyred": inspyred(ec.GA, dim, size), "pymoo": peer(peers.pymoo_ga, dim, size)}
        yield Comparison(f"`GA` {dim}, {size}", ours(et.GA(size=size), dim, size), others, 0.5)


def steady_state():
    for dim, size in SHAPES:
        mine = Run(partial(loops.batches, et.SteadyStateDE(size=size), box(dim)), 2000, size)
        theirs = inspyred(ec.DEA, dim, size)
        theirs = Run(theirs.solve, max(10, 20_000 // size), size, theirs.function)
        goal = 0.1 if size >= 1000 else 0.5 if size >= 10 else None
        yield Comparison(f"`SteadyStateDE` {dim}, {size}", mine, {"inspyred": theirs}, goal)


def compiled():
    for dim, size in SHAPES[1:5]:
        yield Comparison(
            f"`CMAES` {dim}, {size}",
            ours(et.CMAES(size=size), dim, size),
            {"fcmaes": peer_in(FCMAES, foreign.fcmaes_cma, dim, size)},
            0.5 if dim == 100 else None,
        )
    for dim, size in SHAPES[1:5]:
        others = {"fcmaes": peer_in(FCMAES, foreign.fcmaes_de, dim, size)}
        yield Comparison(f"`DE` {dim}, {size}", ours(et.DE(size=size), dim, size), others)


def other_strategies():
    for dim, size in ((10, 20), (300, 200)):
        others = {"pymoo": peer(peers.pymoo_es, dim, size), "inspyred": inspyred(ec.ES, dim, size)}
        yield Comparison(f"`ES` {dim}, {size}", ours(et.ES(size=size), dim, size), others)
        yield Comparison(f"`EP` {dim}, {size}", ours(et.EP(size=size), dim, size))
        yield Comparison(f"`GEA` {dim}, {size}", ours(et.GEA(size=size), dim, size))


def controllers():
    for inner in (et.CMAES(size=100), et.GA(size=100)):
        alone = {"alone": ours(inner, 20, 100)}
        for controller in (et.IPOP, et.BIPOP, et.ParameterLess, et.Agreement, et.Noisy, et.Coupled):
            label = f"`{controller.kind}({inner.kind})` 20, 100"
            yield Comparison(label, ours(controller(inner=inner), 20, 100), alone, 1.1)


def one_at_a_time():
    for dim in (2, 30):
        random = partial(peers.optuna_trials, optuna.samplers.RandomSampler, dim)
        others = {"Optuna's random": Run(random, 200)}
        for strategy in (et.CMAES(), et.GA(), et.SteadyStateDE()):
            mine = ours(strategy, dim, 1, loops.singly)
            yield Comparison(f"`{strategy.kind}`, {dim} variables", mine, others, 0.05)
