"""Bayesian optimization in a trust region, after TuRBO (D. Eriksson and others, 2019)."""

from typing import ClassVar

import numpy as np

from evotell.core.arrays import Rows
from evotell.core.blas import one_core
from evotell.core.domain import Domain, Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.bayes.merit import Belief
from evotell.strategies.bayes.process import Kernel
from evotell.strategies.bayes.region import Region

_MAX_VARIABLES = 100
_FIRST, _NARROWEST, _WIDEST = 0.3, 0.01, 0.5  # radii, as shares of the ranges
_GROWTH, _SHRINKAGE = 1.3, 0.77
_REMEMBERED = 400  # results
_MODELLED = 30  # results, and two more for each variable
_MOST_OUT = 100  # candidates that it allows for


class Bayes(Strategy[Cube]):
    """Models the results near the best point, and tries where it expects the most improvement.

    It is for runs of up to a few hundred evaluations, and thinks for milliseconds about each.
    Its size is that of its first design, towards which known points count.
    """

    domains: ClassVar[Domains] = (Cube,)

    def check(self, domain: Domain, /) -> None:
        """Refuse too many variables."""
        super().check(domain)
        if domain.width > _MAX_VARIABLES:
            raise ValueError(
                f"Bayes is limited to {_MAX_VARIABLES} variables, got {domain.width:,}"
            )

    def default_size(self, domain: Cube, /) -> int:
        """From 3 to 10."""
        return min(3 + domain.width // 2, 10)

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, with a Latin hypercube."""
        known, untried = setup.known, setup.known.scores.failed
        strata, within = stream.uniform((2, max(0, setup.size - len(known)), domain.width))
        design = domain.snap((strata.argsort(axis=0) + within) / max(1, len(strata)))
        kernel = Kernel.usual(domain)
        search = BayesSearch(
            domain,
            design=np.vstack([known.rows[untried], design]),
            out=design[:0],
            seen=domain.nobody(),
            belief=Belief(kernel, kernel),
            radius=_FIRST * min(1, setup.scale),
        )
        search.learn(known[~untried])
        return search


@state
class BayesSearch(Search[bool]):
    """The latest results and the trust region. A proposal's note says if the model chose it."""

    overlap: ClassVar[bool] = True

    domain: Cube
    design: Rows
    """What is left of it."""
    out: Rows
    seen: Population
    """The best, and then the others from the newest to the oldest, each point once."""
    belief: Belief
    radius: float
    told: int = 0
    idle: int = 0
    """Its own results since the last improvement."""

    def ask(self, stream: Stream, /) -> Proposal[bool]:
        """One point: of the design, at random while all results tie, or else the model's."""
        guided = not len(self.design) and self.seen.scores.ties(self._best()).sum() < len(self.seen)
        if guided:
            rows = self._choose(stream)[None]
        elif len(self.design):
            rows, self.design = self.design[:1], self.design[1:]
        else:
            rows = self.domain.sample(1, stream)
        self.out = np.vstack([rows, self.out])
        return Proposal(rows, bool(guided))

    def tell(self, scored: Scored[bool], /) -> None:
        """Widen the region after an improvement, and else narrow it or start it anew."""
        improved = scored.scores.at(0) < self._best()
        self.idle = 0 if improved else self.idle + 1
        if scored.note and improved:
            self.radius = min(_GROWTH * self.radius, _WIDEST)
        elif scored.note:
            # Points that were out together tested the same radius, so each says less of it.
            self.radius *= _SHRINKAGE ** (1 + scored.staleness) ** -0.5
            self.radius = _WIDEST if self.radius < _NARROWEST else self.radius
        self.out = np.delete(self.out, (self.out == scored.rows).all(axis=1).argmax(), axis=0)
        self.learn(scored)

    def learn(self, scored: Population, /) -> None:
        """Add results to the data."""
        if not len(scored):
            return
        self.told += len(scored)
        seen = Population.join(scored.fittest(_REMEMBERED), self.seen)
        # A repeat would pass for evidence that the function is easy to predict.
        places: dict[bytes, int] = {}
        for index in (seen.scores.best(), *range(len(seen))):
            places.setdefault(seen.rows[index].tobytes(), index)
        self.seen = seen[np.array(list(places.values())[:_REMEMBERED])]

    def population(self) -> Population:
        """The best point."""
        return self.seen[: self._best() != FAILED]

    def stop(self) -> Reason | None:
        """Whether it has gone long without an improvement."""
        patience = min(100 + 10 * self.domain.width, 2 * self.domain.cardinality)
        return Reason.STAGNATED if self.idle >= patience else None

    def _best(self) -> Score:
        return self.seen.scores.at(0) if len(self.seen) else FAILED

    def _choose(self, stream: Stream) -> Rows:
        rows, out = self.seen.rows, self.out[:_MOST_OUT]
        count = _MODELLED + 2 * self.domain.width
        with one_core(_REMEMBERED * count**2):
            gaps = self.belief.heights.gaps(rows, rows[:1]).ravel()
            merit = self.belief.merit(
                self.seen[gaps.argsort(kind="stable")[:count]], out, self.told
            )
            region = Region.around(self.domain, rows[0], self.radius, self.belief.heights.lengths)
            return region.best(merit, np.vstack([rows, out]), stream)
