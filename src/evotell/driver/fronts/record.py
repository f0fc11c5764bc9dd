"""A run's record of evaluations in the user's terms. Decoding waits until something reads it."""

from functools import cached_property

from evotell.core.domain import Domain
from evotell.core.space import Column, Space
from evotell.driver.history import History


class Record:
    """The history of a run so far."""

    def __init__[X](self, history: History, space: Space[Domain, X]) -> None:
        self._history, self._space = history.snapshot(), space

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The whole history."""
        return self._history.columns(self._space, 1)

    def __getstate__(self) -> dict[str, object]:
        return {"columns": self.columns}
