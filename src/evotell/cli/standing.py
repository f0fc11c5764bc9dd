"""How a run stands, as the JSON that the commands print."""

import json
import math
from collections.abc import Mapping

import numpy as np

from evotell.cli.space import Point
from evotell.core.reason import Reason
from evotell.core.space import Column
from evotell.driver.base import BaseOptimizer, unwrap
from evotell.driver.batch import Batch
from evotell.driver.fits.result import Fit
from evotell.driver.optimizer import fullest_result
from evotell.driver.result import NoResult, Result
lazy from evotell.driver.fronts.front import Front, FrontPoint

type Json = dict[str, object]


def show(answer: Json) -> None:
    """Print it on one line."""
    print(json.dumps(answer, allow_nan=False))


def candidates(batch: Batch[Point]) -> list[Json]:
    """Each with its id and its seed."""
    return [{"id": candidate.id, "seed": candidate.seed, "x": candidate.x} for candidate in batch]


def standing(optimizer: BaseOptimizer[Point], *, history: bool = False) -> Json:
    """The result so far. What is unknown or infinite is None."""
    engine = unwrap(optimizer)[0].engine
    # A job script reads `done` to learn whether to submit itself again.
    answer: Json = {"done": engine.ended not in (None, Reason.TIME)}
    counts = {"evaluations": optimizer.evaluations, "failures": optimizer.failures}
    try:
        result = fullest_result(optimizer)
    except NoResult as error:
        keys = ("front", "knee") if engine.objectives else ("x", "f", "standard_error")
        answer |= {"reason": error.reason, **dict.fromkeys((*keys, "violation"))}
    else:
        answer |= {"reason": result.reason, "violation": _finite(result.violation)}
        answer |= _best(result) if isinstance(result, Result) else _front(result)
        if history:
            answer["history"] = {name: _cells(column) for name, column in result.history.items()}
    return answer | counts | {"errors": optimizer.errors}


def _best(result: Result[Point]) -> Json:
    best: Json = {"x": result.x, "f": _finite(result.f)}
    best |= {"standard_error": _finite(result.standard_error), **_beside(result)}
    if result.constraints:
        best["broken"] = result.broken
    if isinstance(result, Fit):
        correlation = {name: _by_name(row) for name, row in result.correlation.items()}
        best |= {"uncertainty": _by_name(result.uncertainty), "doubts": result.doubts}
        best["correlation"] = correlation
    return best


def _front(front: Front[Point]) -> Json:
    knee, *points = ({"x": p.x, "f": _by_name(p.f), **_beside(p)} for p in (front.knee(), *front))
    return {"front": points, "knee": knee}


def _beside(point: Result[Point] | FrontPoint[Point]) -> Json:
    others = {"constraints": point.constraints, "outputs": point.outputs}
    return {key: _by_name(numbers) for key, numbers in others.items() if numbers}


def _cells(column: Column) -> object:
    return list(map(_finite, column.tolist())) if isinstance(column, np.ndarray) else column


def _by_name(numbers: Mapping[str, float]) -> dict[str, float | None]:
    return {name: _finite(number) for name, number in numbers.items()}


def _finite(number: float | None) -> float | None:
    """JSON has no infinity and no NaN."""
    return number if number is not None and math.isfinite(number) else None
