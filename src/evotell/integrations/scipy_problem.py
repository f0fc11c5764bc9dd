"""Reads scipy's bounds and constraints, which a custom method is given as the user wrote them."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import matmul

import attrs
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

from evotell.core.arrays import Floats, Mask
from evotell.driver.inputs.checks import as_float
from evotell.driver.inputs.returns import Constrained
from evotell.spaces.around import Around
from evotell.spaces.box import Box


@attrs.frozen
class Constraint:
    """low <= function(x) <= high, for each of the function's outputs."""

    function: Callable[[Floats], object]
    low: Floats
    high: Floats
    keep_feasible: Mask

    def sides(self, x: Floats, tolerance: float) -> tuple[Floats, bool]:
        """How far each output is beyond each of its bounds, and whether that spares the objective.

        An equality's bounds are widened by a tolerance.
        """
        values = np.asarray(self.function(x.copy()), np.float64).ravel()
        low, high = (np.broadcast_to(bound, values.shape) for bound in (self.low, self.high))
        bounded = np.isfinite(np.array([low, high]))
        with np.errstate(invalid="ignore"):
            sides = np.array([low - values, values - high]) - tolerance * (low == high)
        return sides[bounded], bool(
            (~(sides <= 0) & bounded & self.keep_feasible & (low != high)).any()
        )


@attrs.define
class Problem:
    """The user's objective and constraints."""

    fun: Callable[..., object]
    args: tuple[object, ...]
    constraints: list[Constraint]
    tolerance: float
    calls: int = 0

    def evaluate(self, x: Floats) -> float | Constrained:
        """The value and each constraint. The objective is spared what `keep_feasible` forbids."""
        told = [constraint.sides(x, self.tolerance) for constraint in self.constraints]
        value = math.inf
        if not any(spared for _, spared in told):
            self.calls += 1
            # scipy lets objectives write to their argument.
            value = as_float("the objective's value", self.fun(x.copy(), *self.args))
        return Constrained(value, np.concatenate([sides for sides, _ in told])) if told else value

    def worst(self, x: Floats) -> float:
        """The largest violation of any one constraint."""
        return float(np.concatenate([[0.0], *(c.sides(x, 0)[0] for c in self.constraints)]).max())


def as_space(bounds: object, x0: Floats) -> Box | Around:
    """The space of a `Bounds`, or of (low, high) pairs. One of either stands for every variable.

    A variable that lacks a bound is searched around `x0`, on a scale of its size or else of 1.
    """
    dim = len(x0)
    if bounds is None:
        pairs = np.full((1, 2), np.nan)
    elif isinstance(bounds, Bounds):
        pairs = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    elif isinstance(bounds, Iterable):
        pairs = np.array(list(bounds), np.float64)  # None becomes NaN
    else:
        raise TypeError(f"bounds must be a Bounds or (low, high) pairs, got {bounds!r:.80}")
    if pairs.shape not in ((1, 2), (dim, 2)):
        raise ValueError(f"bounds must be {dim} (low, high) pairs, got the shape {pairs.shape}")
    low, high = np.broadcast_to(pairs, (dim, 2)).T
    if (finite := np.isfinite(low) & np.isfinite(high)).all():
        return Box(low=low, high=high)
    low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
    centre = np.clip(x0, low, high)
    scale = np.maximum(np.abs(centre), 1)
    scale[finite] = np.maximum(scale[finite], high[finite] - low[finite])
    return Around(centre, scale=scale, low=low, high=high)


def as_constraints(constraints: object) -> list[Constraint]:
    """One constraint or several, as dicts or as scipy's classes."""
    if constraints is None:
        return []
    if isinstance(constraints, Mapping) or not isinstance(constraints, Iterable):
        return [_constraint("constraints", constraints)]
    return [_constraint(f"constraints[{i}]", given) for i, given in enumerate(constraints)]


def _constraint(name: str, given: object) -> Constraint:
    if isinstance(given, Mapping):
        given = _from_dict(name, given)
    if not isinstance(given, LinearConstraint | NonlinearConstraint):
        raise TypeError(
            f"{name} must be a dict, a LinearConstraint or a NonlinearConstraint, got {given!r:.80}"
        )
    low, high = np.asarray(given.lb, np.float64).ravel(), np.asarray(given.ub, np.float64).ravel()
    function = partial(matmul, given.A) if isinstance(given, LinearConstraint) else given.fun
    return Constraint(function, low, high, np.asarray(given.keep_feasible, np.bool_).ravel())


def _from_dict(name: str, given: Mapping[str, object]) -> NonlinearConstraint:
    kind, fun, args = str(given.get("type")).lower(), given.get("fun"), given.get("args", ())
    if kind not in ("eq", "ineq") or not callable(fun) or not isinstance(args, Iterable):
        raise ValueError(
            f'{name} needs a "type" of "ineq" or "eq", a function "fun", and "args" as a tuple'
        )
    return NonlinearConstraint(lambda x: fun(x, *args), 0, 0 if kind == "eq" else math.inf)
