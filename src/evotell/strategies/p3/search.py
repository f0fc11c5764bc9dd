"""The parameter-less population pyramid (B. Goldman and W. Punch, 2014).

A random solution is hill-climbed and joins the base of a pyramid of populations. It is then mixed
with each level in turn, along clusters of variables learnt from that level, and whenever this
improves it, it joins the level above. Then the next solution starts.
"""

from bisect import insort
from operator import attrgetter
from typing import ClassVar, Self

import attrs
import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.domain import Domain, Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.recall import Recall, digest
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.strategies.p3.climber import Climber, Mixing, Swapping, Sweep, Trial
from evotell.strategies.p3.pyramid import Pyramid

type Strings = BitStrings | Cube

MAX_SYMBOLS = 64
"""The most values that a variable may have."""

_VARIABLES_PER_TRIAL = 8  # trials that are out together are then unlikely to interact


class P3(Strategy[Strings]):
    """Learns which variables belong together, and recombines local optima along those lines.

    It needs no population size. Its `size` is its patience: it has stagnated when so many
    solutions in a row have not improved on the best, and as many as it took to find that.
    """

    domains: ClassVar[Domains] = (BitStrings, Cube)

    self_stop: bool = False
    """Whether it ends on stagnating even when there is a budget left to spend."""
    thorough: bool = False
    """Whether every hill climb goes on to a local optimum, and not only the promising ones."""
    remember: bool = True
    """Whether recent points are looked up instead of evaluated again."""

    @classmethod
    def paper(cls) -> Self:
        """The algorithm as its authors ran it."""
        return cls(thorough=True, remember=False)

    def check(self, domain: Domain, /) -> None:
        """Refuse variables that are real, or have many values."""
        super().check(domain)
        if isinstance(domain, Cube):
            if domain.arrangements:
                raise ValueError("P3 cannot search orders or subsets: Annealing and GA can")
            for levels in domain.levels.tolist():
                if not 0 < levels <= MAX_SYMBOLS:
                    found = f"has {levels:,}" if levels else "is real"
                    raise ValueError(
                        f"P3 needs variables with at most {MAX_SYMBOLS} values, but one {found}"
                    )

    def default_size(self, domain: Strings, /) -> int:
        """The patience, in solutions."""
        return 100

    def start(self, domain: Strings, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run. The best known points are the first to climb."""
        symbols = domain.levels if isinstance(domain, Cube) else np.full(domain.width, 2)
        patience = setup.size if self.self_stop or setup.budget is None else None
        search = P3Search(
            domain, symbols, self.thorough, patience, Recall() if self.remember else None
        )
        for index, genes in enumerate(_genes(domain, setup.known.rows)):
            search.note(genes, score := setup.known.scores.at(index))
            if index < setup.size:
                search.enter(genes, score)
        return search


@state
class P3Search(Search[Trial]):
    """The pyramid, and the solutions on their way up: one, unless there are workers to spare."""

    overlap: ClassVar[bool] = True

    domain: Strings
    symbols: Ints
    """How many values each variable has."""
    thorough: bool
    patience: int | None
    recall: Recall | None
    pyramid: Pyramid = attrs.field(factory=Pyramid)
    climbers: list[Climber] = attrs.field(factory=list[Climber])
    """Those that may have a trial to offer, the oldest first."""
    best: Score = FAILED
    best_genes: Rows | None = None
    started: int = 0
    finished: int = 0
    improved_at: int = 0

    def ask(self, stream: Stream, /) -> Proposal[Trial] | None:
        """The next trial whose result is not known."""
        while not self.stop():
            trial = self._trial(stream)
            if trial is None:
                continue
            if self.recall and (score := self.recall.get(digest(trial.genes))):
                trial.climber.judge(trial, score)
                continue
            trial.climber.out += 1
            return Proposal(_rows(self.domain, trial.genes[None]), trial)
        return None

    def _trial(self, stream: Stream) -> Trial | None:
        """A trial of the first climber in line, or None if that has moved on, or has to wait."""
        if not self.climbers:
            genes = _genes(self.domain, self.domain.sample(1, stream))[0]
            return Trial(self.enter(genes, None), genes, genes, None)
        climber = self.climbers[0]
        room = climber.out * _VARIABLES_PER_TRIAL < len(self.symbols)
        if room and (varied := climber.vary()) is not None:
            return Trial(climber, varied, climber.genes, climber.score)
        if climber.out or not self._advance(climber, stream):
            del self.climbers[0]
        return None

    def _advance(self, climber: Climber, stream: Stream) -> bool:
        """Begin a climber's next stage, and say whether there is one."""
        stage, improved, climber.improved = climber.stage, climber.improved, False
        if stage is None and climber.score == FAILED:  # its neighbours would likely fail too
            self.finished += 1
            return False
        climbing = not isinstance(stage, Mixing)
        promising = self.thorough or climber.score == self.best
        if stage is None or (climbing and improved and promising):
            refused = stage.refused if isinstance(stage, Sweep) else set[tuple[int, int]]()
            climber.stage = Sweep.of(climber.genes, self.symbols, refused, stream)
            return True
        if isinstance(stage, Sweep) and climber.blocked:
            climber.stage = Swapping.of(self.symbols, stream)
            return True
        if climbing or improved:
            self.pyramid.add(climber.genes, climber.height)
        if climber.height == len(self.pyramid.levels):
            self.finished += 1
            return False
        climber.stage = Mixing.of(self.pyramid.levels[climber.height], stream)
        climber.height += 1
        return True

    def tell(self, scored: Scored[Trial], /) -> None:
        """Let the trial's climber judge it, and put that back in line."""
        trial, score = scored.note, scored.scores.at(0)
        self.note(trial.genes, score)
        trial.climber.out -= 1
        trial.climber.judge(trial, score)
        if trial.climber not in self.climbers:
            insort(self.climbers, trial.climber, key=attrgetter("number"))

    def learn(self, scored: Population, /) -> None:
        """Remember others' results, and let the best climb if it beats all of its own."""
        scored, best = scored.fittest(), self.best
        for index, genes in enumerate(_genes(self.domain, scored.rows)):
            self.note(genes, score := scored.scores.at(index))
            if index == 0 and score < best:
                self.enter(genes, score)

    def enter(self, genes: Rows, score: Score | None) -> Climber:
        """Start a solution on its way."""
        self.climbers.append(Climber(self.started, genes, score))
        self.started += 1
        return self.climbers[-1]

    def note(self, genes: Rows, score: Score) -> None:
        """Remember a result."""
        if self.recall is not None:
            self.recall.put(digest(genes), score)
        if score < self.best:
            self.best, self.best_genes, self.improved_at = score, genes, self.finished

    def population(self) -> Population:
        """The best solution."""
        if self.best_genes is None:
            return self.domain.nobody()
        return Population.single(_rows(self.domain, self.best_genes), self.best)

    def stop(self) -> Reason | None:
        """Whether it has seen every point, or has run out of patience."""
        if self.recall and len(self.recall) >= self.domain.cardinality:
            return Reason.CONVERGED
        waited = self.finished - self.improved_at
        if self.patience and waited > max(self.patience, self.improved_at):
            return Reason.STAGNATED
        return None


def _genes(domain: Strings, rows: Rows) -> Rows:
    return domain.cells(rows).astype(np.uint8) if isinstance(domain, Cube) else rows


def _rows(domain: Strings, genes: Rows) -> Rows:
    return domain.centres(genes) if isinstance(domain, Cube) else genes
