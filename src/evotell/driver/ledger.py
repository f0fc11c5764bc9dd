"""Which points are out for evaluation, under which ids."""

from collections import deque
from collections.abc import Sequence

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.child import Ticket
from evotell.core.ordering import Scores
from evotell.core.state import state
from evotell.driver.inputs.readings import Readings


@state
class Round:
    """A proposal whose results are being collected."""

    rows: Rows
    ticket: Ticket | None
    """None for points that no search waits for, such as the user's first guesses."""
    missing: int
    scores: Scores | None = None
    """The results so far, if they come in pieces."""
    readings: list[Readings | None] | None = None
    """Their vectors, once one has any."""


Slot = tuple[Round, int]
"""A point: its round, and its row there."""


@state
class Ledger:
    """The points that wait to be handed out, and those that are out.

    A round that goes out in one piece, and comes back so, is a single entry in `whole`. It is
    split into an entry for each point only when someone asks after one of them.
    """

    waiting: deque[tuple[Round, int, int]] = attrs.field(factory=deque[tuple[Round, int, int]])
    """Stretches of rounds, as (round, start, stop)."""
    whole: dict[int, Round] = attrs.field(factory=dict[int, Round])
    """By the id of the first point."""
    single: dict[int, Slot] = attrs.field(factory=dict[int, Slot])
    next_id: int = 0
    pending: int = 0

    def add(self, rows: Rows, ticket: Ticket | None) -> None:
        """Queue a proposal."""
        self.waiting.append((Round(rows, ticket, len(rows)), 0, len(rows)))

    def issue(self, most: int) -> Rows:
        """Hand out the next points of the first waiting stretch, under the next ids."""
        round_, start, stop = self.waiting.popleft()
        if start + most < stop:
            self.waiting.appendleft((round_, start + most, stop))
            stop = start + most
        count = stop - start
        if count == len(round_.rows):
            self.whole[self.next_id] = round_
        else:
            for offset in range(count):
                self.single[self.next_id + offset] = round_, start + offset
        self.next_id += count
        self.pending += count
        return round_.rows[start:stop]

    def take_whole(self, ids: Sequence[int]) -> Round | None:
        """Close the round that has exactly these ids, if there is one."""
        round_ = self.whole.get(ids[0])
        if round_ is None or ids != range(ids[0], ids[0] + round_.missing):
            return None
        self.pending -= round_.missing
        return self.whole.pop(ids[0])

    def take(self, ids: Sequence[int]) -> list[Slot]:
        """Close some ids: all of them or, if one is not open, none."""
        self._split()
        for identity in ids:
            if identity not in self.single:
                raise self.not_open(identity)
        if len(ids) > 1 and len(set(ids)) < len(ids):
            values, counts = np.unique(ids, return_counts=True)
            raise ValueError(f"candidate {values[counts.argmax()]} is given more than once")
        self.pending -= len(ids)
        return [self.single.pop(identity) for identity in ids]

    def not_open(self, identity: int) -> ValueError:
        """The error for an id that is not out."""
        if 0 <= identity < self.next_id:
            return ValueError(f"candidate {identity} was already told, failed or cancelled")
        return ValueError(f"candidate {identity} was never asked of this optimizer")

    def refund(self, ids: Sequence[int]) -> None:
        """Close some ids, and put their points first in the queue."""
        for round_, index in reversed(self.take(ids)):
            self.waiting.appendleft((round_, index, index + 1))

    def open(self) -> list[tuple[int, Rows]]:
        """The ids that are out, in order, each with its row."""
        self._split()
        return [(identity, r.rows[index]) for identity, (r, index) in sorted(self.single.items())]

    def draws(self, ids: Sequence[int]) -> dict[int, int]:
        """What fixes the seed, for those of some open ids whose search has points share seeds."""
        draws: dict[int, int] = {}
        for identity in ids:
            round_, start = self.single.get(identity) or (self.whole.get(identity), None)
            if round_ and round_.ticket and (shared := round_.ticket.draws()) is not None:
                draws.update(enumerate(shared if start is None else [shared[start]], identity))
        return draws

    def held(self) -> int:
        """How many results wait for the rest of their rounds."""
        return sum(len(round_.rows) - round_.missing for round_ in self._rounds())

    def orphan(self) -> None:
        """Lead the results of every point back to no search."""
        self._split()
        for round_ in self._rounds():
            round_.ticket = None

    def _rounds(self) -> set[Round]:
        return {stretch[0] for stretch in self.waiting} | {slot[0] for slot in self.single.values()}

    def _split(self) -> None:
        while self.whole:
            first, round_ = self.whole.popitem()
            for index in range(len(round_.rows)):
                self.single[first + index] = round_, index
