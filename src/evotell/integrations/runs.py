"""An endless supply of points, for hosts that decide themselves when to ask and when to stop."""

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.ordering import FAILED, Score, Scores
from evotell.core.several import Several, Tradeoffs
from evotell.core.strategy import MAX_SIZE, Strategy
from evotell.driver.batch import Candidate
from evotell.driver.optimizer import Optimizer
from evotell.spaces.cube import Cube
from evotell.spaces.params.named import Named
lazy from evotell.driver.fronts.optimizer import ParetoOptimizer

type Point = Mapping[str, object]
type Recipe = Strategy[Cube] | Strategy[Several[Cube]]
type Run = Optimizer[Point] | ParetoOptimizer[Point]

_KEPT = 1000


@attrs.frozen
class Mark:
    """A point's result. Lower values are better, and NaN is a failure."""

    values: tuple[float, ...] = (math.nan,)
    violation: float = 0.0
    constraints: Mapping[str, float] = frozendict()
    """Those that make up the violation, if they are known."""

    @property
    def score(self) -> Score:
        """That of its first objective."""
        failed = any(map(math.isnan, self.values))
        return FAILED if failed else Score.of(self.values[0], self.violation)


@attrs.frozen
class Loan:
    """A candidate that is out, with the run that waits for it."""

    run: Run
    candidate: Candidate[Point]


class Runs:
    """Always has another point, and takes results from anywhere.

    An optimizer may end, or wait for results. So there is a list of runs, which are asked in order,
    and one is added when none has a point. A new run starts from the best results, unless a run
    for one objective has already exhausted those.
    """

    def __init__(
        self, space: Named, strategy: Recipe | None, seeds: np.random.SeedSequence, objectives: int
    ) -> None:
        self.space: Named = space
        self._strategy: Strategy[Any] = Auto(self_stop=False) if strategy is None else strategy
        self._seeds, self._objectives = seeds, objectives
        self._runs: list[Run] = []
        self._results: list[tuple[Point, Mark]] = []
        self._least = FAILED
        self._exhausted = False
        self._run(self._strategy, seeds, [])  # refuses an unsuitable strategy now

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

    def tell(self, loan: Loan, mark: Mark) -> None:
        """Take the result of one of its own points."""
        self._keep(loan.candidate.x, mark)
        if loan.run not in self._runs:
            return
        if mark.score == FAILED:
            loan.run.fail(loan.candidate)
        else:
            try:
                loan.run.tell(
                    loan.candidate, mark.values, violation=mark.constraints or mark.violation
                )
            except ValueError:  # a host may let the names change, and then their total serves
                loan.run.tell(loan.candidate, mark.values, violation=mark.violation)
        if loan.run.done:
            self._runs.remove(loan.run)
            self._exhausted = self._objectives == 1

    def learn(self, point: Point, mark: Mark) -> None:
        """Take the result of any point of the space. If it is the best, the search moves there."""
        if self._objectives == 1 and mark.score < self._least:
            self._runs, self._exhausted = [], False
        elif self._objectives > 1 and self._runs and mark.score != FAILED:
            self._runs[0].add(point, mark.values, violation=mark.violation)
        self._keep(point, mark)

    def _keep(self, point: Point, mark: Mark) -> None:
        if mark.score != FAILED:
            self._least = min(self._least, mark.score)
            self._results.append((point, mark))
        if len(self._results) >= 2 * _KEPT:
            self._results = self._best()

    def _best(self) -> list[tuple[Point, Mark]]:
        if not self._results:
            return []
        values = np.array([mark.values for _, mark in self._results])
        violations = np.array([mark.violation for _, mark in self._results])
        several = self._objectives > 1
        scores = (
            Tradeoffs.told(values, violations) if several else Scores.of(values[:, 0], violations)
        )
        return [self._results[place] for place in scores.order()[:_KEPT]]

    def _start(self, batch: int) -> Run:
        strategy = self._strategy
        if strategy.size is None and self._objectives == 1:
            # A population that is a whole number of the host's batches leaves no batch half full.
            size = strategy.first_size(self.space.domain)
            if size % batch:
                size = min(size + -size % batch, MAX_SIZE)
                strategy = strategy.model_copy(update={"size": size})
        return self._run(strategy, self._seeds.spawn(1)[0], [] if self._exhausted else self._best())

    def _run(
        self, strategy: Strategy[Any], seed: np.random.SeedSequence, best: list[tuple[Point, Mark]]
    ) -> Run:
        space, count = self.space, self._objectives
        known = [(x, mark.values, mark.violation) for x, mark in best]
        if count == 1:
            return Optimizer(space, strategy, seed=seed, known=known)
        return ParetoOptimizer(space, strategy, objectives=count, seed=seed, known=known)
