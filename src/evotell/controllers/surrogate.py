"""Screening by a linear-quadratic model (N. Hansen, "A global surrogate assisted CMA-ES", 2019)."""

import math
from typing import ClassVar

import numpy as np

from evotell.controllers.quadratic import Quadratic, terms
from evotell.core.arrays import Floats, Ints, Mask
from evotell.core.blas import one_core
from evotell.core.child import Child, Ticket
from evotell.core.ordering import FAILED, Population, Scores
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, Proposal, Scored, Search, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

S = dict(tau=0.9, mem=3.0, first=0.02, keep=1, hint=1, grow=0.5, big=3.0, w=1, back=8)


class Surrogate(Controller[Cube]):
    domains = (Cube,)

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return SurrogateSearch(Child.start(self.inner, domain, setup, stream), domain, domain.nobody(), domain.nobody())


@state
class Screening:
    proposal: Proposal[Ticket]
    scores: Scores
    waiting: Mask


@state
class SurrogateSearch(Search[Ints]):
    child: Child
    domain: Cube
    recent: Population
    members: Population
    model: Quadratic | None = None
    screening: Screening | None = None
    pause: int = 0
    misses: int = 0

    def ask(self, stream: Stream, /) -> Proposal[Ints] | None:
        if self.screening is None:
            proposal = self.child.ask(stream)
            if proposal is None:
                return None
            size = len(proposal.rows)
            self.screening = Screening(proposal, Scores.repeat(FAILED, size), np.ones(size, bool))
        screening = self.screening
        rows, waiting = screening.proposal.rows, np.flatnonzero(screening.waiting)
        if self.model and not self.pause:
            done = len(rows) - len(waiting)
            count = math.ceil(done * S["grow"]) if done else 1 + int(S["first"] * len(rows))
            waiting = waiting[self.model(rows[waiting]).argsort()[:count]]
        return Proposal(rows[waiting], waiting)

    def tell(self, scored: Scored[Ints], /) -> None:
        screening = self.screening
        rows, scores, waiting = screening.proposal.rows, screening.scores, screening.waiting
        scores[scored.note] = scored.scores
        waiting[scored.note] = False
        memory = max(int(S["big"] * len(rows)), int(S["mem"] * terms(self.domain.width, math.inf)))
        usable = scored.scores.usable
        self.recent = Population.join(scored[usable].fittest(), self.recent)[:memory]
        if self.pause:
            self.pause -= 1
        if not self.pause:
            self._fit()
        else:
            self.model = None
        done = len(rows) - np.count_nonzero(waiting)
        if done < len(rows):
            if not (self.model and scores[~waiting].usable.all() and self._trusted(done, len(rows))):
                return
            self.members = Population(rows, scores)[~waiting]
            values = self.model(rows)
            scores = Scores.of(values - values.min() + scores.values.min())
            self.misses = 0
        else:
            self.members = Population(rows, scores)
            if self.model and len(scored) < len(rows) and S["back"]:
                self.misses += 1
                self.pause = min(self.misses // 2, S["back"])
        screening.proposal.note.tell(rows, scores)
        self.screening = None
        if S["hint"] and self.model and (minimum := self.model.minimum()) is not None:
            self.child.search.hint(self.domain.snap(minimum))

    def _fit(self) -> None:
        count = len(self.recent)
        needed = math.ceil(1.1 * terms(self.domain.width, count))
        data = self.recent.fittest(max(needed, int(S["keep"] * count)))
        self.model = Quadratic.fit(data.rows, data.scores.values, S["w"] - np.arange(len(data)) * ((S["w"] - 1) / max(1, len(data))))

    def _trusted(self, done: int, size: int) -> bool:
        latest = self.recent[: int(max(15, min(1.2 * done, 0.75 * size)))]
        told, guessed = latest.scores.values, self.model(latest.rows)
        pairs = len(told) * (len(told) - 1)
        concord = np.count_nonzero((told[:, None] < told) & (guessed[:, None] < guessed))
        return 4 * concord / pairs - 1 >= S["tau"]

    def population(self) -> Population:
        return self.members

    def stop(self) -> Reason | None:
        return self.child.verdict()

    def shape(self) -> Floats | None:
        return self.child.search.shape()
