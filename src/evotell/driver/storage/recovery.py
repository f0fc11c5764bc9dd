"""A stored run as a whole: its checkpoint, its journal and its inbox."""

import math
from pathlib import Path

import attrs

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.storage import checkpoint, inbox, journal
from evotell.driver.storage.journal import Event, Point
from evotell.driver.storage.saved import Saved

_OUTAGE = 5


@attrs.define
class Streak:
    """The failures of candidates that were asked after the last one that succeeded.

    Failures come back sooner than results do, so the order of asking counts and not of arrival.
    """

    last_success: int = -1
    ids: set[int] = attrs.field(factory=set[int])

    def observe(self, identity: int, value: float) -> None:
        """Count a result."""
        if identity > self.last_success and math.isnan(value):
            self.ids.add(identity)
        elif identity > self.last_success and math.isfinite(value):
            self.last_success = identity
            self.ids = {later for later in self.ids if later > identity}

    def is_outage(self, saved: Saved) -> bool:
        """Whether the cause may well lie outside the points, and be mended by the next call."""
        worked = self.last_success >= 0 or saved.engine.tally.best_row is not None
        return len(self.ids) >= (_OUTAGE if worked else 1)


def recover[X](
    path: Path, space: Space[Domain, X], *, retry: bool = False
) -> tuple[Saved, Space[Domain, X], dict[int, Outcome]]:
    """The state, its space, and the results that are in but untold. Another run may be writing.

    With `retry`, the failures of an outage at the end are forgotten.
    """
    # In this order, since whatever is older than the state is harmless.
    posted, events = inbox.read(path), journal.read(journal.path_of(path))
    saved, space = checkpoint.read(path, space)
    held = journal.replay(saved, _before_outage(events, saved) if retry else events)
    for result in posted.values():
        saved.receive(result.id, bytes(result.row), result.outcome, taken=held)
    return saved, space, held


def recover_whole[X](path: Path, space: Space[Domain, X]) -> tuple[Saved, Space[Domain, X]]:
    """The state, once it has been told every result that is in, and its space."""
    saved, space, held = recover(path, space)
    saved.tell(list(held), list(held.values()))
    return saved, space


def _before_outage(events: list[Event], saved: Saved) -> list[Event]:
    streak = Streak()
    for event in events:
        if isinstance(event, Point):
            streak.observe(event.id, event.outcome[0])
    if not streak.is_outage(saved):
        return events
    first = min(streak.ids)
    return [event for event in events if not (isinstance(event, Point) and event.id >= first)]
