"""The object that users ask and tell."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from os import PathLike
from typing import overload

import attrs
import numpy as np

from evotell.core.domain import Domain
from evotell.core.ordering import FAILED
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.core.stream import Stream
from evotell.driver.base import SINGLE, BaseOptimizer, Handle, restored
from evotell.driver.engine import Engine
from evotell.driver.inputs import checks
from evotell.driver.inputs.checks import OneNumber
from evotell.driver.inputs.outcome import are_plain, are_totals, is_vector, parse, parse_each
from evotell.driver.inputs.returns import (
    WRAPPERS,
    Misfit,
    Numbers,
    Outputs,
    Value,
    Violation,
    Violations,
)
from evotell.driver.inputs.suitability import as_strategy
from evotell.driver.known.entries import Known, as_population
from evotell.driver.records.history import History, Keep
from evotell.driver.result import NoResult, Result, result_of
from evotell.driver.tally import Tally
lazy from evotell.driver.fits.result import Fit, fit_of
lazy from evotell.driver.fronts.front import Front


@attrs.frozen
class Settings:
    """The arguments of an `Optimizer` that a checkpoint keeps."""

    strategy: Strategy[Domain]
    budget: int | None
    target: float | None
    maximize: bool
    history: Keep


class Optimizer[X](BaseOptimizer[X]):
    """Hands out candidates, takes their results in any order and from any thread, keeps the best.

    Args:
        space: What to search.
        strategy: How. The default is `Auto()`.
        seed: Fixes every random choice of the run.
        budget: The most evaluations, failures included. Without one the strategy ends the run.
        target: A value at which the run ends, once a feasible point is at least as good.
        maximize: Whether higher values are better.
        guess: A point to evaluate first, and to start from.
        guesses: Several of those. The search starts from the best.
        known: Earlier results to start from: as (x, value) or (x, value, violation), or a whole run
            as a result, a table, a checkpoint or a CSV file. They are not evaluated again and cost
            no budget, and one can be the best.
        history: Whether `result().history` lists every evaluation, or every improvement. By
            default it has the improvements and the latest evaluations, in bounded memory.

    Raises:
        TypeError: If the strategy cannot search the space, or an argument has the wrong type.
        ValueError: If an argument is out of range, or a given point is not in the space.
    """

    def __init__[D: Domain](
        self,
        space: Space[D, X],
        strategy: Strategy[D] | None = None,
        *,
        seed: int | np.random.SeedSequence,
        budget: int | None = None,
        target: float | None = None,
        maximize: bool = False,
        guess: checks.Given[X] | None = None,
        guesses: Iterable[checks.Given[X]] = (),
        known: Known[X] = (),
        history: Keep = False,
    ) -> None:
        recipe = as_strategy(space, strategy, 1)
        if maximize not in (True, False) or history not in (True, False, "improvements"):
            raise TypeError('maximize must be a bool, and history a bool or "improvements"')
        history = history if isinstance(history, str) else bool(history)
        sign = -1.0 if maximize else 1.0
        budget, goal = checks.as_limits(budget, target, sign)
        earlier, readings = as_population(known, space, sign)
        engine: Engine[Domain] = Engine(
            domain=space.domain,
            strategy=recipe,
            stream=Stream.from_seed(seed),
            budget=budget,
            target=goal,
            known=earlier,
            tally=Tally(space.domain),
            history=History(space.domain, history, FAILED),
            noisy=recipe.noisy,
        )
        engine.begin(checks.as_guesses(guess, guesses, space), readings)
        self._begin(space, engine, sign)

    @property
    def best_value(self) -> float | None:
        """The best feasible value that has been told. It is cheaper to read than `result()`."""
        best = self._engine.tally.best
        return None if best.violation else self._sign * best.value

    @property
    def settings(self) -> Settings:
        """What the run was set up with."""
        engine = self._engine
        return Settings(
            engine.strategy,
            engine.budget,
            None if engine.target is None else self._sign * engine.target.value,
            maximize=self._sign < 0,
            history=engine.history.keep,
        )

    def set_limits(self, *, budget: int | None, target: float | None) -> None:
        """Change the budget and the target. A run that ended at the old ones goes on.

        `Auto` shares out the new budget, and `Annealing` keeps to its first schedule. A `Noisy`
        run that has ended goes on only if the rise pays for a new estimate.

        Raises:
            ValueError: If the budget is removed, or is below what has been told and asked.
        """
        budget, goal = checks.as_limits(budget, target, self._sign)
        with self._lock:
            self._engine.set_limits(budget, goal)

    @overload
    def tell(
        self,
        told: Handle[X],
        value: Value,
        /,
        *,
        violation: Violation | None = None,
        outputs: Mapping[str, OneNumber] | None = None,
    ) -> None: ...
    @overload
    def tell(
        self,
        told: Iterable[Handle[X]],
        values: Iterable[Value],
        /,
        *,
        violation: Violations | None = None,
        outputs: Outputs | None = None,
    ) -> None: ...
    @overload
    def tell(
        self,
        told: Handle[X] | Iterable[Handle[X]],
        /,
        *,
        residuals: Numbers | Iterable[Numbers],
        violation: Violation | Violations | None = None,
        outputs: Mapping[str, OneNumber] | Outputs | None = None,
    ) -> None: ...
    def tell(
        self,
        told: object,
        values: object = None,
        /,
        *,
        violation: object = None,
        outputs: object = None,
        residuals: object = None,
    ) -> None:
        """Report the value of a candidate, or the values of a batch or of any candidates.

        NaN anywhere is a failure. For a batch, a matrix has a row for each candidate, and a mapping
        holds a column under each name.

        Args:
            told: A candidate or its id, or several.
            values: A value for each.
            violation: Above 0, by how much constraints are broken: one number for them all, or
                each by itself in a vector or by name. `Equal` marks an equality.
            outputs: Other numbers to keep, by name.
            residuals: In place of a value, which is then the sum of their squares.

        Raises:
            TypeError: If a value is not a number.
            ValueError: If a candidate is not pending, the lengths differ, a value is infinitely
                good, or a vector's length or names change. After either error, nothing has changed.
        """
        plain = outputs is None and residuals is None
        if isinstance(told, SINGLE):
            identity = checks.as_id(told, self._run)
            plain = plain and type(values) not in WRAPPERS
            if plain and (violation is None or not is_vector(violation)):
                score = checks.as_score(values, violation, self._sign)
                with self._lock:
                    self._engine.tell_one(identity, score)
            else:
                given, misfit = self._either(values, residuals)
                self._tell((identity,), [parse(given, violation, outputs, misfit)])
            return
        ids = checks.as_ids(told, self._run)
        if type(values) is not np.ndarray:
            values = list(values) if isinstance(values, Iterator) else values
            plain = plain and are_plain(values)
        if plain and (violation is None or are_totals(violation)):
            scores = checks.as_scores(values, violation, len(ids), self._sign)
            with self._lock:
                self._engine.tell(ids, scores)
        else:
            given, misfit = self._either(values, residuals)
            self._tell(ids, parse_each(len(ids), given, violation, outputs, misfit))

    def add(
        self,
        x: checks.Given[X],
        value: Value | None = None,
        /,
        *,
        violation: Violation | None = None,
        outputs: Mapping[str, OneNumber] | None = None,
        residuals: Numbers | None = None,
    ) -> None:
        """Take a result from elsewhere, at any time, in the forms of `tell`. It costs no budget.

        Raises:
            TypeError: If a value is not a number.
            ValueError: If the point is not in the space, or `tell` would refuse the result.
        """
        given, misfit = self._either(value, residuals)
        self._add(x, parse(given, violation, outputs, misfit))

    def _either(self, values: object, residuals: object) -> tuple[object, Misfit | None]:
        if residuals is None:
            return values, None
        if values is not None or self._sign < 0:
            raise TypeError("residuals take the place of a value, in a run that minimizes")
        return residuals, Misfit()

    def result(self) -> Result[X]:
        """The best so far, and how the run went. Mid-run, its reason is `unfinished`.

        Raises:
            NoResult: If no evaluation has succeeded.
        """
        with self._lock:
            return result_of(self._engine, self._space, self._sign)

    def fit(self) -> Fit[X]:
        """The result of a run that was told residuals, with the parameters' uncertainties.

        Raises:
            NoResult: If no point has residuals.
        """
        with self._lock:
            return fit_of(self._engine, self._space)

    @staticmethod
    def load[Y](path: str | PathLike[str], space: Space[Domain, Y]) -> Optimizer[Y]:
        """Resume a saved run. It goes on bit for bit as the saved one would have.

        A checkpoint of `minimize` is read with its journal, so no recorded result is missing.

        Raises:
            CheckpointError: If the file is damaged, has a newer format, is from another space, has
                several objectives, or holds a strategy whose class has not been imported.
        """
        return restored(Optimizer, path, space)


def fullest_result[X](optimizer: BaseOptimizer[X]) -> Result[X] | Front[X]:
    """A run's `Fit` if it has one, and else its result or its front. It may raise `NoResult`."""
    if isinstance(optimizer, Optimizer):
        with suppress(NoResult):
            return optimizer.fit()
    return optimizer.result()
