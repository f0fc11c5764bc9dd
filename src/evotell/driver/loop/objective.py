"""The user's functions, called so that whatever they do becomes an outcome."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.driver import inputs
from evotell.driver.batch import Batch
from evotell.driver.outcome import Constrained, Failure, Outcome, failed

_INFINITELY_GOOD = "the function returned an infinitely good value"


@attrs.frozen(eq=False)
class Job:
    """The candidates of one call of the function."""

    ids: Sequence[int]
    """They also keep Dask from merging repeats of a noisy point into one task."""
    arguments: tuple[object, ...]


@attrs.frozen(eq=False)
class Objective:
    """The function to optimize. It travels to the workers."""

    f: Callable[..., object]
    sign: float
    vectorized: bool
    seeded: bool

    def job[X](self, batch: Batch[X], indices: Sequence[int]) -> Job:
        """A call for some of a batch's candidates: just one, unless the function is vectorized."""
        if not self.vectorized:
            [one] = (batch[index] for index in indices)
            return Job([one.id], (one.x, one.seed) if self.seeded else (one.x,))
        ids, points = batch.ids, batch.points
        if len(indices) < len(batch):
            ids = [ids[index] for index in indices]
            points = _take(points, indices)
        return Job(ids, (points, [batch[i].seed for i in indices]) if self.seeded else (points,))

    def __call__(self, job: Job) -> list[Outcome]:
        """The outcome of each of a job's candidates."""
        if not self.vectorized:
            return [self.one(*job.arguments)]
        return outcomes(*self.many(job))

    def one(self, *arguments: object) -> Outcome:
        """Call a function of one point."""
        try:
            value, violation = self.f(*arguments), 0.0
            if isinstance(value, Constrained):
                violation, value = inputs.as_float("the violation", value.violation), value.value
            if isinstance(value, float):
                number = float(value)
            else:
                number = inputs.as_float("the function's value", value)
            if self.sign * number == -math.inf:
                raise ValueError(_INFINITELY_GOOD)
        except Exception as error:
            return failed(error)
        return number, violation, None

    def many(self, job: Job) -> tuple[Floats, Failure | None]:
        """Call a function of a matrix. The failure is that of the values which are NaN."""
        try:
            values = inputs.as_floats("value", self.f(*job.arguments), len(job.ids))
        except Exception as error:
            return np.full(len(job.ids), math.nan), Failure.of(error)
        refused = values == -self.sign * math.inf
        if refused.any():
            return np.where(refused, math.nan, values), Failure.of(ValueError(_INFINITELY_GOOD))
        return values, None


def outcomes(values: Floats, failure: Failure | None) -> list[Outcome]:
    """What `Objective.many` gave, candidate by candidate."""
    return [(v, 0.0, failure if math.isnan(v) else None) for v in values.tolist()]


def _take[X](points: Sequence[X], indices: Sequence[int]) -> Sequence[X]:
    whole: object = points
    if isinstance(whole, np.ndarray):
        return cast("Sequence[X]", whole[indices])
    return [points[index] for index in indices]


@attrs.frozen
class Constraints[X]:
    """Functions of a point that are at most 0 where it is feasible."""

    functions: Sequence[Callable[[X], object]]
    sign: float

    def __len__(self) -> int:
        return len(self.functions)

    def refusal(self, x: X) -> Outcome | None:
        """The outcome of a point that breaks them, and so is not evaluated. Otherwise None."""
        try:
            violation = sum([max(self._excess(index, x), 0.0) for index in range(len(self))])
        except Exception as error:
            return failed(error)
        return (self.sign * math.inf, violation, None) if violation else None

    def values(self, x: X) -> Iterator[float]:
        """The value of each at a point, or infinity where it fails."""
        for index in range(len(self)):
            try:
                yield self._excess(index, x)
            except Exception:
                yield math.inf

    def _excess(self, index: int, x: X) -> float:
        excess = self.functions[index](x)
        if type(excess) is not float and np.asarray(excess).dtype == np.bool_:
            raise TypeError(
                f"constraint {index} returned a bool: return a number that is at most 0 "
                "where it holds, such as a - b for a <= b"
            )
        amount = inputs.as_float(f"the value of constraint {index}", excess)
        if math.isnan(amount):
            raise ValueError(f"constraint {index} returned NaN")
        return amount
