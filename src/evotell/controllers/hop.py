"""A best-first search over integers and choices, with the reals tuned anew for each setting."""

from bisect import insort
from operator import attrgetter
from typing import ClassVar

import attrs
import numpy as np
from pydantic import Field

from evotell.core.arrays import Ints, Rows
from evotell.core.child import Child
from evotell.core.domain import Domains
from evotell.core.family import Family, Succession
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

_SCALE = 0.3  # of a run's first steps, since it starts near an optimum
_CAMPS_KEPT = 100
_MAX_CHOICES = 16  # values of one choice that are tried from one setting


class Hop(Controller[Cube]):
    """Changes one integer or choice of a good point, and runs the inner strategy from there.

    A better setting often shows only once the reals have followed it. Around `QuasiNewton`, this
    finds such settings, and spare workers try several at once.
    """

    domains: ClassVar[Domains] = (Cube,)

    patience: float = Field(default=2, gt=0, le=1000)
    """It ends after so many fruitless runs for each neighbour that a setting has."""

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, from the best known point or else from a random one."""
        return HopSearch(Family(domain, setup, stream), self)


@state
class Camp:
    """Where a run ended, and the moves from there that have yet to be tried, the last first."""

    score: Score
    row: Rows
    moves: list[tuple[int, int]]
    """(axis, cells)"""


@state
class HopSearch(Succession[Cube]):
    """The best settings so far, and those that have been tried."""

    recipe: Hop
    camps: list[Camp] = attrs.field(factory=list[Camp])
    """The best first."""
    tried: dict[bytes, None] = attrs.field(factory=dict[bytes, None])
    arrivals: dict[Child, tuple[int, int]] = attrs.field(factory=dict[Child, tuple[int, int]])
    """The move that led to each live run."""
    allowance: float = 1
    """Runs that may still be started, unless one finds a better setting."""

    def launch(self) -> Child | None:
        """Start a run in an untried neighbour of the best setting that has one."""
        family, domain = self.family, self.family.domain
        if not family.born:
            return family.launch(self.recipe.inner, family.fresh(family.setup.size))
        for camp in self.camps if self.allowance > 0 else ():
            while camp.moves:
                move = axis, cells = camp.moves.pop()
                row = camp.row.copy()
                row[axis] += cells / domain.levels[axis]
                if self._is_new(row := domain.snap(row)):
                    self.allowance -= 1
                    setup = attrs.evolve(
                        family.fresh(family.setup.size, _SCALE),
                        known=Population.single(row, FAILED),
                        rival=self.camps[0].score,
                        shape=family.shape,
                    )
                    child = family.launch(self.recipe.inner, setup)
                    self.arrivals[child] = move
                    return child
        return None

    def ended(self, child: Child, outcome: str) -> None:
        """Make a camp where the run ended."""
        arrival, known = self.arrivals.pop(child, None), self.family.setup.known
        score, row = child.best, child.best_row
        if arrival is None and len(known) and known.scores.at(0) < score:
            score, row = known.scores.at(0), known.rows[0]
        if row is None:
            return
        self._is_new(row)
        camp = Camp(score, row, self._moves(self.family.domain.cells(row)))
        if not self.camps or score < self.camps[0].score:
            self.allowance = self.recipe.patience * len(camp.moves)
            if arrival and not self.family.domain.unordered[arrival[0]]:
                camp.moves.append((arrival[0], 2 * arrival[1]))  # to cross a long range quickly
        insort(self.camps, camp, key=attrgetter("score"))
        del self.camps[_CAMPS_KEPT:]

    def exhausted(self) -> Reason:
        """No setting nearby is better."""
        return Reason.CONVERGED

    def _moves(self, cells: Ints) -> list[tuple[int, int]]:
        domain, random = self.family.domain, self.family.stream.generator()
        moves: list[tuple[int, int]] = []
        for axis in np.flatnonzero(domain.levels).tolist():
            steps = np.array([-1, 1])
            if domain.unordered[axis]:
                steps = random.permutation(domain.levels.item(axis))[:_MAX_CHOICES] - cells[axis]
            reached = cells[axis] + steps
            inside = (steps != 0) & (reached >= 0) & (reached < domain.levels[axis])
            moves += [(axis, step) for step in steps[inside].tolist()]
        return [moves[index] for index in random.permutation(len(moves))]

    def _is_new(self, row: Rows) -> bool:
        """Whether a row's setting is untried. From now on it is not."""
        key, count = self.family.domain.cells(row).tobytes(), len(self.tried)
        self.tried[key] = None
        return len(self.tried) > count
