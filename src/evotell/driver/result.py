"""The outcome of a run, in the user's terms."""

import math
from collections.abc import Mapping
from itertools import islice
from typing import Generic

import attrs
import numpy as np

from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.report import AgreementRecord, CoalescenceRecord, RunRecord
from evotell.core.space import Column, Space
from evotell.driver.batch import X_co
from evotell.driver.ending import reason_of
from evotell.driver.engine import Engine
from evotell.driver.inputs.readings import constraints_of, outputs_of
from evotell.driver.records.record import Record
lazy from evotell.driver.notebook import as_table, in_use, shown
lazy from evotell.driver.records.bounds import Side

_MOST_NAMED = 20


class NoResult(Exception):  # noqa: N818
    """No evaluation has succeeded, so there is no best point. `report` takes it all the same."""

    def __init__(self, message: str, reason: Reason = Reason.UNFINISHED) -> None:
        super().__init__(message)
        self.reason: Reason = reason
        self.evaluations: int = 0
        self.failures: int = 0
        self.errors: Mapping[str, int] = {}
        """The failures' messages, and how often each came."""
        self._record: Record | None = None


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


@attrs.frozen(eq=False, repr=False)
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
    _record: Record = attrs.field(repr=False)

    @property
    def history(self) -> dict[str, Column]:
        """The record of evaluations, as columns that pandas and polars take.

        By default it has every improvement and the latest evaluations, up to 2**19 numbers.
        """
        return self._record.columns

    @property
    def at_bounds(self) -> Mapping[str, Side]:
        """The parameters of `x` that lie at their "lower" or "upper" bound, by name."""
        return self._record.at_bounds

    def __repr__(self) -> str:
        fields = [f"{f.name}={getattr(self, f.name)!r}" for f in attrs.fields(type(self)) if f.repr]
        if named := [f"{n!r}: {side!r}" for n, side in islice(self.at_bounds.items(), _MOST_NAMED)]:
            more = ", ..." * (len(self.at_bounds) > len(named))
            fields.append(f"at_bounds={{{', '.join(named)}{more}}}")
        return f"{type(self).__name__}({', '.join(fields)})"

    def _repr_html_(self) -> str:
        used = in_use(self._record.point)
        point = {name: self._remarked(name, value) for name, value in used.items()}
        doubts = {"standard error": self.standard_error, "violation": self.violation}
        counts = {"reason": self.reason, "evaluations": self.evaluations, "failures": self.failures}
        summary = {"f": self.f} | {name: size for name, size in doubts.items() if size} | counts
        return as_table(summary, point, self.constraints, self.outputs)

    def _remarked(self, name: str, value: object) -> str:
        side = self.at_bounds.get(name)
        return f"{shown(value)} (at its {side} bound)" if side else shown(value)


def no_result[D: Domain](engine: Engine[D], reason: Reason, record: Record) -> NoResult:
    """The error for a run in which nothing has succeeded, with all that a report needs."""
    tally = engine.tally
    first = next((f"; the first said: {message}" for message in tally.messages), "")
    problem = f"all {tally.failures} evaluations failed" if tally.failures else "none was told"
    error = NoResult(f"there is no result, since {problem} ({reason}){first}", reason)
    error.evaluations, error.failures = tally.evaluations, tally.failures
    error.errors, error._record = dict(tally.messages), record
    return error


def result_of[D: Domain, X](engine: Engine[D], space: Space[Domain, X], sign: float) -> Result[X]:
    """Translate an engine's state."""
    tally, report = engine.tally, engine.report()
    reason = reason_of(engine, report)
    if tally.best_row is None:
        raise no_result(engine, reason, Record(engine.history, space, sign))
    estimate = report.estimate
    row, score = (estimate.row, estimate.score) if estimate else (tally.best_row, tally.best)
    readings = (tally.best_readings or {}) if np.array_equal(row, tally.best_row) else {}
    constraints, broken = constraints_of(readings)
    optima = [report.agreement.optima.rows[:_MOST_NAMED]] if report.agreement else []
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
        record=Record(engine.history, space, sign, row[None], *optima),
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
