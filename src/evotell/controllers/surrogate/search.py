"""The recipe and the ask/tell loop of `Surrogate`."""

import math
from typing import ClassVar

import numpy as np

from evotell.controllers.surrogate.model import Model
from evotell.controllers.surrogate.quadratic import terms
from evotell.core.arrays import Ints, Mask
from evotell.core.blas import one_core
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domains
from evotell.core.ordering import FAILED, Population, Scores
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.core.wrapper import Wrapper
from evotell.spaces.cube import Cube

_TRUST = 0.9  # Kendall's τ between the model's ranks and the true ones
_MEMORY = 3  # results kept for each coefficient, or for each member if that is more
_FEW = 2  # evaluations
_LONGEST_PAUSE = 8  # generations


class Surrogate(Controller[Cube]):
    """Evaluates the most promising points of each generation, and lets a model rank the rest.

    It evaluates more until the model ranks the latest results correctly, so a function that no
    quadratic fits costs no more than without it. It suits strategies that use only the ranks within
    a generation, as `CMAES` does. Beyond 30 variables the model has no products.
    """

    domains: ClassVar[Domains] = (Cube,)

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run. Under declared noise it steps aside."""
        if setup.noisy or self.noisy:
            return self.inner.start(domain, setup, stream)
        inner = Child.start(self.inner, domain, setup, stream)
        return SurrogateSearch(inner, domain, recent=domain.nobody(), members=domain.nobody())


@state
class Screening:
    """A generation whose results are being collected."""

    proposal: Proposal[Ticket]
    scores: Scores
    waiting: Mask
    """The points that have not been proposed."""
    out: int = 0

    @property
    def asked(self) -> int:
        """How many points have been proposed."""
        return len(self.waiting) - int(np.count_nonzero(self.waiting))


type Share = tuple[Screening, Ints]
"""The note on a proposal: its generation, and its places there."""


@state
class SurrogateSearch(Wrapper[Share]):
    """An inner search, the latest results, and the model of them."""

    domain: Cube
    recent: Population
    """The latest first."""
    members: Population
    model: Model | None = None
    screening: Screening | None = None
    needed: int = 0
    """The evaluations that the last generation took."""
    misses: int = 0
    """Generations in a row in which the model saved nothing."""
    pause: int = 0
    """Generations until the next fit, since fits that save nothing only cost time."""

    @np.errstate(all="ignore")
    def ask(self, stream: Stream, /) -> Proposal[Share] | None:
        """The best of the generation's remaining points, by the model.

        Spare workers get all of the rest, and then the inner search's next points, unless the model
        is so good that one or two evaluations finish a generation.
        """
        screening = self.screening
        if screening is None or not screening.waiting.any():
            if (proposal := self.inner.ask(stream)) is None:
                return None
            size = len(proposal.rows)
            screening = Screening(proposal, Scores.repeat(FAILED, size), np.ones(size, bool))
            self.screening = screening
        rows, asked = screening.proposal.rows, screening.asked
        chosen = np.flatnonzero(screening.waiting)
        if screening.out and self.needed <= _FEW:
            return None
        if self.model and not screening.out:
            guesses = self.model(rows[chosen])
            count = math.ceil(asked / 2) if asked else 1 + len(rows) // 50
            chosen = chosen[guesses.argsort()[: count + np.count_nonzero(guesses == -np.inf)]]
        screening.waiting[chosen] = False
        screening.out += 1
        return Proposal(rows[chosen], (screening, chosen))

    @np.errstate(all="ignore")
    def tell(self, scored: Scored[Share], /) -> None:
        """Collect results, and finish the generation once the model can stand in for the rest."""
        screening, places = scored.note
        screening.scores[places] = scored.scores
        screening.out -= 1
        coefficients = terms(self.domain.width, math.inf)
        memory = _MEMORY * max(self.inner.size, coefficients)
        self.recent = Population.join(scored[scored.scores.usable].fittest(), self.recent)[:memory]
        if screening.out:
            return
        if len(screening.scores) == 1:  # there is nothing to rank
            screening.proposal.note.tell(scored.rows, scored.scores, scored.details)
            self.members = self.inner.search.population()
            return
        with one_core(memory * coefficients**2):
            self._judge(screening)

    def _judge(self, screening: Screening) -> None:
        screened = self.model is not None
        self.pause = max(0, self.pause - 1)
        self.model = None if self.pause else Model.fit(self.domain, self.recent)
        if not screening.waiting.any():
            if screened:
                self.misses += 1
                self.pause = min(self.misses // 2, _LONGEST_PAUSE)
            self._finish(screening, screening.scores)
        elif self.model and (scores := self._completed(screening, self.model)):
            self.misses = 0
            self._finish(screening, scores)

    def _completed(self, screening: Screening, model: Model) -> Scores | None:
        """The generation's scores by the model, if it ranks the latest results well enough."""
        scores, waiting = screening.scores, screening.waiting
        latest = self.recent[: int(max(15, min(1.2 * screening.asked, 0.75 * len(scores))))]
        values, guesses = latest.scores.values, model(latest.rows)
        if not self.domain.continuous:
            values, guesses = values[guesses > -np.inf], guesses[guesses > -np.inf]
        pairs = len(values) * (len(values) - 1) / 2
        concordant = np.count_nonzero((values[:, None] < values) & (guesses[:, None] < guesses))
        if pairs < 6 or 2 * concordant / pairs - 1 < _TRUST or not scores.usable[~waiting].all():
            return None
        guesses = model(screening.proposal.rows)
        modelled = np.isfinite(guesses)
        if not modelled[waiting].all() or not modelled[~waiting].any():
            return None
        # No guess may pass for better than what was measured.
        guesses += scores.values[modelled].min() - guesses[modelled].min()
        return Scores.of(np.where(modelled, guesses, scores.values))

    def _finish(self, screening: Screening, scores: Scores) -> None:
        rows, trusted = screening.proposal.rows, self.model if screening.waiting.any() else None
        self.members = Population(rows, screening.scores)[~screening.waiting]
        screening.waiting[:], self.needed = False, len(self.members)
        screening.proposal.note.tell(rows, scores)
        if trusted and (minimum := trusted.minimum()) is not None:
            self.inner.search.hint(minimum)
        if self.pause:
            self.model = None

    def population(self) -> Population:
        """The points of the last generation that were evaluated."""
        return self.members

    def report(self) -> Report:
        """The inner search's runs. It has no evidence to give, since it was told guesses."""
        return Report(self.inner.search.report().runs)
