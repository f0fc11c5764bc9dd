"""Checks on what users hand to an optimizer. Each raises before anything has changed."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from numbers import Integral, Real
from typing import SupportsFloat

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domain
from evotell.core.ordering import Score, Scores
from evotell.core.space import Space
from evotell.driver.batch import Batch, Candidate

type Number = float | np.floating | np.integer
type Array = np.ndarray[tuple[int, ...], np.dtype[np.floating | np.integer]]
type OneNumber = Number | Array | Sequence[Number]
"""A number, or an array or a list that holds just one."""

type Given[X] = X | Mapping[str, object]
"""A point, or its values by name."""


INFINITELY_GOOD = "an infinitely good value is refused: tell NaN, or call fail(), for a failure"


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
    """One real number, alone or in an array or a list. Text is not one, though `float` reads it."""
    if type(value) is float:
        return value
    if isinstance(value, list | tuple) and len(value) == 1:
        return as_float(name, value[0])
    if isinstance(value, SupportsFloat) and not isinstance(value, np.ndarray | np.generic):
        try:
            with suppress(TypeError):  # some libraries' arrays convert only if they have no axes
                return float(value)
        except OverflowError:
            raise ValueError(f"{name} is too large for a float") from None
    if not hasattr(value, "__array__"):
        raise TypeError(f"{name} must be a number, got {type(value).__name__} {value!r:.80}")
    array = np.asanyarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be one real number, got {value!r:.80}")
    return math.nan if np.ma.is_masked(array) else float(array.item())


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
    if isinstance(values, Mapping | Set):
        raise TypeError(
            f"{name}s must come in the candidates' order, not as a set or a mapping. "
            "For a mapping by id, write tell(mapping.keys(), mapping.values())"
        )
    if isinstance(values, np.ma.MaskedArray):
        values = values.astype(object).filled(math.nan).tolist()
    elif isinstance(values, Iterable) and not hasattr(values, "__array__"):
        values = values if isinstance(values, Sequence) else list(values)
    try:
        array = np.asarray(values)
    except ValueError:  # its members differ in shape
        array = np.fromiter(values if isinstance(values, Iterable) else (), object)
    if array.shape[:1] != (count,) or array.size != count:
        got = f"the shape {array.shape}" if array.ndim else f"just {values!r:.80}"
        raise ValueError(f"{count} candidates need {count} {name}s, got {got}")
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False).reshape(count)
    members = values if isinstance(values, Sequence) else array.reshape(count)
    return np.array([as_float(f"{name} {i}", member) for i, member in enumerate(members)])


def as_vector(name: str, given: object) -> Floats:
    """Any number of reals, as a flat copy: a simulator may write to the same array again."""
    try:
        array = np.asanyarray(given)
    except ValueError:  # its members differ in shape
        raise TypeError(f"{name} must form one array, got {given!r:.80}") from None
    if array.dtype.kind in "iuf":
        floats = array.astype(np.float64, order="C")
        return (floats if type(floats) is np.ndarray else np.ma.filled(floats, math.nan)).ravel()
    if array.dtype.kind != "O":
        raise TypeError(f"{name} must be real numbers, got {given!r:.80}")
    return np.array([as_float(name, member) for member in array.flat])


def as_score(value: object, violation: object, sign: float) -> Score:
    """One result, with the sign that makes lower better."""
    lowered = sign * as_float("the value", value)
    if lowered == -math.inf:
        raise ValueError(INFINITELY_GOOD)
    return Score.of(lowered, 0.0 if violation is None else as_float("the violation", violation))


def as_scores(values: object, violations: object, count: int, sign: float) -> Scores:
    """The results of `count` candidates, with the sign that makes lower better."""
    lowered = as_floats("value", values, count)
    if sign < 0:
        lowered = -lowered
    if count and not lowered.item(lowered.argmin()) > -math.inf and -math.inf in lowered:
        raise ValueError(f"value {np.nanargmin(lowered)}: {INFINITELY_GOOD}")
    if violations is None:
        return Scores.of(lowered)
    if isinstance(violations, Real):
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


def as_guesses[X](
    guess: Given[X] | None, guesses: Iterable[Given[X]], space: Space[Domain, X]
) -> Rows:
    """The rows of the points to evaluate first."""
    if isinstance(guesses, Mapping | str) or not isinstance(guesses, Iterable):
        raise TypeError(f"guesses must be a list of points, got {guesses!r:.80}")
    named = {} if guess is None else {"guess": guess}
    named |= {f"guesses[{index}]": x for index, x in enumerate(guesses)}
    rows = [as_row(name, x, space) for name, x in named.items()]
    return np.array(rows) if rows else space.domain.nobody().rows


def as_seconds(name: str, value: object) -> float | None:
    """A length of time, or None."""
    seconds = None if value is None else as_float(name, value)
    if seconds is not None and not 0 < seconds < math.inf:
        raise ValueError(f"{name} must be a positive number of seconds, got {seconds}")
    return seconds


def as_row[X](name: str, x: Given[X], space: Space[Domain, X]) -> Rows:
    """The row of a point that the user supplies."""
    try:
        return space.encode_named(x) if isinstance(x, Mapping) else space.encode(x)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is not in the space: {error}") from error
