"""Bayesian optimization in a trust region, after TuRBO (D. Eriksson and others, 2019)."""

from typing import ClassVar

import attrs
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
from evotell.strategies.bayes import branches
from evotell.strategies.bayes.merit import Belief
from evotell.strategies.bayes.process import Kernel
from evotell.strategies.bayes.region import Region
from evotell.strategies.shared.arithmetic import latin_hypercube
from evotell.strategies.shared.roaming import Roaming

_MAX_VARIABLES = 100
_FIRST, _NARROWEST, _WIDEST = 0.3, 0.01, 0.5  # radii, as shares of the ranges
_GROWTH, _SHRINKAGE = 1.3, 0.77
_REMEMBERED = 400  # results
_MODELLED = 30  # results, and two more for each variable
_MOST_OUT = 100  # candidates that it allows for

type Centre = tuple[bytes, Score]
"""Of a region: its branch, and the score there."""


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
        """From 3 to 10, and up to twice that if there are conditions."""
        return min(3 + domain.width // 2, 10) + min(len(domain.conditions), 10)

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, with a Latin hypercube."""
        if domain.extent:
            return Roaming.begin(self, domain, domain.extent, setup, stream)
        known, untried = setup.known, setup.known.scores.failed
        design = domain.snap(latin_hypercube(max(0, setup.size - len(known)), domain.width, stream))
        kernel = Kernel.usual(domain)
        search = BayesSearch(
            domain,
            design=np.vstack([known.rows[untried], design]),
            out=design[:0],
            seen=domain.nobody(),
            belief=Belief(kernel, kernel),
            first_radius=_FIRST * min(1, setup.scale),
        )
        search.learn(known[~untried])
        return search


@state
class BayesSearch(Search[Centre | None]):
    """The latest results and the trust regions.

    If the model chose a proposal, its note says where the region was.
    """

    overlap: ClassVar[bool] = True

    domain: Cube
    design: Rows
    """What is left of it."""
    out: Rows
    seen: Population
    """The best, and then the others from the newest to the oldest, each point once."""
    belief: Belief
    first_radius: float
    radii: dict[bytes, float] = attrs.field(factory=dict[bytes, float])
    """Of each branch's region. A space with no conditions is one branch."""
    told: int = 0
    idle: int = 0
    """Its own results since the last improvement."""

    def ask(self, stream: Stream, /) -> Proposal[Centre | None]:
        """One point: of the design, at random while all results tie, or else the model's."""
        guided = not len(self.design) and self.seen.scores.ties(self._best()).sum() < len(self.seen)
        base = None
        if guided:
            rows, base = self._choose(stream)
        elif len(self.design):
            rows, self.design = self.design[:1], self.design[1:]
        else:
            rows = self.domain.sample(1, stream)
        rows = self.domain.canonical(rows) if self.domain.conditions else rows
        self.out = np.vstack([rows, self.out])
        return Proposal(rows, base)

    def tell(self, scored: Scored[Centre | None], /) -> None:
        """Widen the region after an improvement, and else narrow it or start it anew."""
        score, best = scored.scores.at(0), self._best()
        self.idle = 0 if score < best else self.idle + 1
        if scored.note:
            branch, base = scored.note
            radius = self.radii.get(branch, self.first_radius)
            if score < (base if self.domain.conditions else best):
                radius = min(_GROWTH * radius, _WIDEST)
            else:
                # Points that were out together tested the same radius, so each says less of it.
                radius *= _SHRINKAGE ** (1 + scored.staleness) ** -0.5
            self.radii[branch] = _WIDEST if radius < _NARROWEST else radius
        self.out = np.delete(self.out, (self.out == scored.rows).all(axis=1).argmax(), axis=0)
        self.learn(scored)

    def learn(self, scored: Population, /) -> None:
        """Add results to the data."""
        if not len(scored):
            return
        self.told += len(scored)
        seen = Population.join(scored.fittest(_REMEMBERED), self.seen)
        if self.domain.conditions:
            seen.rows = self.domain.canonical(seen.rows)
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

    def _choose(self, stream: Stream) -> tuple[Rows, Centre]:
        domain, seen, out = self.domain, self.seen, self.out[:_MOST_OUT]
        count, index = _MODELLED + 2 * domain.width, 0
        if domain.conditions:
            seen = seen.fittest()
            index = branches.most_deserving(domain, seen.rows)
        centre, branch = seen.rows[index], branches.branch(domain, seen.rows[index])
        with one_core(_REMEMBERED * count**2):
            gaps = self.belief.heights.gaps(seen.rows, centre[None]).ravel()
            merit = self.belief.merit(seen[gaps.argsort(kind="stable")[:count]], out, self.told)
            radius, lengths = self.radii.get(branch, self.first_radius), self.belief.heights.lengths
            # Only the leading branch looks into others, or each would only lead back to that one.
            held = branches.gates(domain) & (index > 0)
            region = Region.around(domain, centre, radius, lengths, held)
            row = region.best(merit, np.vstack([seen.rows, out]), stream)
        return row[None], (branch, seen.scores.at(index))
