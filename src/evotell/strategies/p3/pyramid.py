"""The pyramid: populations of ever better solutions, none of which is in it twice."""

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.recall import digest
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.strategies.p3.linkage import Linkage

_STALE = 1.01  # one more member among hundreds says little, and would cost a pass over them all


@state
class Level:
    """A population, and the clusters learnt from it."""

    genes: Rows
    learnt: Linkage | None = None
    learnt_from: int = 0

    def linkage(self, stream: Stream) -> Linkage:
        """Its clusters, learnt again if it has grown."""
        if self.learnt is None or len(self.genes) > _STALE * self.learnt_from:
            self.learnt, self.learnt_from = Linkage.learn(self.genes, stream), len(self.genes)
        return self.learnt


@state
class Pyramid:
    """The levels, from the local optima at the base upwards."""

    levels: list[Level] = attrs.field(factory=list[Level])
    members: set[bytes] = attrs.field(factory=set[bytes])

    def add(self, genes: Rows, height: int) -> None:
        """Put a solution on a level, unless it is on one already."""
        if (key := digest(genes)) in self.members:
            return
        self.members.add(key)
        if height == len(self.levels):
            self.levels.append(Level(genes[None]))
        else:
            level = self.levels[height]
            level.genes = np.concatenate([level.genes, genes[None]])
