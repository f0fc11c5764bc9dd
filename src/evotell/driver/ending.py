"""The reason that users are given. Later results may belie the one for which the engine ended."""

from evotell.core.domain import Domain
from evotell.core.ordering import FAILED
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.driver.engine import Engine


def reason_of[D: Domain](engine: Engine[D], report: Report) -> Reason:
    """Why a run has ended, in the light of everything told."""
    tally, ended = engine.tally, engine.ended
    if not ended:
        return Reason.UNFINISHED
    if ended is Reason.TARGET or engine.on_target():
        return Reason.TARGET
    if tally.best == FAILED:
        return Reason.ALL_FAILED
    if tally.best.violation > 0:
        return Reason.INFEASIBLE
    if not tally.varied and tally.evaluations - tally.failures > 1:
        return Reason.FLAT
    astray = tally.best_row is not None and engine.domain.astray(tally.best_row)
    if astray and ended is not Reason.BUDGET:
        return Reason.UNDECIDED
    refuted = report.agreement and not engine.noisy and tally.best < report.agreement.bound
    # The optimum may lie where a bug kept the function from giving a value.
    doubtful = refuted or tally.mistake() is not None
    if ended is Reason.FLAT or (ended is Reason.AGREED and doubtful):
        return Reason.UNDECIDED
    return ended
