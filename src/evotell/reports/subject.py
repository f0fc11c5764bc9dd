"""What `report`, `sensitivity` and `write_history` take."""

from contextlib import suppress

from evotell.driver.optimizer import Optimizer
from evotell.driver.record import Record
from evotell.driver.result import NoResult, Result

type Ending = Result[object] | NoResult
type Subject[X] = Result[X] | Optimizer[X] | NoResult


def read[X](run: Subject[X]) -> tuple[Ending, Record]:
    """How a run stands, and its record."""
    ending = _ending(run) if isinstance(run, Optimizer) else run
    if not isinstance(ending, Result | NoResult) or ending._record is None:
        raise TypeError(
            "expected a result, an optimizer or the NoResult of a run in which all failed, got "
            f"{run!r:.80}. For a checkpoint, give Optimizer.load(path, space)"
        )
    return ending, ending._record


def _ending[X](optimizer: Optimizer[X]) -> Ending:
    with suppress(NoResult):
        return optimizer.fit()
    try:
        return optimizer.result()
    except NoResult as error:
        return error
