"""The points that no other evaluation dominates."""

import attrs
import numpy as np

from evotell.core.arrays import Ints
from evotell.core.dominance import evenly, undominated
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.driver.inputs.readings import Readings

MOST = 2000
"""The most points of a front. Past that it is thinned evenly."""

_PIECES = 256


@state
@attrs.frozen(eq=False)
class Entries:
    """Results, each with its id, which is -1 for one from elsewhere."""

    told: Population
    ids: Ints
    readings: list[Readings | None]
    """Their constraints and other outputs."""

    @staticmethod
    def join(parts: list[Entries]) -> Entries:
        """The results of all the parts, in order."""
        told, ids = Population.join(*(p.told for p in parts)), [p.ids for p in parts]
        return Entries(told, np.concatenate(ids), [some for p in parts for some in p.readings])

    def __getitem__(self, which: Ints) -> Entries:
        return Entries(self.told[which], self.ids[which], [self.readings[at] for at in which])


@state
class Archive:
    """The front as it was last sifted, and the results since. Sifting many at once costs less."""

    sifted: Entries
    most: int
    loose: list[Entries] = attrs.field(factory=list[Entries])
    waiting: int = 0

    def add(self, entries: Entries) -> None:
        """Take in some results."""
        self.loose.append(entries)
        self.waiting += len(entries.ids)
        if self.waiting >= self.most:
            self.sifted, self.loose, self.waiting = self.front(), [], 0
        elif len(self.loose) > _PIECES:
            self.loose = [Entries.join(self.loose)]

    def front(self) -> Entries:
        """The feasible front or, without one, that of the least violation.

        Of points with the same objectives it has the first asked, in any order of telling.
        """
        entries = Entries.join([self.sifted, *self.loose])
        scores, kept = entries.told.scores, entries.ids.argsort(kind="stable")
        least = (scores.violations == scores.violations.min(initial=np.inf)) & ~scores.failed
        kept = kept[least[kept]]
        kept = kept[undominated(scores.objectives[kept])]
        return entries[kept[evenly(scores.objectives[kept], self.most)]]
