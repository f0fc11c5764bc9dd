"""The progress bar."""

import sys

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from evotell.driver.base import BaseOptimizer
from evotell.driver.optimizer import Optimizer

_MESSAGES_SHOWN = 3


class Bar:
    """One line on standard error. The loop redraws it: a thread would make a user's fork unsafe."""

    def __init__(self, budget: int | None, completed: int) -> None:
        self._progress = Progress(
            BarColumn(20),
            TextColumn("{task.description}", markup=False),
            TimeElapsedColumn(),
            *([TimeRemainingColumn()] if budget else []),
            console=Console(stderr=True),
            auto_refresh=False,
            # What the function prints is drawn above the bar, unless it is meant for a file.
            redirect_stdout=sys.stdout is not None and sys.stdout.isatty(),
        )
        self._task = self._progress.add_task("", total=budget, completed=completed)
        self._of = f"/{budget:,}" if budget else ""
        self._messages: set[str] = set()
        self._progress.start()

    def draw[X](self, optimizer: BaseOptimizer[X], untold: int) -> None:
        """Show how far a run is."""
        completed = optimizer.evaluations + untold
        text = f"{completed:,}{self._of}"
        if isinstance(optimizer, Optimizer):
            best = optimizer.best_value
            text += f"  best {'none yet' if best is None else f'{best:.6g}'}"
        if optimizer.failures:
            text += f"  {optimizer.failures:,} failed"
        self._progress.update(self._task, completed=completed, description=text, refresh=True)

    def mention(self, message: str) -> None:
        """Print the first few kinds of failure, so that a broken setup is seen at once."""
        if len(self._messages) < _MESSAGES_SHOWN and message not in self._messages:
            self._messages.add(message)
            self._progress.print(Text(f"failed: {message:.300}", style="yellow"))

    def close(self) -> None:
        """Leave the last state on the screen."""
        self._progress.stop()
