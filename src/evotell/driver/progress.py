"""What a callback sees of a run."""

from collections.abc import Callable
from typing import Generic

import attrs

from evotell.driver.batch import X_co
from evotell.driver.result import Result


@attrs.frozen(eq=False)
class Progress(Generic[X_co]):
    """How far a run has come."""

    evaluations: int
    """How many results have been told, failures and those of earlier calls included."""
    seconds: float
    """Since this call began."""
    x: X_co | None
    """The best feasible point so far, or None until there is one."""
    f: float | None
    """The value told for it."""
    _result: Callable[[], Result[X_co]] = attrs.field(repr=False)

    def result(self) -> Result[X_co]:
        """The whole result, as it stands when this is called.

        Raises:
            NoResult: If no evaluation has succeeded.
        """
        return self._result()
