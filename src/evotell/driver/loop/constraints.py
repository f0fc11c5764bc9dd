"""The functions of `constraints=`, which run before the evaluation and may spare it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.driver.inputs.checks import Number, as_vector
from evotell.driver.inputs.failure import Failure
from evotell.driver.inputs.outcome import Outcome, failed
from evotell.driver.inputs.readings import Reading
from evotell.driver.inputs.returns import Equal, Numbers

type Function[X] = Callable[[X], Number | Numbers]
type Rule[X] = Function[X] | Equal[Function[X]]
type Rules[X] = Mapping[str, Rule[X]] | Iterable[Rule[X]]


@attrs.frozen
class Constraints[X]:
    """Functions of a point, each of which gives one constraint or a vector of them."""

    rules: Sequence[Rule[X]]
    names: Sequence[str]
    """There are none for a list."""
    sign: float

    @staticmethod
    def of[Y](given: Rules[Y], sign: float) -> Constraints[Y]:
        """Those that the user gave."""
        names = list(map(str, given)) if isinstance(given, Mapping) else []
        listed = given.values() if isinstance(given, Mapping) else given
        rules = list(listed) if isinstance(listed, Iterable) else None
        if rules is None or not all(callable(_function(rule)) for rule in rules):
            raise TypeError(f"constraints must be a list of functions, got {given!r:.80}")
        return Constraints(rules, names, sign)

    def __len__(self) -> int:
        return len(self.rules)

    def screen(self, x: X) -> tuple[Outcome, bool]:
        """A point's outcome if it is not evaluated, and whether it must not be."""
        try:
            parts = [self._evaluate(index, x) for index in range(len(self))]
        except Exception as error:
            return failed(Failure.of(error)), True
        names = [
            name if len(part) == 1 else f"{name}[{at}]"
            for name, part in zip(self.names, parts, strict=False)
            for at in range(len(part))
        ]
        pairs = list(zip(map(_tolerance, self.rules), parts, strict=True))
        tolerances = tuple(tolerance for tolerance, part in pairs for _ in range(len(part)))
        equalities = tolerances if set(tolerances) != {None} else ()
        reading = Reading(np.concatenate(parts), tuple(names), equalities)
        broken = any(tolerance is None and part.max(initial=0) > 0 for tolerance, part in pairs)
        return (self.sign * math.inf, reading.violation(), None, {"functions": reading}), broken

    def values(self, x: X) -> Iterator[float]:
        """By how much each is broken at a point, or infinity where it fails."""
        for index, tolerance in enumerate(map(_tolerance, self.rules)):
            try:
                part = self._evaluate(index, x)
                yield from (part if tolerance is None else np.abs(part) - tolerance).tolist()
            except Exception:
                yield math.inf

    def _evaluate(self, index: int, x: X) -> Floats:
        name = f"constraint {self.names[index] if self.names else index}"
        given = _function(self.rules[index])(x)
        if type(given) is not float and np.asarray(given).dtype == np.bool_:
            raise TypeError(
                f"{name} returned a bool: return a number that is at most 0 "
                "where it holds, such as a - b for a <= b"
            )
        part = as_vector(f"the value of {name}", given)
        if np.isnan(part).any():
            raise ValueError(f"{name} returned NaN")
        return part


def joined(screened: Outcome | None, evaluated: Outcome) -> Outcome:
    """An evaluation's outcome, with what the constraints gave before it."""
    value, violation, failure, readings = evaluated
    if screened is None or math.isnan(value):
        return evaluated
    total = max(violation, 0.0) + screened[1]
    return value, total, failure, {**(screened[3] or {}), **(readings or {})}


def _function[X](rule: Rule[X]) -> Function[X]:
    return rule.value if isinstance(rule, Equal) else rule


def _tolerance[X](rule: Rule[X]) -> float | None:
    return rule.tolerance if isinstance(rule, Equal) else None
