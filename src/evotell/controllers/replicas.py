"""The replicas of `Coupled`: when two are one, and when all agree."""

import math

import attrs

from evotell.core import codec
from evotell.core.arrays import Rows
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import FAILED, Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Strategy
from evotell.core.stream import Stream

_HOPELESS = 32
"""How many times as long as it took to find its best a replica may go on without a better one."""
_STILL = 1e-3
"""The share of the tolerance that a best point may move by, and count as the same."""


@state
class Stay:
    """Where a replica's best point is, and after how many evaluations it came there."""

    row: Rows | None = None
    since: int = 0
    checked: int = 0


@state
class Replicas[D: Domain]:
    """Runs of one strategy, all at the same step. Of those that have become equal, one is live."""

    family: Family[D]
    tolerance: float
    exact: bool = False
    """Whether they are Markov chains on a finite set of populations, which can become equal."""
    steps: int = 0
    distinct: list[tuple[int, int]] = attrs.field(factory=list[tuple[int, int]])
    """(steps, live replicas) at each change."""
    stays: dict[Child, Stay] = attrs.field(factory=dict[Child, Stay])

    @property
    def live(self) -> list[Child]:
        """Those that still differ."""
        return self.family.live

    def reborn(self, inner: Strategy[D], starts: list[Population], births: Stream) -> Replicas[D]:
        """New replicas, one from each set of known points. They are the same every time."""
        domain, setup = self.family.domain, self.family.setup
        family = Family(domain, setup, births, evaluations=self.family.evaluations)
        for index, known in enumerate(starts):
            shape = None if index else setup.shape
            replica = family.launch(inner, attrs.evolve(setup, known=known, shape=shape))
            if len(known) and known.scores.at(0) != FAILED:
                replica.best, replica.best_row = known.scores.at(0), known.rows[0]
        exact = family.live[0].search.memoryless and domain.cardinality < math.inf
        stays = {replica: Stay() for replica in family.live}
        return Replicas(family, self.tolerance, exact, distinct=[(0, len(starts))], stays=stays)

    def review(self) -> None:
        """Take note of a step."""
        self.steps += 1
        if not self.exact:
            self._follow()
        if len(self.family.live) > 1:
            self._merge()

    def agree(self) -> bool:
        """Whether they have coalesced."""
        live, domain = self.family.live, self.family.domain
        if self.exact:
            return len(live) == 1
        if not self._settled(2, domain.moves):
            return False
        best = self._leader().best_row
        return best is not None and all(
            run.best_row is not None and domain.close(run.best_row, best, self.tolerance)
            for run in live
        )

    def stuck(self) -> bool:
        """Whether all have stopped or, with no budget to end the run, long ceased to improve."""
        family = self.family
        if self.exact or family.setup.budget is not None:
            return all(replica.reason for replica in family.live)
        return self._settled(_HOPELESS, _HOPELESS * (family.setup.size + family.domain.moves))

    def end(self, reason: Reason) -> None:
        """Close the record of every run."""
        if reason is Reason.COALESCED:
            self._note(1)
        for replica in list(self.live):
            self.family.retire(replica, replica.reason or reason)
        self.stays.clear()

    def population(self) -> Population:
        """The members of the one with the best point."""
        return self._leader().search.population() if self.live else self.family.domain.nobody()

    def _follow(self) -> None:
        # Restarts keep finding the same optimum a rounding error better, which is no news.
        still = _STILL * self.tolerance
        for replica, stay in self.stays.items():
            row = replica.best_row
            if row is not None and stay.checked < replica.improved_at:
                stay.checked = replica.improved_at
                if stay.row is None or not self.family.domain.close(row, stay.row, still):
                    stay.row, stay.since = row, replica.improved_at

    def _merge(self) -> None:
        """Keep one of any whose whole states are equal: they would stay equal."""
        live = self.family.live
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
                del self.stays[replica]
        self._note(len(live))

    def _settled(self, factor: int, allowance: int) -> bool:
        return all(
            replica.reason or replica.evaluations >= factor * stay.since + allowance
            for replica, stay in self.stays.items()
        )

    def _leader(self) -> Child:
        return min(self.live, key=lambda replica: replica.best)

    def _same(self, one: Child, other: Child) -> bool:
        given = [self.family.domain]
        return codec.encode(one.search, given) == codec.encode(other.search, given)

    def _note(self, count: int) -> None:
        if count < self.distinct[-1][1]:
            self.distinct.append((self.steps, count))
