"""What `report`, `sensitivity` and `write_history` take."""

from evotell.driver.base import BaseOptimizer
from evotell.driver.fronts.front import Front
from evotell.driver.optimizer import fullest_result
from evotell.driver.records.record import Record
from evotell.driver.result import NoResult, Result

type Ending = Result[object] | Front[object] | NoResult
type Subject[X] = Result[X] | Front[X] | BaseOptimizer[X] | NoResult


def read[X](run: Subject[X]) -> tuple[Ending, Record]:
    """How a run stands, and its record."""
    ending = _ending(run) if isinstance(run, BaseOptimizer) else run
    if not isinstance(ending, Result | Front | NoResult) or ending._record is None:
        raise TypeError(
            "expected a result, a front, an optimizer or the NoResult that a run raised, got "
            f"{run!r:.80}. For a checkpoint, give Optimizer.load(path, space)"
        )
    return ending, ending._record


def _ending[X](optimizer: BaseOptimizer[X]) -> Ending:
    try:
        return fullest_result(optimizer)
    except NoResult as error:
        return error
