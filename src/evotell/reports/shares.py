"""Each parameter's share in the variation of a recorded value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from evotell.core.arrays import Floats, Ints
from evotell.core.blas import one_core
from evotell.reports.anova import MOST_INTERACTING, Basis, effects
from evotell.reports.variables import Variable

_DEGREE = 8
_POINTS, _WIDE_POINTS = 200, 500
_FEWEST = 8
_APART = 0.02  # of a range: closer points say nothing more about the space as a whole
_MOST_UNSEEN, _MOST_MISSED = 0.25, 0.5


class Shares(NamedTuple):
    """The shares by name, and why they cannot be trusted, if they cannot."""

    by_name: dict[str, float]
    doubt: str | None


def shares_of(variables: Sequence[Variable], values: Floats) -> Shares:
    """Total Sobol indices with a sum of 1. They are NaN if there is nothing to go by."""
    names, wide = [variable.name for variable in variables], len(variables) > MOST_INTERACTING
    [usable] = np.isfinite(values).nonzero()
    unknown = dict.fromkeys(names, np.nan)
    if len(usable) < _FEWEST or not variables:
        return Shares(unknown, f"fewer than {_FEWEST} of its points have a value")
    rows = usable[_far_apart(variables, usable, _WIDE_POINTS if wide else _POINTS)]
    if len(rows) < _FEWEST:
        return Shares(unknown, f"its points lie at only {len(rows)} distinct places")
    values = values[rows] / (abs(values[rows]).max() or 1)  # squares must not overflow
    if not values.std():
        return Shares(unknown, "its values are the same wherever they lie apart")
    bases = [_basis(v, rows) for v in variables]
    with one_core(len(rows) ** 3):
        found = effects(bases, values)
    doubt = None
    if len(rows) < 2 * len(variables):
        doubt = f"it has only {len(rows):,} distinct points for {len(variables):,} parameters"
    elif found.missed > _MOST_MISSED:
        doubt = "a model of its values predicts less than half of their variation"
    elif found.unseen > _MOST_UNSEEN:
        doubt = "its points leave too much of the space unexplored"
    shares = found.totals / (found.totals.sum() or np.nan)
    return Shares(dict(zip(names, shares.tolist(), strict=True)), doubt)


def _far_apart(variables: Sequence[Variable], rows: Ints, most: int) -> Ints:
    """Each next point is the farthest from those before it, so that a crowd counts once."""
    places = np.nan_to_num(np.transpose([v.places(v.values[rows]) for v in variables]), nan=-1)
    lengths = np.square(places).sum(axis=1)
    chosen, gaps = [0], np.full(len(rows), np.inf)
    while len(chosen) < most:
        gaps = np.minimum(gaps, lengths + lengths[chosen[-1]] - 2 * places @ places[chosen[-1]])
        if gaps.max() < _APART**2:
            break
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _basis(variable: Variable, rows: Ints) -> Basis:
    """Features that are orthonormal over the variable's range, with a mean of 0."""
    count = len(variable.spread)
    values = np.append(variable.spread, variable.values[rows])
    if variable.choices:
        raw = 1.0 * (values[:, None] == np.unique(variable.spread)[1:])
        degrees = np.ones(raw.shape[1], np.int64)
    else:
        used = ~np.isnan(values)
        degree = min(_DEGREE, len(np.unique(variable.spread[used[:count]])) - 1)
        raw = np.nan_to_num(legvander(2 * variable.places(values).clip(0, 1) - 1, degree))
        # The first column says whether it is in use.
        raw = raw[:, int(used[:count].all()) :]
        degrees = np.arange(degree + 1)[-raw.shape[1] :].clip(1)
    raw -= raw[:count].mean(axis=0)
    factor = np.linalg.qr(raw[:count], mode="r") / np.sqrt(count)
    return Basis(raw[count:] @ np.linalg.pinv(factor), degrees)
