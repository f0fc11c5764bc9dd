"""Why a run ended."""

from enum import StrEnum


class Reason(StrEnum):
    """Why a run ended. Only `AGREED` claims the global optimum."""

    BUDGET = "budget"
    """Every evaluation of the budget has been told."""
    TARGET = "target"
    """A feasible value as good as the target was told."""
    CONVERGED = "converged"
    """One run settled on a point. This says nothing of other basins."""
    STAGNATED = "stagnated"
    """The run went on for long without getting better."""
    COALESCED = "coalesced"
    """Coupled replicas from independent starts became one."""
    AGREED = "agreed"
    """Independent runs found the same best."""
    UNDECIDED = "undecided"
    """The stated effort was spent without evidence that the best is the optimum."""
    FLAT = "flat"
    """Every value told was the same."""
    ALL_FAILED = "all_failed"
    """Every evaluation failed."""
    INFEASIBLE = "infeasible"
    """No point met the constraints. The result is the one that broke them least."""
    STOPPED = "stopped"
    """The callback or the function ended the call. A checkpoint goes on from there."""
    TIME = "time"
    """The call reached its time limit. A checkpoint goes on from there."""
    UNFINISHED = "unfinished"
    """The run has not ended."""
