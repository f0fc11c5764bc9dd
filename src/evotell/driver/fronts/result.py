"""From an engine's state to its `Front`."""

import math
from collections.abc import Mapping

import numpy as np

from evotell.core.arrays import Vector
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.ending import reason_of
from evotell.driver.fronts.engine import FrontEngine
from evotell.driver.fronts.front import Front
from evotell.driver.inputs.readings import constraints_of, outputs_of
from evotell.driver.records.history import with_variables
from evotell.driver.records.record import Record
from evotell.driver.result import no_result


def front_of[X](engine: FrontEngine, space: Space[Domain, X]) -> Front[X]:
    """Translate an engine's state."""
    tally, objectives, reason = engine.tally, engine.objectives, reason_of(engine, engine.report())
    if tally.best_row is None:
        raise no_result(engine, reason, Record(engine.history, space, 1))
    entries = engine.archive.front()
    entries = entries[np.lexsort(entries.told.scores.objectives.T[::-1])]
    rows, scores = entries.told.rows, entries.told.scores
    outputs = _columns([outputs_of(some or {}) for some in entries.readings])
    f = scores.objectives * objectives.signs
    f.flags.writeable = False
    return Front(
        x=space.decode(rows),
        f=f,
        evaluations=tally.evaluations,
        failures=tally.failures,
        reason=reason,
        violation=scores.at(0).violation,
        errors=dict(tally.messages),
        constraints=_columns([constraints_of(some or {})[0] for some in entries.readings]),
        outputs=outputs,
        objectives=objectives,
        table=with_variables({**objectives.columns(scores), **outputs}, space, rows),
        record=Record(engine.history, space, 1, rows),
    )


def _columns(records: list[Mapping[str, float]]) -> dict[str, Vector[np.float64]]:
    """A column for each name, with NaN for the points that lack it."""
    names = dict.fromkeys(name for record in records for name in record)
    return {name: np.array([record.get(name, math.nan) for record in records]) for name in names}
