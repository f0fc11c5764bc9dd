"""One call of `minimize`: its held results, and those who watch them."""

import math
from collections.abc import Sequence

from evotell.core.arrays import Floats
from evotell.core.reason import Reason
from evotell.driver.base import BaseOptimizer
from evotell.driver.batch import Batch
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.loop.clock import Clock
from evotell.driver.loop.constraints import Constraints, joined
from evotell.driver.loop.first_failures import FirstFailures
from evotell.driver.loop.held import HeldResults
from evotell.driver.loop.interrupts import Shield
from evotell.driver.loop.objective import Objective
from evotell.driver.loop.watcher import Watcher
lazy from evotell.driver.loop.bar import Bar

TICK = 0.1
"""The seconds between looks at the progress bar, the checkpoint and the timeouts."""
_QUIET = 0.5
"""The seconds before the bar appears, so that short runs leave nothing on the screen."""


class StoppedError(Exception):
    """The function, the callback or the clock ends this call, though the run could go on."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason


class Session[X]:
    """What the loops work on. Ctrl-C never lands in the middle of its asks and tells."""

    def __init__(
        self,
        results: HeldResults[X],
        objective: Objective,
        constraints: Constraints[X] | None = None,
        *,
        progress: bool = False,
        watcher: Watcher[X] | None = None,
        clock: Clock | None = None,
        paced: bool = False,
    ) -> None:
        self.results: HeldResults[X] = results
        self.optimizer: BaseOptimizer[X] = results.optimizer
        self.held: dict[int, Outcome] = results.held
        self.objective: Objective = objective
        self.constraints: Constraints[X] | None = constraints or None
        self.first_failures: FirstFailures = FirstFailures(resumed=self.optimizer.evaluations > 0)
        self.shield: Shield = Shield()
        self._engine = engine = results.saved.engine
        self.goal: float | None = engine.target.value if engine.target else None
        self.watched: bool = True
        """Whether anyone needs to hear of each success. If not, it can go straight to `held`."""
        self._passed: dict[int, Outcome] = {}
        """What the constraints gave for the candidates that are being evaluated."""
        self.clock: Clock = clock or Clock()
        self._timed = self.clock.limit < math.inf
        self._paced = paced and self._timed and engine.budget is None
        """Whether the search plans by the time that is left."""
        self._progress, self._watcher = progress, watcher
        self._bar: Bar | None = None
        self._ticked = self.clock.seconds
        self._inherited = self._results_in()

    def ask(self, n: int | None = None) -> Batch[X]:
        """Candidates, as `Optimizer.ask` gives them."""
        with self.shield:
            return self.results.ask(n)

    def tell(self, ids: Sequence[int]) -> None:
        """Tell the results that are held for some candidates."""
        with self.shield:
            self.results.tell(ids)
        if self._watcher and ids:
            self._report(self._watcher)

    def tell_whole(self, batch: Batch[X], values: Floats) -> bool:
        """Tell a whole array of values at once, unless someone needs them one by one."""
        if self.results.durable or self.constraints or not self.first_failures.passed:
            return False
        with self.shield:
            self._engine.tell(batch.ids, self.objective.scores(values))
        if self._watcher:
            self._report(self._watcher)
        self.pause()
        return True

    def _report(self, watcher: Watcher[X]) -> None:
        if watcher.wants_to_stop(self.optimizer, self.clock.seconds):
            raise StoppedError(Reason.STOPPED)

    def screen(self, batch: Batch[X]) -> Sequence[int]:
        """The places of the candidates that need evaluating. The others have their results."""
        if not (self.held or self.constraints):
            return range(len(batch))
        pairs = enumerate(zip(batch.ids, batch.points, strict=True))
        return [at for at, (i, x) in pairs if i not in self.held and not self.refuse(i, x)]

    def refuse(self, identity: int, x: X) -> bool:
        """Whether the constraints settle a candidate, in which case its result is recorded."""
        if not self.constraints:
            return False
        outcome, settled = self.constraints.screen(x)
        if not settled:
            self._passed[identity] = outcome
            return False
        if outcome[2]:
            self.record((identity,), (outcome,))
        else:
            self.results.hold((identity,), (outcome,))
        self.tick()
        return True

    def record(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Keep the results of evaluations. With a checkpoint, a kill cannot lose them from here.

        Raises:
            StoppedError: If the function has asked to stop. That is no result, and costs no budget.
        """
        for _, _, failure, _ in outcomes:
            if failure and isinstance(failure.error, StopIteration):
                raise StoppedError(Reason.STOPPED) from failure.error
        if self._passed:
            pairs = zip(ids, outcomes, strict=True)
            outcomes = [joined(self._passed.pop(i, None), outcome) for i, outcome in pairs]
        self.results.hold(ids, outcomes)
        if not self.first_failures.passed:
            for outcome in outcomes:
                self.first_failures.observe(outcome)
                if self.first_failures.passed:
                    self.watched = self.results.durable or self._progress or self._timed
                    self.watched |= bool(self.constraints)
                    break
        if self._bar:
            for _, _, failure, _ in outcomes:
                if failure:
                    self._bar.mention(failure.message)

    def on_target(self, identity: int) -> bool:
        """Whether a held result meets the target."""
        value, violation, _, _ = self.held[identity]
        return self.goal is not None and self.objective.sign * value <= self.goal and violation <= 0

    def pause(self) -> None:
        """Between evaluations that run here: do what is due, and stop if all fail or time is up."""
        if self.first_failures.failures and self.first_failures.overdue:
            self.judge()
        self.tick()
        if self._timed:
            self.clock.lap()
            if self.clock.closing:
                raise StoppedError(Reason.TIME)

    def judge(self) -> None:
        """Raise the function's first error if it has never worked, and unsave its failures."""
        if (error := self.first_failures.verdict()) is not None:
            self.results.discard()
            raise error

    def tick(self) -> None:
        """Now and then: look at the clock, write the checkpoint and redraw the bar."""
        now = self.clock.seconds
        if now - self._ticked < TICK:
            return
        self._ticked = now
        if self._timed and (results := self._results_in()) > self._inherited:
            if now > self.clock.limit:
                raise StoppedError(Reason.TIME)
            if self._paced and (left := self.clock.forecast(results)):
                with self.shield:
                    self.results.expect(left)
        if not self.first_failures.failures:
            with self.shield:
                self.results.save_if_due()
            # The last writing is of a larger state, and the result has yet to be made.
            self.clock.reserve = max(self.clock.reserve, 2 * (self.clock.seconds - now))
        if self._progress and not self._bar and now > _QUIET:
            self._bar = Bar(self._engine.budget, self.optimizer.evaluations)
        if self._bar:
            self._bar.draw(self.optimizer, len(self.held))

    def _results_in(self) -> int:
        return self.optimizer.evaluations + len(self.held)

    def close(self) -> None:
        """Leave the last state on the screen."""
        if self._bar:
            self._bar.draw(self.optimizer, len(self.held))
            self._bar.close()
