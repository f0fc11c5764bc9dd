"""Each parameter's share in the variation of a recorded value."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from evotell.core.arrays import Floats, Ints
from evotell.core.blas import one_core
from evotell.reports.anova import Basis, effects
from evotell.reports.arrangements import Arrangement
from evotell.reports.blocks import counted
from evotell.reports.variables import Variable

_DEGREE, _FEATURES = 8, 1000
_POINTS_A_DEGREE = 10  # of the spread, in which a conditional parameter may be rare
_FEWEST, _MOST = 8, 420  # points
_APART = 0.02  # of a range: closer points say nothing more about the space as a whole
_MOST_UNSEEN, _MOST_MISSED = 0.25, 0.5


class Shares(NamedTuple):
    """The shares by name, and why they cannot be trusted, if they cannot."""

    by_name: dict[str, float]
    doubt: str | None


def shares_of(parameters: Sequence[Variable | Arrangement], values: Floats) -> Shares:
    """Total Sobol indices with a sum of 1. They are NaN if there is nothing to go by."""
    names, width = [parameter.name for parameter in parameters], len(parameters)
    [usable] = np.isfinite(values).nonzero()
    unknown = dict.fromkeys(names, np.nan)
    if len(usable) < _FEWEST:
        return Shares(unknown, f"fewer than {_FEWEST} of its points have a value")
    if not parameters:
        return Shares({}, None)
    rows = usable[_far_apart(parameters, usable)]
    few = f"it has only {counted(len(rows), 'distinct point')} for {counted(width, 'parameter')}"
    if len(rows) < max(_FEWEST, width / 10):
        return Shares(unknown, few)
    values = values[rows] / (abs(values[rows]).max() or 1)  # squares must not overflow
    if not values.std():
        return Shares(unknown, "its values are the same wherever they lie apart")
    degree = np.clip(_FEATURES // width, 2, _DEGREE)
    bases = [
        _basis(p, rows, degree) if isinstance(p, Variable) else _of_arrangement(p, rows)
        for p in parameters
    ]
    with one_core(len(rows) ** 3):
        found = effects(bases, values)
    doubt = None
    if len(rows) < 2 * width:
        doubt = few
    elif found.missed > _MOST_MISSED:
        doubt = "a model of its values predicts less than half of their variation"
    elif found.unseen > _MOST_UNSEEN:
        doubt = "its points leave too much of the space unexplored"
    shares = found.totals / (found.totals.sum() or np.nan)
    return Shares(dict(zip(names, shares.tolist(), strict=True)), doubt)


def _far_apart(parameters: Sequence[Variable | Arrangement], rows: Ints) -> Ints:
    """Each next point is the farthest from those before it, so that a crowd counts once."""
    places = np.nan_to_num(np.column_stack([_places(p, rows) for p in parameters]), nan=-1)
    lengths = np.square(places).sum(axis=1)
    chosen, gaps = [0], np.full(len(rows), np.inf)
    while len(chosen) < _MOST:
        gaps = np.minimum(gaps, lengths + lengths[chosen[-1]] - 2 * places @ places[chosen[-1]])
        if gaps.max() < _APART**2:
            break
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _places(parameter: Variable | Arrangement, rows: Ints) -> Floats:
    if isinstance(parameter, Variable):
        return parameter.places(parameter.values[rows])
    return parameter.features(rows)[0] / math.sqrt(12 * parameter.count)  # a number's variance


def _of_arrangement(arrangement: Arrangement, rows: Ints) -> Basis:
    kinds = arrangement.features(rows)
    degrees = np.repeat(np.arange(len(kinds)) + 1, [kind.shape[1] for kind in kinds])
    return Basis(np.hstack(kinds), degrees)


def _basis(variable: Variable, rows: Ints, degree: int) -> Basis:
    """Features that are orthonormal over the variable's range, and 0 where it is not in use."""
    count = len(variable.spread)
    values = np.append(variable.spread, variable.values[rows])
    used = ~np.isnan(values)
    levels = np.unique(variable.spread[used[:count]])
    if variable.choices:
        raw, degrees = 1.0 * (values[:, None] == levels[1:]), np.ones(len(levels) - 1, np.int64)
    else:
        degree = min(degree, len(levels) - 1, 1 + int(used[:count].sum()) // _POINTS_A_DEGREE)
        degrees = np.arange(1, degree + 1)
        raw = legvander(2 * variable.places(values) - 1, len(degrees))[:, 1:]
    raw = np.where(used[:, None], raw - raw[:count][used[:count]].mean(axis=0), 0)
    if variable.optional:
        raw, degrees = np.column_stack([used - used[:count].mean(), raw]), np.append(1, degrees)
    factor = np.linalg.qr(raw[:count], mode="r") / np.sqrt(count)
    return Basis(raw[count:] @ np.linalg.pinv(factor), degrees)
