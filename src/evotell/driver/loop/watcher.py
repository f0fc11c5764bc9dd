"""The user's callback."""

import numpy as np

from evotell.core.arrays import Rows
from evotell.driver.optimizer import Optimizer, unwrap
from evotell.driver.progress import Callback, Progress


class Watcher[X]:
    """Shows a callback the progress. The best point is decoded only when it changes."""

    def __init__(self, callback: Callback[X]) -> None:
        if not callable(callback):
            raise TypeError(f"callback must be a function, got {callback!r:.80}")
        self._callback = callback
        self._row: Rows | None = None
        self._x: X | None = None

    def objects(self, optimizer: Optimizer[X], seconds: float) -> bool:
        """Whether it wants the run to end. A count that it happens to return does not say so."""
        saved, space = unwrap(optimizer)
        row, f = saved.engine.tally.best_row, optimizer.best_value
        if f is not None and row is not None and row is not self._row:
            self._row, self._x = row, space.decode(row[None])[0]
        now = Progress(optimizer.evaluations, seconds, self._x, f, optimizer.result)
        try:
            answer = self._callback(now)
        except StopIteration:
            return True
        return answer is True or answer is np.True_
