"""The search that `ES` and `EP` share: members carry their own step sizes, which evolve too."""

import math
from abc import abstractmethod

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored
from evotell.core.stream import Stream
from evotell.operators.cells import into_cells
from evotell.spaces.cube import Cube
from evotell.strategies.shared.evolution import Evolution
from evotell.strategies.shared.watch import Watch

_LONGEST_STEP = 0.5
# Under plus selection a parent whose steps are too long is never beaten, and keeps them. So its
# steps shrink with each child, and a child's grow by four times as much: the one-fifth rule.
_AGEING = 0.1


@state
class SelfAdaptive(Evolution[Cube, Floats]):
    """Parents, the best first. A proposal's note is its children's step sizes."""

    domain: Cube
    steps: Floats
    """A row for each parent, with one step size or one for each variable."""
    survivors: int
    plus: bool
    """Whether parents compete with their children."""
    watch: Watch

    @property
    def _rate(self) -> float:
        return 1 / math.sqrt(2 * self.domain.width)  # τ₀

    @abstractmethod
    def inherit(self, stream: Stream, /) -> tuple[Rows, Floats, Rows]:
        """For each child: the point and the step sizes that it starts from, and its choices."""

    def breed(self, stream: Stream, /) -> Proposal[Floats]:
        """Mutate the step sizes, and then the points by those."""
        starts, steps, choices = self.inherit(stream)
        n, own = self.domain.width, steps.shape[1]
        normals = stream.normal((len(choices), n + own + 1))
        exponents = self._rate * (normals[:, -1:] + 4 * _AGEING * self.plus)
        if own > 1:
            exponents = exponents + normals[:, n:-1] * (0.75 / math.sqrt(2 * math.sqrt(n)))  # τ
        longest = self.domain.extent.lengths.max() if self.domain.extent else 1
        steps = np.minimum(steps * np.exp(exponents), _LONGEST_STEP * longest)
        children = starts + steps * normals[:, :n]
        return Proposal(into_cells(children, choices, self.domain, stream), steps)

    def select(self, children: Scored[Floats], /) -> None:
        """The best live on with their step sizes, and children win ties."""
        pool: Population = children
        steps = children.note
        if self.plus:
            offspring = min(len(children) / len(self.steps), 4)
            aged = self.steps * math.exp(-_AGEING * self._rate * offspring)
            pool = Population.join(children, self.members[: len(aged)])
            steps = np.concatenate([steps, aged])
        order = pool.scores.order()
        kept = order[: self.survivors]
        self.members: Population = pool[kept]
        self.steps = steps.take(kept, axis=0)
        if self.watch.due():
            self.watch.look(pool.scores, order, self.steps)

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.watch.reason
