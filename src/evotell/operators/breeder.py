"""Selection, crossover and mutation, put together."""

from typing import Generic, TypeVar

import attrs
import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.domain import Domain
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.operators.crossover import Crossover
from evotell.operators.mutation import Mutation
from evotell.operators.selection import Selection

D = TypeVar("D", bound=Domain)

_GENES_AHEAD = 8192
_MAX_STEPS_AHEAD = 128


@state
class Breeder(Generic[D]):
    """Breeds `brood` children a step from `size` members.

    A small step's time goes into calls, not arithmetic, so it draws for many steps at once.
    """

    domain: D
    selection: Selection
    crossover: Crossover[D]
    mutation: Mutation[D]
    size: int
    brood: int
    draws: tuple[Ints, Rows, Rows] | None = attrs.field(default=None, init=False)
    """For each step and child: the parents' places, and the two operators' choices."""
    step: int = attrs.field(default=0, init=False)

    def breed(self, rows: Rows, ranking: Ints | None, stream: Stream) -> Rows:
        """Children of some rows, which are sorted best first unless there is a ranking."""
        if self.draws is None or self.step == len(self.draws[0]):
            self.draws, self.step = self._draw(stream), 0
        (places, crossings, mutations), step = self.draws, self.step
        self.step += 1
        parents = rows.take(places[step] if ranking is None else ranking[places[step]], axis=0)
        children = self.crossover.cross(parents[0], parents[1], crossings[step])
        return self.domain.snap(self.mutation.mutate(children, mutations[step], self.domain))

    def _draw(self, stream: Stream) -> tuple[Ints, Rows, Rows]:
        domain, brood, pairs = self.domain, self.brood, (self.brood + 1) // 2
        steps = min(1 + _GENES_AHEAD // (brood * domain.width), _MAX_STEPS_AHEAD)

        def by_step(draws: Rows) -> Rows:
            return draws.reshape(steps, 2 * pairs, *draws.shape[1:])[:, :brood]

        firsts = self.selection.select(self.size, 2 * steps * pairs, stream)
        seconds = firsts.reshape(-1, 2)[:, ::-1].ravel()
        return (
            np.stack([by_step(firsts), by_step(seconds)], axis=1),
            by_step(self.crossover.draw(steps * pairs, domain, stream)),
            by_step(self.mutation.draw(2 * steps * pairs, domain, stream)),
        )
