"""evotell and its peers. Each takes a `Run` and a seed."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field, create_model

import evotell as et


def space_of(p):
    if p.kinds in ("bits", "order"):
        return (et.Bits if p.kinds == "bits" else et.Permutations)(len(p.low))
    if p.kinds == "box":
        return et.Box(low=p.low.tolist(), high=p.high.tolist())
    variables = enumerate(zip(p.kinds, p.low.tolist(), p.high.tolist(), strict=True))
    fields = {f"x{i}": _annotation(*variable) for i, variable in variables}
    return et.Params(create_model("Design", **fields))


def _annotation(kind, low, high):
    if kind == "c":  # as text, so that nothing is made of their order
        return Literal[*map(str, range(int(high) + 1))]
    number = int if kind == "i" else float
    return Annotated[number, Field(ge=number(low), le=number(high))]


def ours(run, seed, strategy=None):
    p = run.problem
    space = space_of(p)
    opt = et.ParetoOptimizer(space, strategy, objectives=p.objectives, seed=seed, budget=run.budget)
    while batch := opt.ask():
        named = isinstance(space, et.Params)
        values, constraints = run([[*dict(c.x).values()] for c in batch] if named else batch.x)
        opt.tell(batch, values, violation=constraints if p.constraints else None)


def nsga2(run, seed, size):
    """With the operators that pymoo's manual gives for each kind of space."""
    from pymoo.algorithms.moo.nsga2 import NSGA2

    variables, operators = _pymoo_parts(run.problem)
    _minimize(run, seed, NSGA2(pop_size=size, **operators), variables)


def moead(run, seed):
    """It takes no constraints. With those, or with two objectives, NSGA-II stands in."""
    from pymoo.algorithms.moo.moead import MOEAD
    from pymoo.util.ref_dirs import get_reference_directions

    p = run.problem
    if p.constraints or p.objectives == 2:
        return nsga2(run, seed, 100)
    parts = {3: 12, 5: 4, 10: 2}[p.objectives]  # 91, 70 and 55 directions
    directions = get_reference_directions("uniform", p.objectives, n_partitions=parts)
    return _minimize(run, seed, MOEAD(directions), _pymoo_parts(p)[0])


def _minimize(run, seed, algorithm, variables):
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    p = run.problem

    class Wrapped(Problem):
        def _evaluate(self, rows, out, *_, **__):
            if "vars" in variables:
                rows = [[row[name] for name in variables["vars"]] for row in rows]
            out["F"], out["G"] = run(rows)

    wrapped = Wrapped(n_obj=p.objectives, n_ieq_constr=p.constraints, **variables)
    minimize(wrapped, algorithm, ("n_eval", run.budget), seed=seed)


def _pymoo_parts(p):
    from pymoo.core import mixed, variable
    from pymoo.operators.crossover import ox, pntx
    from pymoo.operators.mutation import bitflip, inversion
    from pymoo.operators.sampling import rnd

    box, roles = (
        {"n_var": len(p.low), "xl": p.low, "xu": p.high},
        ("sampling", "crossover", "mutation"),
    )
    if p.kinds == "box":
        return box, {}
    if p.kinds == "bits":
        parts = rnd.BinaryRandomSampling(), pntx.TwoPointCrossover(), bitflip.BitflipMutation()
        return box, dict(zip(roles, parts, strict=True))
    if p.kinds == "order":
        parts = rnd.PermutationRandomSampling(), ox.OrderCrossover(), inversion.InversionMutation()
        return box, dict(zip(roles, parts, strict=True))
    variables = {
        f"x{i}": variable.Choice(options=[*range(int(high) + 1)])
        if kind == "c"
        else variable.Integer(bounds=(int(low), int(high)))
        if kind == "i"
        else variable.Real(bounds=(low, high))
        for i, (kind, low, high) in enumerate(zip(p.kinds, p.low, p.high, strict=True))
    }
    unique = {"eliminate_duplicates": mixed.MixedVariableDuplicateElimination()}
    parts = {
        "sampling": mixed.MixedVariableSampling(),
        "mating": mixed.MixedVariableMating(**unique),
    }
    return {"vars": variables}, parts | unique


def tpe(run, seed):
    import optuna

    p = run.problem

    def objective(trial):
        bounds = enumerate(zip(p.low, p.high, strict=True))
        [values], [constraints] = run([[trial.suggest_float(f"x{i}", *pair) for i, pair in bounds]])
        for i, value in enumerate(constraints):
            trial.set_constraint(f"g{i}", value)
        return values.tolist()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed)
    study = optuna.create_study(directions=["minimize"] * p.objectives, sampler=sampler)
    study.optimize(objective, n_trials=run.budget)


DEFAULT, NSGA2 = "The default", "`NSGA2()`"
PYMOO, SMALL, TPE = "pymoo NSGA-II, 100", "pymoo NSGA-II, 20", "Optuna TPE"
OURS = {
    DEFAULT: ours,
    NSGA2: partial(ours, strategy=et.NSGA2()),
    "`ParameterLess` of it": partial(ours, strategy=et.ParameterLess(inner=et.NSGA2(), size=10)),
}
PEERS = {
    PYMOO: partial(nsga2, size=100),
    SMALL: partial(nsga2, size=20),
    "pymoo MOEA/D": moead,
    TPE: tpe,
}
