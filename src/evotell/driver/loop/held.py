"""Results on their way to an optimizer."""

from collections.abc import Sequence
from typing import ClassVar

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.base import BaseOptimizer, unwrap
from evotell.driver.batch import Batch
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.storage.saved import Saved


class HeldResults[X]:
    """An optimizer, and the results that are in but have not been told to it yet."""

    durable: ClassVar[bool] = False
    """Whether the results outlive the process."""

    def __init__(self, optimizer: BaseOptimizer[X]) -> None:
        saved, space = unwrap(optimizer)
        self.optimizer: BaseOptimizer[X] = optimizer
        self.saved: Saved = saved
        self.space: Space[Domain, X] = space
        self.held: dict[int, Outcome] = {}

    def ask(self, n: int | None) -> Batch[X]:
        """Candidates, as `Optimizer.ask` gives them."""
        return self.optimizer.ask(n)

    def hold(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Keep results until their turn."""
        self.held.update(zip(ids, outcomes, strict=True))

    def tell(self, ids: Sequence[int]) -> None:
        """Tell the results that are held for some candidates."""
        self.saved.tell(ids, [self.held.pop(identity) for identity in ids])

    def tell_held(self) -> None:
        """Tell every result that is held."""
        if self.held:
            self.tell(list(self.held))

    def expect(self, left: int) -> None:
        """Have a search with no budget plan for so many more evaluations."""
        self.saved.engine.expect(left)

    def finish(self) -> None:
        """Write the checkpoint for the last time, where there is one."""

    def save_if_due(self) -> None:
        """Write the checkpoint, where there is one and it is time."""

    def discard(self) -> None:
        """Take what has happened since its last writing out of the checkpoint, if there is one."""
