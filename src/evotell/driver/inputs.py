"""Checks on what users hand to an optimizer. Each raises before anything has changed."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import SupportsFloat

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score, Scores
from evotell.core.space import Space
from evotell.driver.batch import Batch, Candidate

type Known[X] = Iterable[tuple[X, float] | tuple[X, float, float]]
"""Earlier results, as (x, value) or (x, value, violation)."""

_INFINITELY_GOOD = "an infinitely good value is refused: tell NaN, or call fail(), for a failure"


def as_int(name: str, value: object, least: int) -> int:
    """A whole number, which may be written as 1e5."""
    if type(value) is not int:
        whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
        if not whole or isinstance(value, bool) or not isinstance(value, Integral | float):
            raise TypeError(f"{name} must be a whole number, got {value!r:.80}")
        value = int(value)
    if value < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    return value


def as_float(name: str, value: object) -> float:
    """One real number. Text is not one, even where `float` would read it."""
    if type(value) is float:
        return value
    if isinstance(value, np.ndarray | np.generic):
        if value.ndim or value.dtype.kind not in "biuf":
            raise TypeError(f"{name} must be one real number, got {value!r:.80}")
        return math.nan if np.ma.is_masked(value) else float(value)
    if not isinstance(value, SupportsFloat):
        raise TypeError(f"{name} must be a number, got {type(value).__name__} {value!r:.80}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def as_limits(budget: object, target: object, sign: float) -> tuple[int | None, Score | None]:
    """A budget and a target, either of which may be None."""
    goal = None if target is None else Score(0.0, sign * as_float("target", target))
    if goal and not math.isfinite(goal.value):
        raise ValueError(f"target must be finite, got {target}")
    return None if budget is None else as_int("budget", budget, 1), goal


def as_floats(name: str, values: object, count: int) -> Floats:
    """One real number for each of `count` candidates. Masked entries are NaN."""
    if type(values) is np.ndarray and values.dtype == np.float64 and values.shape == (count,):
        return values
    if isinstance(values, np.ndarray) and type(values) is not np.ndarray:
        values = np.ma.filled(np.ma.asarray(values).astype(object), math.nan).tolist()
    elif isinstance(values, Iterable) and not isinstance(values, np.ndarray | Sequence):
        if isinstance(values, set | frozenset | dict):
            raise TypeError(f"{name}s must come in the candidates' order, not as a set or a dict")
        values = list(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"each {name} must be one number, but some are sequences") from None
    if array.shape != (count,):
        got = f"the shape {array.shape}" if array.ndim else f"just {values!r:.80}"
        raise ValueError(f"{count} candidates need {count} {name}s, got {got}")
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    members = np.asarray(values, dtype=object)
    return np.array([as_float(f"{name} {i}", member) for i, member in enumerate(members)])


def as_score(value: object, violation: object, sign: float) -> Score:
    """One result, with the sign that makes lower better."""
    lowered = sign * as_float("the value", value)
    if lowered == -math.inf:
        raise ValueError(_INFINITELY_GOOD)
    return Score.of(lowered, 0.0 if violation is None else as_float("the violation", violation))


def as_scores(values: object, violations: object, count: int, sign: float) -> Scores:
    """The results of `count` candidates, with the sign that makes lower better."""
    lowered = as_floats("value", values, count)
    if sign < 0:
        lowered = -lowered
    if count and not lowered.item(lowered.argmin()) > -math.inf and -math.inf in lowered:
        raise ValueError(f"value {np.nanargmin(lowered)}: {_INFINITELY_GOOD}")
    if violations is None:
        return Scores.of(lowered)
    if isinstance(violations, int | float):
        violations = [violations] * count
    return Scores.of(lowered, as_floats("violation", violations, count))


def as_id(candidate: object, run: int) -> int:
    """The id of a candidate, which must be this optimizer's."""
    if isinstance(candidate, Candidate):
        if candidate.run != run:
            raise ValueError(f"candidate {candidate.id} was asked of another optimizer")
        return candidate.id
    if not isinstance(candidate, Integral) or isinstance(candidate, bool):
        raise TypeError(f"expected a candidate from ask(), or its id, got {candidate!r:.80}")
    return int(candidate)


def as_ids(candidates: object, run: int) -> Sequence[int]:
    """The ids of a batch, of one candidate, or of any number."""
    if isinstance(candidates, Batch):
        if candidates.run != run:
            raise ValueError("the batch was asked of another optimizer")
        return candidates.ids
    if isinstance(candidates, Iterable) and not isinstance(candidates, str | bytes):
        members: Iterable[object] = candidates
        return [as_id(member, run) for member in members]
    return [as_id(candidates, run)]


def as_row[X](name: str, x: X, space: Space[Domain, X]) -> Rows:
    """The row of a point that the user supplies."""
    try:
        return space.encode(x)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is not in the space: {error}") from error


def as_population[X](known: Known[X], space: Space[Domain, X], sign: float) -> Population:
    """Earlier results, the best first."""
    members = [space.domain.nobody()]
    for index, entry in enumerate(known):
        name = f"known[{index}]"
        match tuple(entry):
            case (_, value, *violation) if len(violation) <= 1:
                try:
                    score = as_score(value, violation[0] if violation else None, sign)
                except (TypeError, ValueError) as error:
                    raise type(error)(f"{name}: {error}") from None
            case _:
                raise TypeError(f"{name} must be (x, value) or (x, value, violation)")
        members.append(Population.single(as_row(name, entry[0], space), score))
    return Population.join(*members).fittest()
