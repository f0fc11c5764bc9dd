"""Choices among models that each have their own settings, and Optuna's TPE on them."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from types import NoneType
from typing import Annotated, Literal, Union, get_args, get_origin

import numpy as np
import optuna
from pydantic import BaseModel, Field, create_model
from sklearn import config_context, datasets, neighbors, svm, tree
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning

import evotell as et
from evotell.spaces.params.annotations import Annotations
from evotell.spaces.params.marks import lengths, settings

type Unit = Annotated[float, Field(ge=0, le=1)]


class Radial(BaseModel):
    gamma: Annotated[float, Field(ge=1e-4, le=10), et.Log()]


class Polynomial(BaseModel):
    gamma: Annotated[float, Field(ge=1e-3, le=1), et.Log()]
    degree: int = Field(ge=1, le=4)
    coef0: float = Field(ge=0, le=2)


class Machine(BaseModel):
    c: Annotated[float, Field(ge=1e-2, le=1e3), et.Log()]
    kernel: Radial | Polynomial


class Neighbours(BaseModel):
    n_neighbors: Annotated[int, Field(ge=1, le=40), et.Log()]
    weights: Literal["uniform", "distance"]
    p: int = Field(ge=1, le=2)


class Tree(BaseModel):
    max_depth: Annotated[int, Field(ge=1, le=12)] | None
    min_samples_leaf: Annotated[int, Field(ge=1, le=30), et.Log()]
    ccp_alpha: Annotated[float, Field(ge=1e-5, le=0.1), et.Log()]


class Learner(BaseModel):
    model: Machine | Neighbours | Tree


DATA = {
    "diabetes": partial(datasets.load_diabetes, return_X_y=True),
    "cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "friedman": partial(datasets.make_friedman1, 500, 6, noise=0.5, random_state=0),
    "digits": partial(datasets.load_digits, return_X_y=True),
    "clusters": partial(datasets.make_classification, 500, 8, n_informative=5, random_state=0),
    "impedance": partial(datasets.make_friedman3, 500, noise=0.05, random_state=0),
}
HELD_OUT = {
    "moons": partial(datasets.make_moons, 500, noise=0.3, random_state=0),
    "shells": partial(
        datasets.make_gaussian_quantiles, n_samples=500, n_features=4, random_state=0
    ),
    "circuit": partial(datasets.make_friedman2, 500, noise=30, random_state=0),
    "sparse": partial(datasets.make_sparse_uncorrelated, 500, random_state=0),
    "roll": partial(datasets.make_swiss_roll, 500, noise=0.5, random_state=0),
}


@cache
def _split(name):
    x, y = (DATA | HELD_OUT)[name]()
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9)
    y = y if y.dtype.kind == "i" else (y - y.mean()) / y.std()
    train, test = np.split(np.random.default_rng(0).permutation(len(y))[:440], [120])
    return x[train], y[train], x[test], y[test]


def _estimator(model, classes):
    if isinstance(model, Machine):
        kernel = "rbf" if isinstance(model.kernel, Radial) else "poly"
        kind = svm.SVC if classes else svm.SVR
        return kind(C=model.c, kernel=kernel, max_iter=3000, **dict(model.kernel))
    if isinstance(model, Neighbours):
        kind = neighbors.KNeighborsClassifier if classes else neighbors.KNeighborsRegressor
        return kind(**dict(model))
    kind = tree.DecisionTreeClassifier if classes else tree.DecisionTreeRegressor
    return kind(**dict(model), random_state=0)


def held_out_error(name, learner):
    x, y, new_x, new_y = _split(name)
    estimator = _estimator(learner.model, y.dtype.kind == "i")
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        misses = estimator.fit(x, y).predict(new_x) - new_y
    return float(np.mean(misses != 0 if is_classifier(estimator) else misses**2))


def _bowls(seed):
    """Four models of 2 to 5 numbers, and two shared ones. The deeper a bowl, the steeper."""
    models = [
        create_model(f"M{n}", **dict.fromkeys("abcde"[:n], (Unit, ...))) for n in (2, 3, 4, 5)
    ]
    rng = np.random.default_rng(seed)
    floors, goals = rng.permutation([0, 0.1, 0.2, 0.4]), rng.uniform(0.1, 0.9, (4, 7))
    turns = rng.normal(size=(4, 7, 7))
    goals[:, :2] = goals[0, :2]

    def f(p):
        at = models.index(type(p.model))
        gaps = np.array([p.u, p.v, *dict(p.model).values()]) - goals[at, : at + 4]
        turned = gaps + 0.4 * turns[at, : at + 4, : at + 4] @ gaps
        return floors[at] + math.log1p(3 * (turned @ turned) / (1 + 4 * floors[at]))

    return create_model("Bowls", u=Unit, v=Unit, model=Union[*models]), f


class Network(BaseModel):
    widths: Annotated[list[Unit], Field(min_length=1, max_length=4)]
    rate: Unit
    clip: Unit | None
    solver: Radial | Polynomial


def _network(seed):
    """A made-up loss with a list, an optional number and a union, which interact."""
    goal = np.random.default_rng(seed).uniform(0.2, 0.8, 8)

    def f(p):
        capacity = sum(p.widths) - 1 - goal[0]
        shape = np.square(np.diff([goal[1], *p.widths]) + 0.1).sum() + 0.02 * len(p.widths)
        clip = 0.1 if p.clip is None else 3 * (p.clip - goal[2]) ** 2
        solver = (math.log10(p.solver.gamma) + 3 * goal[3]) ** 2 / 8 + 0.07
        if isinstance(p.solver, Polynomial):
            solver += (p.solver.coef0 - goal[4]) ** 2 + abs(p.solver.degree - 3) / 10 - 0.07
        return capacity**2 + shape + clip + solver + 4 * (p.rate - goal[5] + capacity / 5) ** 2

    return Network, f


@dataclass(frozen=True)
class Problem:
    model: type[BaseModel]
    f: Callable

    @property
    def space(self):
        return et.Params(self.model)


_MADE_UP = {f"bowls {seed}": _bowls(seed) for seed in (1, 2)}
_MADE_UP |= {f"network {seed}": _network(seed) for seed in (1, 2)}
FAMILIES = {
    "Three models": list(DATA),
    "Three models, held out": list(HELD_OUT),
    "Made up": list(_MADE_UP),
}


def problem(name):
    return Problem(*_MADE_UP.get(name, (Learner, partial(held_out_error, name))))


def _suggest(trial, name, annotation, metadata=()):
    """What a user of Optuna writes for a field: a suggestion within each `if`."""
    kind, marks = Annotations().unwrapped(annotation, metadata)
    if kind in (int, float):
        limits, log = settings(marks), any(isinstance(mark, et.Log) for mark in marks)
        suggest = trial.suggest_int if kind is int else trial.suggest_float
        return suggest(name, limits["ge"], limits["le"], log=log)
    if get_origin(kind) is Literal:
        return trial.suggest_categorical(name, get_args(kind))
    if get_origin(kind) is Union:
        at = trial.suggest_categorical(name, range(len(get_args(kind))))
        return _suggest(trial, f"{name}.{at}", get_args(kind)[at])
    if get_origin(kind) is list:
        length = trial.suggest_int(name, *lengths(marks))
        return [_suggest(trial, f"{name}.{i}", get_args(kind)[0]) for i in range(length)]
    if kind is NoneType:
        return None
    fields = kind.model_fields.items()
    return kind(**{k: _suggest(trial, f"{name}.{k}", f.annotation, f.metadata) for k, f in fields})


def tpe(problem, seed, budget):
    """The values that it meets, in order."""
    model, f = problem.model, problem.f
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(lambda trial: f(_suggest(trial, "x", model)), n_trials=budget)
    return [trial.value for trial in study.trials]
