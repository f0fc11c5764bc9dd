"""A generator for gest-api, the ask/tell standard of libEnsemble, Optimas and Xopt."""

import math
import warnings
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import count
from numbers import Real

import numpy as np

from evotell.core.extras import needs_extra
from evotell.core.ordering import FAILED
from evotell.driver.inputs.checks import as_float, as_int, as_score
from evotell.driver.known.entries import Table, as_records
from evotell.integrations.runs import Loan, Mark, Recipe, Runs
from evotell.spaces.params.axes import Axis, Choices, Reals, Steps
from evotell.spaces.params.named import Named

with needs_extra("gest"):
    from gest_api import Generator
    from gest_api import vocs as gest

__all__ = ["EvotellGenerator"]

_SIGNS: dict[type, float] = {gest.MinimizeObjective: 1.0, gest.MaximizeObjective: -1.0}
_MOST_SILENT = 10  # results with no objective, after which a misspelt name is likelier than crashes


class EvotellGenerator(Generator):
    """Suggests points for any objectives and constraints, for as long as it is asked.

    Args:
        vocs: The problem. Discrete numbers are searched in order, and other values as choices.
        strategy: Any strategy for numbers, or for several objectives if there are those. The
            default is `Auto(self_stop=False)`.
        seed: Fixes every random choice.

    Raises:
        ValueError: If there is no objective, one is neither to minimize nor to maximize, or a
            variable is contextual, unbounded or an array.
    """

    returns_id: bool = True

    def __init__(self, vocs: gest.VOCS, strategy: Recipe | None = None, *, seed: int) -> None:
        super().__init__(vocs)
        self.vocs: gest.VOCS = vocs
        self._signs = {name: _SIGNS[type(kind)] for name, kind in vocs.objectives.items()}
        seeds = np.random.SeedSequence(as_int("seed", seed, 0))
        self._runs = Runs(_space(vocs), strategy, seeds, len(self._signs))
        self._loans: dict[object, Loan] = {}
        self._next_id = 0
        self._silent = dict.fromkeys(self._signs, 0)
        """For each objective that no result has had yet, how many have lacked it."""

    def _validate_vocs(self, vocs: gest.VOCS) -> None:
        kinds = {name: type(objective) for name, objective in vocs.objectives.items()}
        if not (kinds and set(kinds.values()) <= _SIGNS.keys()):
            got = ", ".join(f"{name} ({kind.__name__})" for name, kind in kinds.items()) or "none"
            raise ValueError(f"evotell needs objectives to minimize or maximize, got {got}")
        _space(vocs)

    def suggest(self, num_points: int | None = None) -> list[dict[str, object]]:
        """Exactly `num_points` points, or the strategy's natural batch. Each has an `_id`."""
        wanted = None if num_points is None else as_int("num_points", num_points, 0)
        loans = dict(zip(count(self._next_id), self._runs.ask(wanted)))
        self._loans.update(loans.items())
        self._next_id += len(loans)
        constants = {name: constant.value for name, constant in self.vocs.constants.items()}
        return [{**loan.candidate.x, **constants, "_id": key} for key, loan in loans.items()]

    def ingest(self, results: Iterable[Mapping[str, object]]) -> None:
        """Take results, in any order. One with no `_id` is outside data.

        A result whose objective is NaN, None or absent is a failure.

        Raises:
            ValueError: If an `_id` is unknown or was ingested before, a constraint is missing, or
                outside data is not in the space.
            TypeError: If an output is not a number. After either error, nothing has changed.
        """
        own: dict[object, Mark] = {}
        outside, results = [], list(results)
        for index, result in enumerate(results):
            try:
                mark, key = self._mark(result), result.get("_id")
                # A table gives NaN to the rows that lack a column.
                if key is None or (isinstance(key, float) and math.isnan(key)):
                    outside.append((self._point(result), mark))
                elif key in own or key not in self._loans:
                    raise ValueError(f"_id {key} was never suggested, or was already ingested")
                else:
                    own[key] = mark
            except (TypeError, ValueError) as error:
                raise type(error)(f"results[{index}]: {error}") from None
        self._notice_silence(results)
        for key, mark in own.items():
            self._runs.tell(self._loans.pop(key), mark)
        for point, mark in outside:
            self._runs.learn(point, mark)

    def add_data(self, data: Table | None) -> None:
        """Take a table of earlier results, as `Xopt(data=...)` passes it. Its ids are ignored.

        Rows outside the space are left out, with a warning.
        """
        inside, outside = [], []
        for record in () if data is None else as_records("data", data):
            try:
                inside.append({**record, **self._point(record), "_id": None})
            except ValueError as error:
                outside.append(error)
        if outside:
            message = f"{len(outside)} rows of the data are left out. In the first, {outside[0]}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        self.ingest(inside)

    def _point(self, result: Mapping[str, object]) -> dict[str, object]:
        point = self._runs.space.restored(result)
        self._runs.space.encode(point)
        return point

    def _mark(self, result: Mapping[str, object]) -> Mark:
        scores = [as_score(_output(result, name), None, sign) for name, sign in self._signs.items()]
        if FAILED in scores:
            return Mark()
        constraints = self.vocs.constraints
        if missing := [name for name in constraints if name not in result]:
            raise ValueError(
                f"the constraint {missing[0]} is missing. Optimas passes on only objectives and "
                "observables: list each constraint among the VOCS's observables as well"
            )
        sides: dict[str, float] = {}
        for name, rule in constraints.items():
            sides |= _sides(name, rule, _output(result, name))
        violation = sum(max(side, 0.0) for side in sides.values())
        return Mark(tuple(score.value for score in scores), violation, sides)

    def _notice_silence(self, results: list[Mapping[str, object]]) -> None:
        lacking = [name for name in self._silent if not any(name in result for result in results)]
        self._silent = {name: self._silent[name] + len(results) for name in lacking}
        if lacking and (silent := self._silent[lacking[0]]) >= _MOST_SILENT:
            self._silent = {}
            message = f"none of the first {silent} results has the objective {lacking[0]}"
            warnings.warn(f"{message}, so all count as failures", RuntimeWarning, stacklevel=3)


