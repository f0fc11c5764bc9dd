"""What a function can return beside a plain number."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, Literal, TypeVar

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.driver.inputs.checks import Array, Number, OneNumber, as_float

T_co = TypeVar("T_co", covariant=True)

type Numbers = Array | Sequence[Number]
type Violation = (
    OneNumber | Equal[Number | Numbers] | Sequence[Number | Equal[Number]] | Mapping[str, object]
)
"""One number for all constraints, or each by itself: in a vector, or by name.

Type checkers take a dict of both numbers and `Equal`s for one of objects.
"""
type Violations = Iterable[Violation] | Equal[Iterable[Number | Numbers]] | Mapping[str, object]
"""Those of a batch."""
type Outputs = Mapping[str, Numbers] | Iterable[Mapping[str, OneNumber]]
"""Those of a batch."""
type Value = OneNumber | Constrained | WithOutputs
type Values = Numbers | Mapping[str, OneNumber]
"""Several objectives: in their order, or by name."""
type FrontValue = Values | Constrained | WithOutputs
type Loss = Literal["linear", "soft_l1", "huber", "cauchy", "arctan"]

_LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "soft_l1": lambda z: 2 * z / (np.sqrt(1 + z) + 1),
    "huber": lambda z: np.where(z <= 1, z, 2 * np.sqrt(z) - 1),
    "cauchy": np.log1p,
    "arctan": np.arctan,
}


def _tolerance(given: float) -> float:
    if not 0 <= (tolerance := as_float("tolerance", given)) < math.inf:
        raise ValueError(f"tolerance must be finite and at least 0, got {given}")
    return tolerance


@attrs.frozen
class Equal(Generic[T_co]):
    """A constraint that is met where a number is within a tolerance of 0."""

    value: T_co
    """The number or, in `constraints=`, the function that gives it."""
    tolerance: float = attrs.field(default=1e-6, converter=_tolerance)


@attrs.frozen
class Constrained:
    """What a function returns when only the evaluation itself shows whether a point is feasible."""

    value: OneNumber | Values | Residuals
    violation: Violation
    """Above 0: a constraint is broken, by that much. Give each by itself if you can."""


@attrs.frozen(init=False)
class WithOutputs:
    """What a function returns to keep named numbers that are not optimized."""

    value: OneNumber | Values | Constrained
    outputs: Mapping[str, OneNumber]

    def __init__(self, value: OneNumber | Values | Constrained, /, **outputs: OneNumber) -> None:
        object.__setattr__(self, "value", value)
        object.__setattr__(self, "outputs", outputs)


@attrs.frozen
class Residuals:
    """Marks residuals where a value may stand instead, as in a program's answer."""

    values: Numbers
    misfit: Misfit | None = None


WRAPPERS = frozenset({Constrained, WithOutputs})


@attrs.frozen
class Misfit:
    """How residuals add up to a value, in the terms of scipy's `least_squares`."""

    loss: Loss = "linear"
    f_scale: float = 1.0

    def __attrs_post_init__(self) -> None:
        if self.loss not in (known := ("linear", *_LOSSES)):
            raise ValueError(f"loss must be one of {', '.join(known)}, got {self.loss!r:.80}")
        if not 0 < as_float("f_scale", self.f_scale) < math.inf:
            raise ValueError(f"f_scale must be positive and finite, got {self.f_scale}")

    def __str__(self) -> str:
        scale = f" at f_scale={float(self.f_scale)}" * (self.loss != "linear")
        return f"the loss {self.loss}{scale}"

    def robust(self, residuals: Floats) -> Floats:
        """The numbers whose squares are the losses of some residuals."""
        losses = _LOSSES[self.loss](np.square(residuals / self.f_scale))
        robust: Floats = np.copysign(self.f_scale * np.sqrt(losses), residuals)
        return robust
