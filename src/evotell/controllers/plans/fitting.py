"""The default strategy of a least-squares fit."""

from typing import cast

import attrs

from evotell.controllers.auto import Auto
from evotell.controllers.hop import Hop
from evotell.controllers.kick import Kick
from evotell.controllers.race.recipes import Agreement
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import FAILED, Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.core.succession import Succession
from evotell.spaces.cube import Cube
from evotell.strategies.cma.search import CMAES
from evotell.strategies.local.quasi_newton import MAX_MODELLED, QuasiNewton

_HASTY = 16  # descents
_RESERVE = 30  # evaluations for each variable, which the patient descent may need


class Fitting(Strategy[Domain]):
    """Descents by models of the residuals, from many starts, with CMA-ES for what those miss.

    `Auto` changes to it once it is told residuals. Without reals to model, it is `Auto`.
    """

    self_stop: bool = True
    """Whether it ends as `agreed`, once independent runs have found the same best."""

    def default_size(self, domain: Domain, /) -> int:
        """That of its plan."""
        return self._plan(domain).first_size(domain)

    def start(self, domain: Domain, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return self._plan(domain).start(domain, setup, stream)

    def _plan(self, domain: Domain) -> Strategy[Domain]:
        if not isinstance(domain, Cube) or domain.arrangements:
            return Auto(self_stop=self.self_stop)
        if not 0 < (domain.levels == 0).sum() <= MAX_MODELLED:
            return Auto(self_stop=self.self_stop)
        descent = _descent(domain)
        plan = Agreement(
            inner=descent,
            runs=4 if self.self_stop else None,
            growth=1,
            first=Descents(),
            scouts=(descent, CMAES()),
            challenger=Kick(inner=QuasiNewton()),
        )
        return cast("Strategy[Domain]", plan)


class Descents(Strategy[Cube]):
    """Hasty descents, the first from near the middle, and a patient one from their best."""

    def default_size(self, domain: Cube, /) -> int:
        """It has one point."""
        return 1

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        if not len(setup.known):
            # The middle is the nearest to an optimum that may be anywhere. But at the very middle,
            # terms with the same ranges would be interchangeable.
            row = 0.5 + 0.3 * (stream.child(0).uniform(domain.width) - 0.5)
            setup = attrs.evolve(setup, known=Population.single(domain.snap(row), FAILED))
        return DescentsSearch(Family(domain, setup, stream.child(1)))


@state
class DescentsSearch(Succession[Cube]):
    """The descents so far."""

    verdict: Reason = Reason.STAGNATED
    """How the one with the best point ended."""
    finished: bool = False
    """Whether the patient one has begun."""

    def launch(self) -> Child | None:
        """Start the next descent. The patient one waits for all the others."""
        family, champion, setup = self.family, self.family.champion, self.family.fresh(1)
        late = setup.budget is not None and setup.budget < _RESERVE * (2 + family.domain.width)
        if family.born < _HASTY and not (late and champion):
            rival = champion.scores.at(0) if champion else setup.rival
            descent = _descent(family.domain, hasty=True)
            return family.launch(descent, attrs.evolve(setup, rival=rival))
        if family.live or not champion or self.finished or self.verdict is Reason.CONVERGED:
            return None
        self.finished = True
        return family.launch(QuasiNewton(step_size=0.01), attrs.evolve(setup, known=champion))

    def ended(self, child: Child, outcome: str) -> None:
        """Keep the outcome, if the descent ended at the best point."""
        if (champion := self.family.champion) and child.best == champion.scores.at(0):
            self.verdict = Reason(outcome)

    def exhausted(self) -> Reason:
        """Why the descent that found the best point ended."""
        return self.verdict


def _descent(domain: Cube, *, hasty: bool = False) -> Strategy[Cube]:
    local = QuasiNewton(step_size=0.2, hasty=hasty)
    return local if domain.continuous else Hop(inner=local)
