"""Reads the marks on a number or a list: its bounds, its scale, its length."""

import math
from collections.abc import Iterable
from fractions import Fraction

import attrs

from evotell.core.space import Space
from evotell.spaces.around import Around
from evotell.spaces.params.axes import Axis, LogSteps, Reals, Steps, exact
from evotell.spaces.params.scales import Open, OrZero

TO_FIX_IT = "To keep it fixed, write Field(default=..., frozen=True)"
_LIMITS = ("gt", "ge", "lt", "le", "multiple_of")

type _Kind = type[int] | type[float]
type _Bound = tuple[Fraction, bool]
"""With whether it is open, for a lower one, or closed, for an upper one."""


@attrs.frozen
class Log:
    """Marks a number of `Params` as searched on a logarithmic scale.

    ```python
    rate: Annotated[float, Field(ge=1e-5, le=10), Log()]
    decay: Annotated[float, Field(ge=0, le=1), Log(smallest=1e-6)]
    ```
    """

    smallest: float | None = attrs.field(default=None, kw_only=True)
    """For a lower bound of 0: the next value above it."""


def settings(marks: Iterable[object], keys: Iterable[str] = _LIMITS) -> dict[str, float]:
    """What some marks set. As in pydantic, the last of each kind is the one that counts."""
    return {k: v for mark in marks for k in keys if (v := getattr(mark, k, None)) is not None}


def lengths(marks: Iterable[object]) -> tuple[int, int | None]:
    """The least and the most members of a list."""
    limits = settings(marks, ("min_length", "max_length"))
    most = limits.get("max_length")
    return int(limits.get("min_length", 0)), None if most is None else int(most)


def space_in(marks: list[object]) -> object | None:
    """The space that a field is marked with, or by mistake the class of one."""
    kinds = ((mark, mark if isinstance(mark, type) else type(mark)) for mark in reversed(marks))
    return next((mark for mark, kind in kinds if issubclass(kind, Space)), None)


def shapes_numbers(marks: list[object]) -> bool:
    """Whether there are bounds or a scale among some marks."""
    return bool(settings(marks)) or any(mark is Log or isinstance(mark, Log) for mark in marks)


def numbers(kind: _Kind, marks: list[object]) -> Axis:
    """The axis of a float or an int."""
    if any(mark is Log for mark in marks):
        raise TypeError("write Log(), not Log")
    log = next((mark for mark in reversed(marks) if isinstance(mark, Log)), None)
    limits = settings(marks)
    for key, limit in limits.items():
        if not math.isfinite(limit):
            raise ValueError(f"{key} must be finite, got {limit}")
    if (space := space_in(marks)) is not None:
        if not (isinstance(space, Around) and space.dim == 1):
            raise TypeError(f"{space!r:.80} marks a tuple or a list, not one number")
        if kind is int or log or "multiple_of" in limits:
            raise TypeError("Around() is for a float with no Log() and no multiple_of")
        return Open(space, limits)
    lows = [(exact(limits[key]), key == "gt") for key in ("gt", "ge") if key in limits]
    highs = [(exact(limits[key]), key == "le") for key in ("lt", "le") if key in limits]
    if not (lows and highs):
        other = ", or a mark such as Around(0, scale=1)" * (kind is float and not log)
        raise ValueError(f"it needs both bounds, as in Field(ge=0, le=10){other}. {TO_FIX_IT}")
    if log and log.smallest is not None:
        if any(max(lows)) or not 0 < log.smallest < min(highs)[0]:
            raise ValueError(
                f"Log(smallest={log.smallest}) needs ge=0, and to lie between 0 and the upper bound"
            )
        positive = _between(kind, (exact(log.smallest), False), min(highs), limits, log=True)
        return OrZero(positive, kind(0))
    if log and not any(max(lows)):
        raise ValueError("a log scale needs a lower bound above 0, or else Log(smallest=...)")
    return _between(kind, max(lows), min(highs), limits, log=log is not None)


def _between(
    kind: _Kind, lower: _Bound, upper: _Bound, limits: dict[str, float], *, log: bool
) -> Axis:
    (low, open_low), (high, closed_high) = lower, upper
    if kind is float and "multiple_of" not in limits:
        return Reals(float(low), float(high), log=log, open_low=open_low, open_high=not closed_high)
    step = exact(limits.get("multiple_of", 1))
    if step <= 0:
        raise ValueError(f"multiple_of must be positive, got {limits['multiple_of']}")
    step = Fraction(step.numerator) if kind is int else step
    first = math.floor(low / step) + 1 if open_low else math.ceil(low / step)
    last = math.floor(high / step) if closed_high else math.ceil(high / step) - 1
    if first > last:
        raise ValueError(f"no value meets {', '.join(f'{k}={v}' for k, v in limits.items())}")
    return (LogSteps if log else Steps)(kind, first * step, last * step, step)
