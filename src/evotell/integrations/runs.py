"""An endless supply of points, for hosts that decide themselves when to ask and when to stop."""

from bisect import insort
from collections.abc import Mapping

import attrs
import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.ordering import FAILED, Score
from evotell.core.strategy import MAX_SIZE, Strategy
from evotell.driver.batch import Candidate
from evotell.driver.optimizer import Optimizer
from evotell.spaces.cube import Cube
from evotell.spaces.params.named import Named

type Point = Mapping[str, object]

_KEPT = 1000


@attrs.frozen
class Loan:
    """A candidate that is out, with the run that waits for it."""

    run: Optimizer[Point]
    candidate: Candidate[Point]


class Runs:
    """Always has another point, and takes results from anywhere. Lower values are better.

    An optimizer may end, or wait for results, and it takes outside results only when it starts.
    So there is a list of runs, which are asked in order, and one is added when none has a point.
    A new run starts from the best results, unless a run has already exhausted those.
    """

    def __init__(
        self, space: Named, strategy: Strategy[Cube] | None, seeds: np.random.SeedSequence
    ) -> None:
        self.space: Named = space
        self._strategy: Strategy[Cube] = Auto(self_stop=False) if strategy is None else strategy
        self._seeds = seeds
        self._runs: list[Optimizer[Point]] = []
        self._best: list[tuple[Score, Point]] = []
        self._exhausted = False
        Optimizer(space, self._strategy, seed=seeds)  # refuses an unsuitable strategy now

    def ask(self, count: int | None) -> list[Loan]:
        """Exactly so many points or, without a count, the strategy's natural batch."""
        loans: list[Loan] = []
        turn = 0
        while len(loans) < (1 if count is None else count):
            missing = None if count is None else count - len(loans)
            if turn == len(self._runs):
                self._runs.append(self._start(missing or 1))
            run = self._runs[turn]
            loans += (Loan(run, candidate) for candidate in run.ask(missing))
            turn += 1
        return loans

    def tell(self, loan: Loan, score: Score, constraints: Mapping[str, float]) -> None:
        """Take the result of one of its own points, with any constraints that make it up."""
        self._keep(loan.candidate.x, score)
        if loan.run not in self._runs:
            return
        if score == FAILED:
            loan.run.fail(loan.candidate)
        else:
            try:
                loan.run.tell(loan.candidate, score.value, violation=constraints or score.violation)
            except ValueError:  # a host may let the names change, and then their total serves
                loan.run.tell(loan.candidate, score.value, violation=score.violation)
        if loan.run.done:
            self._runs.remove(loan.run)
            self._exhausted = True

    def learn(self, point: Point, score: Score) -> None:
        """Take the result of any point of the space. If it is the best, the search moves there."""
        if score < (self._best[0][0] if self._best else FAILED):
            self._runs, self._exhausted = [], False
        self._keep(point, score)

    def _keep(self, point: Point, score: Score) -> None:
        if score != FAILED:
            insort(self._best, (score, point), key=lambda result: result[0])
            del self._best[_KEPT:]

    def _start(self, batch: int) -> Optimizer[Point]:
        strategy = self._strategy
        if strategy.size is None:
            # A population that is a whole number of the host's batches leaves no batch half full.
            size = strategy.first_size(self.space.domain)
            if size % batch:
                size = min(size + -size % batch, MAX_SIZE)
                strategy = strategy.model_copy(update={"size": size})
        known = [] if self._exhausted else [(x, s.value, s.violation) for s, x in self._best]
        return Optimizer(self.space, strategy, seed=self._seeds.spawn(1)[0], known=known)
