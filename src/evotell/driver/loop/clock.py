"""A call's time: how long evaluations take, and how many more will fit before its limit."""

import math
import time

import attrs

from evotell.driver.inputs.checks import as_seconds

_DRIFT = 0.25  # by which a forecast may be off before it is made anew


@attrs.define
class Clock:
    """Starts when it is made. Every call gets one evaluation, however short its limit is."""

    limit: float = math.inf
    began: float = attrs.field(factory=time.monotonic)
    reserve: float = 0.0
    """The seconds that ending the call will take."""
    _timed: int = 0
    _spent: float = 0.0
    _lapped: float = 0.0
    _first: tuple[float, int] | None = None
    """The seconds and the evaluations at the first forecast, which leave out the start-up."""
    _total: int = 0
    """The evaluations that the last forecast expected by the limit."""

    @staticmethod
    def of(time_limit: object) -> Clock:
        """One with the user's limit, which may be None."""
        return Clock(as_seconds("time_limit", time_limit) or math.inf)

    @property
    def seconds(self) -> float:
        """Since it started."""
        return time.monotonic() - self.began

    @property
    def closing(self) -> bool:
        """Whether an evaluation of the usual length would end too late."""
        if not self._timed:
            return False
        return self.seconds + self._spent / self._timed + self.reserve > self.limit

    def observe(self, seconds: float) -> None:
        """Count the time of an evaluation."""
        self._timed, self._spent = self._timed + 1, self._spent + seconds

    def lap(self) -> None:
        """Count the time since the last lap as that of an evaluation."""
        self.observe((seconds := self.seconds) - self._lapped)
        self._lapped = seconds

    def forecast(self, evaluations: int) -> int | None:
        """How many more evaluations will fit, if the last forecast no longer holds."""
        seconds = self.seconds
        then, before = self._first = self._first or (seconds, evaluations)
        if evaluations == before or seconds == then:
            return None
        left = math.ceil((evaluations - before) / (seconds - then) * (self.limit - seconds))
        if left < 1 or abs(evaluations + left - self._total) <= _DRIFT * left:
            return None
        self._total = evaluations + left
        return left
