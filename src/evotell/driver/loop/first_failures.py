"""Telling a function that crashes here and there from one that never works."""

import math

import attrs

from evotell.driver.inputs.mistakes import is_mistake
from evotell.driver.inputs.outcome import Outcome

_FEW, _MANY = 10, 100


@attrs.define
class FirstFailures:
    """Watches the first evaluations, until one succeeds.

    A search may well start where a simulator crashes, so only plain mistakes are raised early.
    """

    resumed: bool
    passed: bool = False
    first: BaseException | None = None
    failures: int = 0
    mistakes: int = 0

    def observe(self, outcome: Outcome) -> None:
        """Count an evaluation."""
        value, _, failure, _ = outcome
        if failure and failure.error is not None:
            self.first = failure.error if self.first is None else self.first
            self.failures += 1
            self.mistakes += is_mistake(failure.message)
        elif math.isfinite(value):
            self.passed, self.first, self.failures, self.mistakes = True, None, 0, 0

    @property
    def overdue(self) -> bool:
        """Whether enough have failed to start no more."""
        return self.mistakes >= _FEW or self.failures >= _MANY

    def verdict(self) -> BaseException | None:
        """What to raise, once no more evaluations are coming."""
        if self.first is None or (self.resumed and self.failures < _FEW):
            return None
        self.first.add_note(f"evotell stopped, since its first {self.failures} evaluations failed")
        return self.first
