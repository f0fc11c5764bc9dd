"""The user's callback."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from evotell.core.arrays import Rows
from evotell.driver.base import BaseOptimizer, unwrap
from evotell.driver.optimizer import Optimizer
from evotell.driver.progress import Progress
lazy from evotell.driver.fronts.front import FrontProgress
lazy from evotell.driver.fronts.optimizer import ParetoOptimizer

type AnyCallback = Callable[[Any], object]
"""One that takes the kind of progress that its optimizer makes."""


class Watcher[X]:
    """Shows a callback the progress. The best point is decoded only when it changes."""

    def __init__(self, callback: AnyCallback) -> None:
        if not callable(callback):
            raise TypeError(f"callback must be a function, got {callback!r:.80}")
        self._callback = callback
        self._row: Rows | None = None
        self._x: X | None = None

    def wants_to_stop(self, optimizer: BaseOptimizer[X], seconds: float) -> bool:
        """Call it, and say whether it returned True. A count that it happens to return is not."""
        now = self._progress(optimizer, seconds)
        try:
            answer = self._callback(now)
        except StopIteration:
            return True
        return answer is True or answer is np.True_

    def _progress(self, optimizer: BaseOptimizer[X], seconds: float) -> object:
        if not isinstance(optimizer, Optimizer):
            result = cast("ParetoOptimizer[X]", optimizer).result
            return FrontProgress(optimizer.evaluations, seconds, result)
        saved, space = unwrap(optimizer)
        row, f = saved.engine.tally.best_row, optimizer.best_value
        if f is not None and row is not None and row is not self._row:
            self._row, self._x = row, space.decode(row[None])[0]
        return Progress(optimizer.evaluations, seconds, self._x, f, optimizer.result)
