"""Selection, crossover and mutation, put together."""

import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.domain import Domain
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.operators.arrangements import arranged
from evotell.operators.crossover import Crossover
from evotell.operators.draws import Stock
from evotell.operators.mutation import Mutation
from evotell.operators.selection import Selection
from evotell.spaces.compound import Compound


@state
class Breeder[D: Domain]:
    """Breeds `brood` children a step from `size` members."""

    domain: D
    selection: Selection
    crossover: Crossover[D]
    mutation: Mutation[D]
    size: int
    brood: int
    stock: Stock

    def breed(self, rows: Rows, ranking: Ints | None, stream: Stream) -> Rows:
        """Children of some rows, which are sorted best first unless there is a ranking."""
        step = self.stock.next_step(self._draw, stream)
        places = self.stock.arrays[0]
        parents = rows.take(places[step] if ranking is None else ranking[places[step]], axis=0)
        domain = self.domain
        if isinstance(domain, Compound) and domain.arrangements:
            blocks = arranged(parents[0], parents[1], domain, stream)
            children = self._varied(parents, step)
            children[:, ~domain.loose] = blocks
            return children
        return self._varied(parents, step)

    def _varied(self, parents: Rows, step: int) -> Rows:
        _, crossings, mutations = self.stock.arrays
        children = self.crossover.cross(parents[0], parents[1], crossings[step])
        return self.domain.snap(self.mutation.mutate(children, mutations[step], self.domain))

    def _draw(self, steps: int, stream: Stream) -> tuple[Ints, Rows, Rows]:
        domain, brood, pairs = self.domain, self.brood, (self.brood + 1) // 2

        def by_step(draws: Rows) -> Rows:
            return draws.reshape(steps, 2 * pairs, *draws.shape[1:])[:, :brood]

        firsts = self.selection.select(self.size, 2 * steps * pairs, stream)
        seconds = firsts.reshape(-1, 2)[:, ::-1].ravel()
        return (
            np.stack([by_step(firsts), by_step(seconds)], axis=1),
            by_step(self.crossover.draw(steps * pairs, domain, stream)),
            by_step(self.mutation.draw(2 * steps * pairs, domain, stream)),
        )
