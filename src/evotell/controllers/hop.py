"""A race between settings of the integers and choices, with the reals tuned anew for each."""

import math
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import ClassVar

import attrs
import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Rows
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domains
from evotell.core.family import Family
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, Proposal, Setup
from evotell.core.stream import Stream
from evotell.core.succession import Succession
from evotell.spaces.cube import Cube

_SCALE = 0.3  # of a run's first steps, since it starts near an optimum
_CAMPS_KEPT = 100
_MAX_CHOICES = 16  # values of one choice that are tried from one setting

# In laps, each about one step of a descent. A run's cost is its laps times its rank.
_GRACE = 3  # before which a run's rank says little
_HOP = 20  # a new run costs this times the rank of the camp that it leaves
_DROPPED = 100  # the cost at which a run ends, unless it leads

type Move = tuple[int, int]
"""(axis, cells)"""


class Hop(Controller[Cube]):
    """Changes one integer or choice of a good point, and runs the inner strategy from there.

    A better setting often shows only once the reals have followed it. So the runs race: each has a
    few steps, and then a share that falls with its rank. It suits `TrustRegion` and `QuasiNewton`.
    """

    domains: ClassVar[Domains] = (Cube,)

    patience: float = Field(default=2, gt=0, le=1000)
    """It ends after so many fruitless runs for each neighbour that a setting has."""

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, from the best known point or else from a random one."""
        return HopSearch(Family(domain, setup, stream), self)


@state
class Camp:
    """A run's best point, and the moves from there that have yet to be tried, the last first."""

    score: Score
    row: Rows
    moves: list[Move]
    run: Child | None
    """None once it has ended."""
    shape: Floats | None
    """What its run was told of the basin or, once that has ended, had learnt."""
    arrival: Move | None

    def learnt(self) -> Floats | None:
        """The latest that is known of its basin."""
        shape = self.run.search.shape() if self.run else None
        return self.shape if shape is None else shape