def _output(result: Mapping[str, object], name: str) -> float:
    return math.nan if (value := result.get(name)) is None else as_float(name, value)


def _sides(name: str, constraint: gest.BaseConstraint, value: float) -> dict[str, float]:
    """Each is at most 0 where it is met. The standard's one-sided inequalities are strict."""
    if isinstance(constraint, gest.BoundsConstraint):
        low, high = constraint.range
        return {f"{name} low": low - value, f"{name} high": value - high}
    if isinstance(constraint, gest.LessThanConstraint):
        return {f"{name} high": value - math.nextafter(constraint.value, -math.inf)}
    if isinstance(constraint, gest.GreaterThanConstraint):
        return {f"{name} low": math.nextafter(constraint.value, math.inf) - value}
    raise TypeError(f"evotell does not know the constraint {type(constraint).__name__}")


def _space(vocs: gest.VOCS) -> Named:
    axes = {}
    for name, variable in vocs.variables.items():
        try:
            axes[name] = _axis(variable)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"the variable {name} cannot be searched: {error}") from None
    return Named(axes)


def _axis(variable: gest.BaseVariable) -> Axis:
    if isinstance(variable, gest.DiscreteVariable):
        # A set's own order changes from one process to the next.
        numbers = sorted(value for value in variable.values if isinstance(value, Real))
        if len(numbers) == len(variable.values):
            return Choices(numbers, ordered=True)
        return Choices(sorted(variable.values, key=repr))
    if isinstance(variable, gest.ContextualVariable) or not isinstance(
        variable, gest.ContinuousVariable
    ):
        raise ValueError(f"it is a {type(variable).__name__}")
    low, high = variable.domain
    kind = np.dtype(variable.dtype).kind
    if kind in "iu":
        return Steps(int, Fraction(math.ceil(low)), Fraction(math.floor(high)), Fraction(1))
    if kind != "f":
        raise ValueError(f"its dtype is {variable.dtype}, not that of one float or int")
    return Reals(low, high)
