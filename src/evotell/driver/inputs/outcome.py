"""The one parser of all that a function, a `tell` or a program's output can give."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Real

import numpy as np

from evotell.driver.inputs.checks import as_float, as_floats, as_vector
from evotell.driver.inputs.failure import Failure
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.readings import Kind, Reading, Readings
from evotell.driver.inputs.returns import (
    WRAPPERS,
    Constrained,
    Equal,
    Misfit,
    Residuals,
    WithOutputs,
)
from evotell.driver.records.history import COUNTERS, OWN_COLUMNS

type Outcome = tuple[float, float, Failure | None, Readings | None]
"""The value with the user's sign, the violation, the failure and the vectors, if there are any."""
type Form = Misfit | Objectives | None
"""What stands in the place of a value: residuals, several objectives, or nothing else."""


def failed(failure: Failure) -> Outcome:
    """The outcome of an evaluation that gave nothing."""
    return math.nan, 0.0, failure, None


def parse(
    value: object, violation: object = None, outputs: object = None, form: Form = None
) -> Outcome:
    """One evaluation. NaN anywhere is a failure.

    Raises:
        TypeError: If a part is not made of numbers, or is given twice.
        ValueError: If an output has a name that the history needs, or the objectives are others.
    """
    value, violation, outputs = _unwrapped(value, violation, outputs)
    if isinstance(value, Residuals):
        form = form or value.misfit or Misfit()
        value = value.values
    readings: dict[Kind, Reading] = {}
    total = 0.0
    if is_vector(violation):
        readings["constraints"] = _constraints(violation)
        total = readings["constraints"].violation()
    elif violation is not None:
        total = as_float("the violation", violation)
    if outputs is not None and (others := _outputs(outputs, form)).names:
        readings["outputs"] = others
    if form is None:
        number = as_float("the value", value)
    elif isinstance(form, Misfit):
        number = _squares(value, form, readings)
    else:
        readings["objectives"] = Reading(lowered := form.vector(value))
        number = math.nan if np.isnan(lowered).any() else lowered.item(0)
    if math.isnan(number) or math.isnan(total):
        return math.nan, 0.0, None, None
    if "outputs" in readings and np.isnan(readings["outputs"].values).any():
        name = readings["outputs"].names[np.isnan(readings["outputs"].values).argmax()]
        return failed(Failure(f"the output {name} is NaN"))
    return number, total, None, readings or None


def parse_each(
    count: int, values: object, violation: object, outputs: object, form: Form
) -> list[Outcome]:
    """The evaluations of a batch, from a row for each or from a column under each name."""
    values, violation, outputs = _unwrapped(values, violation, outputs)
    if form is None and not isinstance(values, Sequence):
        values = as_floats("value", values, count)
    what = "residual" if isinstance(form, Misfit) else "objective" if form else "value"
    parts = {what: values, "violation": violation, "output": outputs}
    rows = zip(*(_rows(name, part, count) for name, part in parts.items()), strict=True)
    return [parse(value, broken, others, form) for value, broken, others in rows]


def is_vector(given: object) -> bool:
    """Whether it holds constraints one by one, and is not one number for them all."""
    return isinstance(given, Equal | Mapping | list | tuple) or getattr(given, "ndim", 0) > 0


def are_plain(values: object) -> bool:
    """Whether a batch's values come with no constraints or outputs wrapped around them."""
    if isinstance(values, (list, tuple)):
        return WRAPPERS.isdisjoint(map(type, values))
    return type(values) not in WRAPPERS


def are_totals(violations: object) -> bool:
    """Whether a batch's violations are just one number for each candidate."""
    if isinstance(violations, list | tuple):
        return not any(map(is_vector, violations))
    return getattr(violations, "ndim", None) == 1


def _unwrapped(value: object, violation: object, outputs: object) -> tuple[object, object, object]:
    while isinstance(value, WithOutputs | Constrained):
        if isinstance(value, WithOutputs):
            outputs = _once("outputs", outputs, value.outputs)
        else:
            violation = _once("violation", violation, value.violation)
        value = value.value
    return value, violation, outputs


def _once(name: str, before: object, given: object) -> object:
    if before is not None:
        raise TypeError(f"the {name} cannot be given twice for one evaluation")
    return given


def _constraints(given: object) -> Reading:
    names: tuple[str, ...] = ()
    if isinstance(given, Equal):
        values = as_vector("the constraints", given.value)
        return Reading(values, names, (given.tolerance,) * len(values))
    if isinstance(given, Mapping):
        names, given = _names("constraint", given), list(given.values())
    if not isinstance(given, list | tuple) or not (names or Equal in map(type, given)):
        return Reading(as_vector("the constraints", given))
    numbers = [
        as_float(f"constraint {label}", one.value if isinstance(one, Equal) else one)
        for label, one in zip(names or range(len(given)), given, strict=True)
    ]
    if any(np.asarray(one).dtype == np.bool_ for one in given if type(one) not in (float, Equal)):
        raise TypeError("a constraint is a bool: give a number that is at most 0 where it holds")
    tolerances = tuple(one.tolerance if isinstance(one, Equal) else None for one in given)
    return Reading(np.array(numbers), names, tolerances if set(tolerances) != {None} else ())


def _outputs(given: object, form: Form) -> Reading:
    if not isinstance(given, Mapping):
        raise TypeError(f"outputs must be numbers by name, got {given!r:.80}")
    names = _names("output", given)
    own = (*COUNTERS, *form.names, "violation") if isinstance(form, Objectives) else OWN_COLUMNS
    if taken := [name for name in names if name in own]:
        raise ValueError(f"an output cannot be called {taken[0]}, as a column of the history is")
    return Reading(np.array([as_float(f"the output {name}", given[name]) for name in names]), names)


@np.errstate(all="ignore")
def _squares(given: object, misfit: Misfit, readings: dict[Kind, Reading]) -> float:
    residuals = as_vector("the residuals", given)
    if not len(residuals):
        raise ValueError("there are no residuals")
    if isinstance(given, Real) and math.isinf(given):  # it was not evaluated
        return math.inf
    readings["residuals"] = Reading(residuals)
    if misfit.loss != "linear":
        readings["robust"] = Reading(residuals := misfit.robust(residuals))
    return float(np.square(residuals).sum())


def _names(what: str, given: Iterable[object]) -> tuple[str, ...]:
    if odd := [name for name in given if not isinstance(name, str)]:
        raise TypeError(f"each {what}'s name must be text, got {odd[0]!r:.80}")
    return tuple(map(str, given))


def _rows(what: str, given: object, count: int) -> Sequence[object]:
    if what == "violation" and isinstance(given, Equal):
        return [Equal(row, given.tolerance) for row in _rows(what, given.value, count)]
    if what in ("violation", "output", "objective") and isinstance(given, Mapping):
        columns = {name: _rows("violation", column, count) for name, column in given.items()}
        return [{name: column[at] for name, column in columns.items()} for at in range(count)]
    if given is None or (what == "violation" and isinstance(given, Real)):
        return [given] * count
    if hasattr(given, "__array__"):
        given = np.asanyarray(given)
    if not isinstance(given, Iterable) or isinstance(given, Mapping | Set | str):
        raise TypeError(f"{what}s must come in the candidates' order, got {given!r:.80}")
    if len(rows := list(given)) != count:
        raise ValueError(f"{count} candidates need {count} {what}s or rows, got {len(rows)}")
    return rows