@state
class HopSearch(Succession[Cube]):
    """The best settings so far, and those that have been tried."""

    recipe: Hop
    camps: list[Camp] = attrs.field(factory=list[Camp])
    """The best first."""
    tried: dict[bytes, None] = attrs.field(factory=dict[bytes, None])
    allowance: float = 1
    """Runs that may still be started, unless one finds a better setting."""

    def ask(self, stream: Stream, /) -> Proposal[Ticket] | None:
        """The proposal of the run that has cost the least, of those that have one."""
        while not self.reason:
            for run in self._queue():
                if proposal := run.ask(stream):
                    return proposal
                if run.reason:
                    self._end(run, run.reason)
                    break
            else:
                self.reason: Reason | None = None if self.family.live else self.exhausted()
                break
        return None

    def launch(self) -> Child | None:
        """Start a run in an untried neighbour of the best setting that has one."""
        family = self.family
        if not family.born:
            setup = family.fresh(family.setup.size)
            run = self._pitch(setup, arrival=None)
            self._lead(self.camps[0])
            return run
        for _, camp in self._bases():
            self._is_new(camp.row)
            while camp.moves:
                if self._is_new(row := self._moved(camp.row, move := camp.moves.pop())):
                    self.allowance -= 1
                    setup = family.fresh(family.setup.size, _SCALE)
                    known = Population.single(row, FAILED)
                    return self._pitch(attrs.evolve(setup, known=known, shape=camp.learnt()), move)
        return None

    def judge(self, child: Child, told: int) -> str | None:
        """Move the run's camp up the ranks, and drop a run that has had its share."""
        camp, leader = self._camp(child), self.camps[0]
        if child.best_row is not None and child.best < camp.score:
            camp.score, camp.row = child.best, child.best_row
            self.camps.sort(key=attrgetter("score"))
        if camp is self.camps[0] is not leader:
            self._lead(camp)
        rank = self.camps.index(camp) + 1
        dropped = rank > 1 and self._cost(child, rank) > _DROPPED
        return child.verdict() or ("dropped" if dropped else None)

    def ended(self, child: Child, outcome: str) -> None:
        """Keep only what later runs need of it."""
        camp = self._camp(child)
        camp.shape, camp.run = camp.learnt(), None
        self.camps[_CAMPS_KEPT:] = [camp for camp in self.camps[_CAMPS_KEPT:] if camp.run]

    def exhausted(self) -> Reason:
        """No setting nearby is better."""
        return Reason.CONVERGED

    def shape(self) -> Floats | None:
        """What is known of the best setting's basin."""
        return self.camps[0].learnt() if self.camps else None

    def _queue(self) -> Iterator[Child]:
        """The live runs by their cost, and at its own place among them a new one."""
        ranked = enumerate(self.camps, 1)
        costs = [(self._cost(camp.run, rank), camp.run) for rank, camp in ranked if camp.run]
        costs.sort(key=itemgetter(0))
        price = next((_HOP * rank for rank, _ in self._bases()), math.inf)
        yield from (run for cost, run in costs if cost <= price)
        if new := self.launch():
            yield new
        yield from (run for cost, run in costs if cost > price)

    def _cost(self, run: Child, rank: int) -> float:
        laps = run.evaluations / self._lap(run)
        return 0 if laps < _GRACE else laps * rank

    def _lap(self, run: Child) -> int:
        domain, row = self.family.domain, run.best_row
        reals = domain.reals(row) if domain.conditions and row is not None else domain.levels == 0
        return 1 + run.size + int(np.count_nonzero(reals))

    def _bases(self) -> Iterator[tuple[int, Camp]]:
        """The camps that a new run may leave from, with their ranks."""
        for rank, camp in enumerate(self.camps if self.allowance > 0 else (), 1):
            proven = rank == 1 or camp.run is None or self._cost(camp.run, rank) > 0
            if proven and camp.moves and camp.score < FAILED:
                yield rank, camp

    def _camp(self, run: Child) -> Camp:
        return next(camp for camp in self.camps if camp.run is run)

    def _pitch(self, setup: Setup, arrival: Move | None) -> Child:
        family = self.family
        run = family.launch(self.recipe.inner, setup)
        row, score = setup.origin(family.domain, family.stream)
        moves = neighbours(family.domain, family.stream)
        self.camps.append(Camp(score or FAILED, row, moves, run, setup.shape, arrival))
        return run

    def _lead(self, camp: Camp) -> None:
        self.allowance = max(self.allowance, self.recipe.patience * len(camp.moves))
        if camp.arrival and not self.family.domain.unordered[camp.arrival[0]]:
            axis, cells = camp.arrival
            camp.moves.append((axis, 2 * cells))  # to cross a long range quickly

    def _moved(self, row: Rows, move: Move) -> Rows:
        domain, (axis, cells), row = self.family.domain, move, row.copy()
        row[axis] += cells / domain.levels[axis]
        if domain.unordered[axis]:
            row[axis] %= 1
        return domain.snap(row)

    def _is_new(self, row: Rows) -> bool:
        """Whether a row's setting is untried. From now on it is not."""
        domain, count = self.family.domain, len(self.tried)
        key = domain.cells(domain.canonical(row)).tobytes()
        self.tried[key] = None
        return len(self.tried) > count


def neighbours(domain: Cube, stream: Stream) -> list[Move]:
    """A step each way on each integer, and on each choice to the other values, in random order."""
    random = stream.generator()
    moves: list[Move] = []
    for axis in np.flatnonzero(domain.levels).tolist():
        steps = [-1, 1]
        if domain.unordered[axis]:
            steps = (1 + random.permutation(domain.levels.item(axis) - 1))[:_MAX_CHOICES].tolist()
        moves += [(axis, step) for step in steps]
    return [moves[index] for index in random.permutation(len(moves))]
