"""Results on their way to an optimizer."""

from collections.abc import Sequence
from typing import ClassVar

from evotell.driver.batch import Batch
from evotell.driver.optimizer import Optimizer
from evotell.driver.outcome import Outcome


class HeldResults[X]:
    """An optimizer, and the results that are in but have not been told to it yet."""

    durable: ClassVar[bool] = False
    """Whether the results outlive the process."""

    def __init__(self, optimizer: Optimizer[X]) -> None:
        self.optimizer = optimizer
        self.held: dict[int, Outcome] = {}

    def ask(self, n: int | None) -> Batch[X]:
        """Candidates, as `Optimizer.ask` gives them."""
        return self.optimizer.ask(n)

    def hold(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Keep results until their turn."""
        self.held.update(zip(ids, outcomes, strict=True))

    def tell(self, told: Batch[X] | Sequence[int]) -> None:
        """Tell the results that are held for some candidates."""
        ids = told.ids if isinstance(told, Batch) else told
        outcomes = [self.held.pop(identity) for identity in ids]
        values, violations, failures = zip(*outcomes, strict=True)
        if len(ids) > 1 and not any(failures):
            self.optimizer.tell(told, values, violation=violations if any(violations) else None)
            return
        for identity, (value, violation, failure) in zip(ids, outcomes, strict=True):
            if failure:
                self.optimizer.fail(identity, failure.message)
            else:
                self.optimizer.tell(identity, value, violation=violation)

    def tell_held(self) -> None:
        """Tell every result that is held."""
        if self.held:
            self.tell(list(self.held))

    def save(self) -> None:
        """Write the checkpoint, where there is one."""

    def save_if_due(self) -> None:
        """Write the checkpoint, where there is one and it is time."""

    def discard(self) -> None:
        """Take what has happened since its last writing out of the checkpoint, if there is one."""

    def close(self) -> None:
        """Leave the checkpoint as it is from here on, if there is one."""
