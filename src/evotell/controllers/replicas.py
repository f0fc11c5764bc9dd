"""The replicas of `Coupled`: when two are one, and when all agree."""

import math
from typing import Generic, TypeVar

import attrs

from evotell.core import codec
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Setup, Strategy
from evotell.core.stream import Stream

D = TypeVar("D", bound=Domain)

_HOPELESS = 32
"""How many times as long as it took to find its best a replica may go on without a better one."""


@state
class Replicas(Generic[D]):
    """Runs of one strategy, all at the same step. Of those that have become equal, one is live."""

    family: Family[D]
    exact: bool = False
    """Whether they are Markov chains on a finite set of populations, which can become equal."""
    steps: int = 0
    distinct: list[tuple[int, int]] = attrs.field(factory=list[tuple[int, int]])
    """(steps, live replicas) at each change."""

    @staticmethod
    def none(domain: D, setup: Setup, stream: Stream) -> "Replicas[D]":
        """The state before the first are born."""
        return Replicas(Family(domain, setup, stream))

    @property
    def live(self) -> list[Child]:
        """Those that still differ."""
        return self.family.live

    def reborn(self, inner: Strategy[D], starts: list[Population], births: Stream) -> "Replicas[D]":
        """New replicas, one from each set of known points. They are the same every time."""
        domain, setup = self.family.domain, self.family.setup
        family = Family(domain, setup, births, evaluations=self.family.evaluations)
        for index, known in enumerate(starts):
            shape = None if index else setup.shape
            family.launch(inner, attrs.evolve(setup, known=known, shape=shape))
        exact = family.live[0].search.memoryless and domain.cardinality < math.inf
        return Replicas(family, exact, distinct=[(0, len(starts))])

    def merge(self) -> None:
        """After a step, keep one of any whose whole states are equal: they would stay equal."""
        self.steps += 1
        live = self.family.live
        if len(live) == 1:
            return
        memoryless = live[0].search.memoryless
        # Comparing more than populations is slow, and only saves time: do it at powers of two.
        if not memoryless and self.steps.bit_count() > 1:
            return
        keys = [replica.search.population().rows.tobytes() for replica in live]
        if len(set(keys)) == len(keys):
            return
        kept: dict[bytes, Child] = {}
        for key, replica in sorted(zip(keys, live, strict=True), key=lambda pair: pair[1].best):
            twin = kept.setdefault(key, replica)
            if twin is not replica and (memoryless or self._same(replica, twin)):
                self.family.retire(replica, "merged")
        self._note(len(live))

    def agree(self, tolerance: float) -> bool:
        """Whether they have coalesced."""
        live, domain = self.family.live, self.family.domain
        if self.exact:
            return len(live) == 1
        if not all(
            run.reason or run.evaluations >= 2 * run.improved_at + domain.moves for run in live
        ):
            return False
        best = self._leader().best_row
        return best is not None and all(
            run.best_row is not None and domain.close(run.best_row, best, tolerance) for run in live
        )

    def stuck(self) -> bool:
        """Whether all have stopped or, with no budget to end the run, long ceased to improve."""
        family = self.family
        patient = self.exact or family.setup.budget is not None
        for run in family.live:
            if not run.reason and (
                patient
                or run.evaluations < _HOPELESS * (run.improved_at + run.size + family.domain.moves)
            ):
                return False
        return True

    def end(self, reason: Reason) -> None:
        """Close the record of every run."""
        if reason is Reason.COALESCED:
            self._note(1)
        for replica in list(self.live):
            self.family.retire(replica, replica.reason or reason)

    def population(self) -> Population:
        """The members of the one with the best point."""
        return self._leader().search.population() if self.live else self.family.domain.nobody()

    def _leader(self) -> Child:
        return min(self.live, key=lambda replica: replica.best)

    def _same(self, one: Child, other: Child) -> bool:
        given = [self.family.domain]
        return codec.encode(one.search, given) == codec.encode(other.search, given)

    def _note(self, count: int) -> None:
        if count < self.distinct[-1][1]:
            self.distinct.append((self.steps, count))
