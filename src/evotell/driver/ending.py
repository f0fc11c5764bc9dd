"""When a run ends, and the reason that users are given, which later results may change."""

from evotell.core.domain import Domain
from evotell.core.ordering import FAILED
from evotell.core.reason import Reason
from evotell.core.report import Report
lazy from evotell.driver.engine import Engine


def verdict[D: Domain](engine: Engine[D]) -> Reason | None:
    """Why a run must end now, if it must."""
    tally, budget = engine.tally, engine.budget
    if engine.target and _on_target(engine):
        return Reason.TARGET
    if tally.best.violation and is_seeking(engine):
        return Reason.BUDGET if tally.evaluations == budget else None
    if tally.varied:
        if reason := engine.stopped():
            return reason
    elif tally.exhausted():
        return Reason.CONVERGED
    elif tally.evaluations >= max(1000, 100 * engine.domain.width, (budget or 0) // 10):
        # Until then a search that stops has only met a plateau, and is started again.
        return Reason.FLAT
    return Reason.BUDGET if tally.evaluations == budget else None


def is_seeking[D: Domain](engine: Engine[D]) -> bool:
    """Whether there is a budget to spend on the search for a first feasible point."""
    tally = engine.tally
    if engine.budget is None or not 0 < tally.best.violation < FAILED.violation:
        return False
    return tally.evaluations < engine.domain.cardinality


def reason_of[D: Domain](engine: Engine[D], report: Report) -> Reason:
    """Why a run has ended, in the light of everything told."""
    tally, ended = engine.tally, engine.ended
    if not ended:
        return Reason.UNFINISHED
    if ended is Reason.TARGET or _on_target(engine):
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


def _on_target[D: Domain](engine: Engine[D]) -> bool:
    """Whether the best result meets the target. Under noise, its estimate must too."""
    if engine.target is None or engine.tally.best > engine.target:
        return False
    if not engine.noisy:
        return True
    if (estimate := engine.report().estimate) is None:
        return False
    return (estimate.score.violation, estimate.score.value + 2 * estimate.error) <= engine.target
