"""The user's functions, called so that whatever they do becomes an outcome."""

import math
from collections.abc import Callable, Sequence
from typing import cast

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.core.ordering import Scores
from evotell.driver.batch import Batch
from evotell.driver.inputs import checks
from evotell.driver.inputs.failure import Failure
from evotell.driver.inputs.outcome import Form, Outcome, are_plain, failed, parse, parse_each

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
    form: Form = None
    """For a function that gives residuals, or several objectives."""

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
        return outcomes(self.many(job))

    def one(self, *arguments: object) -> Outcome:
        """Call a function of one point."""
        try:
            value = self.f(*arguments)
            if isinstance(value, float) and math.isfinite(value) and not self.form:
                return float(value), 0.0, None, None
            return self._checked(parse(value, form=self.form))
        except Exception as error:
            return failed(Failure.of(error))

    def many(self, job: Job) -> Floats | list[Outcome]:
        """Call a function of a matrix. Plain values that are all sound stay an array."""
        count = len(job.ids)
        try:
            values = self.f(*job.arguments)
            if not self.form and are_plain(values):
                values = checks.as_floats("value", values, count)
                if -self.sign * math.inf not in values:
                    return values
            return list(map(self._checked, parse_each(count, values, None, None, self.form)))
        except Exception as error:
            return [failed(Failure.of(error))] * count

    def scores(self, values: Floats) -> Scores:
        """The scores of the plain values that `many` gave."""
        return checks.as_scores(values, None, len(values), self.sign)

    def _checked(self, outcome: Outcome) -> Outcome:
        if self.sign * outcome[0] == -math.inf:
            return failed(Failure.of(ValueError(_INFINITELY_GOOD)))
        if self.sign < 0 and "residuals" in (outcome[3] or ()):
            return failed(Failure.of(TypeError("residuals are for a run that minimizes")))
        return outcome


def outcomes(told: Floats | list[Outcome]) -> list[Outcome]:
    """What `Objective.many` gave, candidate by candidate."""
    return told if isinstance(told, list) else [(v, 0.0, None, None) for v in told.tolist()]


def _take[X](points: Sequence[X], indices: Sequence[int]) -> Sequence[X]:
    whole: object = points
    if isinstance(whole, np.ndarray):
        return cast("Sequence[X]", whole[indices])
    return [points[index] for index in indices]
