"""The outcome of a run, in the user's terms."""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Generic, TypeVar

import attrs
import numpy as np

from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.report import AgreementRecord, CoalescenceRecord, RunRecord
from evotell.core.space import Column, Space
from evotell.driver.engine import Engine
from evotell.driver.history import History
from evotell.driver.readings import outputs_of, standing

X_co = TypeVar("X_co", covariant=True)


class NoResult(Exception):  # noqa: N818
    """No evaluation has succeeded, so there is no best point."""

    def __init__(self, message: str, reason: Reason = Reason.UNFINISHED) -> None:
        super().__init__(message)
        self.reason: Reason = reason


@attrs.frozen
class Run:
    """One population that a controller ran."""

    strategy: str
    size: int
    started: int
    """How many evaluations its controller had spent when it began."""
    ended: int
    """How many its controller had spent when it ended, or has now."""
    evaluations: int
    f: float | None
    """Its best value, or None if nothing succeeded."""
    outcome: str
    """Why it ended: a `Reason`, or the controller's own word, such as "overtaken"."""
    runs: tuple[Run, ...]
    """Its own runs, if it is a controller too."""


@attrs.frozen(eq=False)
class Coalescence(Generic[X_co]):
    """How the replicas of `Coupled` merged."""

    time: int | None
    """The number of steps at which they agreed, or None if they have not."""
    distinct: tuple[tuple[int, int], ...]
    """(steps taken, distinct replicas) at each change."""
    population: tuple[X_co, ...]
    """The population that they agreed on."""
    values: tuple[float, ...]


@attrs.frozen(eq=False)
class Optimum(Generic[X_co]):
    """A point at which independent runs ended."""

    x: X_co
    f: float
    runs: int


@attrs.frozen(eq=False)
class Evidence(Generic[X_co]):
    """What independent runs found."""

    runs: int
    """How many have finished."""
    agreeing: int
    """How many of them ended at the result's value."""
    optima: tuple[Optimum[X_co], ...] = attrs.field(repr=False)
    """Where they ended, the best first."""

    @property
    def unseen(self) -> float:
        """The largest share of the space that a better basin may cover, and still have been missed.

        A basin that draws a larger share of random starts is found with a chance of 95% or more.
        """
        return 1 - math.pow(0.05, 1 / self.runs) if self.runs else 1.0


@attrs.frozen(eq=False)
class Result(Generic[X_co]):
    """The best point of a run, and how the run went."""

    x: X_co
    f: float
    """The value told for `x` or, where noise was declared, the estimate of its mean."""
    evaluations: int
    failures: int
    reason: Reason
    violation: float = attrs.field(repr=False)
    """Above 0 only if no feasible point has been found."""
    standard_error: float | None = attrs.field(repr=False)
    """Of `f`, where that is an estimate."""
    errors: Mapping[str, int] = attrs.field(repr=False)
    """The failures' messages, and how often each came. Past a hundred, alike ones are merged."""
    runs: tuple[Run, ...] = attrs.field(repr=False)
    """What the outermost controller ran. The last thousand are kept."""
    coalescence: Coalescence[X_co] | None = attrs.field(repr=False)
    evidence: Evidence[X_co] | None = attrs.field(repr=False)
    constraints: Mapping[str, float] = attrs.field(repr=False)
    """The value at `x` of each constraint that was given by itself. Unnamed ones are g0, g1..."""
    broken: tuple[str, ...] = attrs.field(repr=False)
    """The names of those that `x` does not meet."""
    outputs: Mapping[str, float] = attrs.field(repr=False)
    """The other outputs at `x`."""
    _history: Callable[[], dict[str, Column]] = attrs.field(repr=False)

    @property
    def history(self) -> dict[str, Column]:
        """The record of evaluations, as columns that pandas and polars take.

        By default it has every improvement and the latest evaluations, up to 2**19 numbers.
        """
        return self._history()


class _Table[X]:
    """The columns of a record. Decoding its points takes time, so it waits until they are read."""

    def __init__(self, history: History, space: Space[Domain, X], sign: float) -> None:
        self._columns = cache(partial(history.snapshot().columns, space, sign))

    def __call__(self) -> dict[str, Column]:
        return self._columns()

    def __reduce__(self) -> tuple[object, ...]:
        return partial, (dict, self())


def result_of[D: Domain, X](engine: Engine[D], space: Space[Domain, X], sign: float) -> Result[X]:
    """Translate an engine's state."""
    tally, report = engine.tally, engine.report()
    reason = engine.reason(report)
    if tally.best_row is None:
        first = next((f"; the first said: {message}" for message in tally.messages), "")
        problem = f"all {tally.failures} evaluations failed" if tally.failures else "none was told"
        raise NoResult(f"there is no result, since {problem} ({reason}){first}", reason)
    estimate = report.estimate
    row, score = (estimate.row, estimate.score) if estimate else (tally.best_row, tally.best)
    readings = (tally.best_readings or {}) if np.array_equal(row, tally.best_row) else {}
    constraints, broken = standing(readings)
    return Result(
        x=space.decode(row[None])[0],
        f=sign * score.value,
        evaluations=tally.evaluations,
        failures=tally.failures,
        reason=reason,
        violation=score.violation,
        standard_error=estimate.error if estimate else None,
        errors=dict(tally.messages),
        runs=_runs(report.runs, sign),
        coalescence=_coalescence(report.coalescence, space, sign) if report.coalescence else None,
        evidence=_evidence(report.agreement, space, sign, score) if report.agreement else None,
        constraints=constraints,
        broken=broken,
        outputs=outputs_of(readings),
        history=_Table(engine.history, space, sign),
    )


def _runs(records: tuple[RunRecord, ...], sign: float) -> tuple[Run, ...]:
    return tuple(
        Run(
            run.strategy,
            run.size,
            run.started,
            run.ended,
            run.evaluations,
            None if run.best == FAILED else sign * run.best.value,
            run.outcome,
            _runs(run.runs, sign),
        )
        for run in records
    )


def _values(members: Population, sign: float) -> tuple[float, ...]:
    return tuple((sign * members.scores.values).tolist())


def _coalescence[X](
    record: CoalescenceRecord, space: Space[Domain, X], sign: float
) -> Coalescence[X]:
    members = record.population or space.domain.nobody()
    points = tuple(space.decode(members.rows))
    return Coalescence(record.time, record.distinct, points, _values(members, sign))


def _evidence[X](
    record: AgreementRecord, space: Space[Domain, X], sign: float, best: Score
) -> Evidence[X]:
    points, values = space.decode(record.optima.rows), _values(record.optima, sign)
    optima = tuple(Optimum(*found) for found in zip(points, values, record.counts, strict=True))
    return Evidence(record.runs, optima[0].runs if optima and best >= record.bound else 0, optima)
