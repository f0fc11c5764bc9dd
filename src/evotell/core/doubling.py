"""The time steps of coupling from the past, shared by its exact and its sampled form."""

from typing import Literal

import attrs

from evotell.core.arrays import Floats
from evotell.core.state import state
from evotell.core.stream import Shape, Stream

type Schedule = Literal["forward", "backward", "paper"]


@state
class Clock:
    """Hands out the random map of each step, pass by pass. Chains are compared after a pass.

    A pass of the horizon T applies the maps T down to 1 if the schedule is "backward" (the times
    -T to -1), and the maps 1 up to T if it is "paper". Then T doubles. "forward" applies each map
    once, in a pass of its own.
    """

    maps: Stream
    schedule: Schedule
    horizon: int = 1  # T
    position: int = 0
    """The steps taken in this pass."""

    def map(self) -> Stream:
        """The randomness of the current step. The same time always gives the same numbers."""
        if self.schedule == "paper":
            return self.maps.child(self.position + 1)
        return self.maps.child(self.horizon - self.position)

    def tick(self) -> bool:
        """Finish a step, and say whether that finished the pass."""
        self.position += 1
        return self.schedule == "forward" or self.position == self.horizon

    def extend(self) -> None:
        """Begin the next pass."""
        self.horizon += 1 if self.schedule == "forward" else self.horizon
        self.position = 0


type Drawn = dict[tuple[int, Shape], Floats]


@state
class Echo(Stream):
    """One chain's copy of a map's stream. What another copy has drawn is not generated again."""

    drawn: Drawn = attrs.field(factory=dict)

    def uniform(self, shape: Shape) -> Floats:
        """Numbers in [0, 1)."""
        key = self.draws, shape
        numbers = self.drawn.get(key)
        if numbers is None:
            numbers = self.drawn[key] = Stream.uniform(self, shape)
        else:
            self.skip()
        return numbers.copy()
