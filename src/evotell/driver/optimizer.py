"""The object that users ask and tell."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import cast, overload

import attrs
import numpy as np

from evotell.controllers.auto import Auto
from evotell.core import codec
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Scores
from evotell.core.space import Space
from evotell.core.strategy import Part, Strategy
from evotell.core.stream import Stream
from evotell.driver import checkpoint, inputs
from evotell.driver.batch import Batch, Candidate
from evotell.driver.engine import Engine
from evotell.driver.history import History, Keep
from evotell.driver.inputs import OneNumber
from evotell.driver.known import Known, as_population
from evotell.driver.outcome import Outcome, are_plain, is_vector, parse, parse_each
from evotell.driver.result import Result, result_of
from evotell.driver.returns import WRAPPERS, Misfit, Numbers, Outputs, Value, Violation, Violations
from evotell.driver.saved import Saved
from evotell.driver.tally import Tally
lazy from evotell.driver import journal
lazy from evotell.driver.fitted import Fit, fit_of
lazy from evotell.driver.recovery import recover

type Handle[X] = Candidate[X] | int
"""A candidate, or its id."""

_SINGLE = (Candidate, int, np.integer)
_NO_DRAWS = frozendict[int, int]()

MAX_NUMBERS = 200_000_000
"""The most numbers that a population may hold."""


@attrs.frozen
class Settings:
    """The arguments of an `Optimizer` that a checkpoint keeps."""

    strategy: Strategy[Domain]
    budget: int | None
    target: float | None
    maximize: bool
    history: Keep


class Optimizer[X]:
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
        guess: inputs.Given[X] | None = None,
        guesses: Iterable[inputs.Given[X]] = (),
        known: Known[X] = (),
        history: Keep = False,
    ) -> None:
        recipe = _fitted(space, Auto() if strategy is None else strategy)
        if maximize not in (True, False) or history not in (True, False, "improvements"):
            raise TypeError('maximize must be a bool, and history a bool or "improvements"')
        history = history if isinstance(history, str) else bool(history)
        sign = -1.0 if maximize else 1.0
        budget, goal = inputs.as_limits(budget, target, sign)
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
        engine.begin(inputs.as_guesses(guess, guesses, space), readings)
        identity = engine.stream.address + f"{space.fingerprint()} {recipe!r}".encode()
        run = int.from_bytes(blake2b(identity, digest_size=6).digest())
        self._attach(space, Saved(engine, sign, run, checkpoint.FORMAT))

    def _attach(self, space: Space[Domain, X], saved: Saved) -> None:
        self._space, self._saved = space, saved
        self._engine, self._sign, self._run = saved.engine, saved.sign, saved.run
        self._lock = threading.Lock()

    @property
    def done(self) -> bool:
        """Whether the budget has been told, the target met, or the strategy has stopped."""
        return self._engine.ended is not None

    @property
    def evaluations(self) -> int:
        """How many results have been told, failures included."""
        return self._engine.tally.evaluations

    @property
    def failures(self) -> int:
        """How many evaluations have failed."""
        return self._engine.tally.failures

    @property
    def errors(self) -> dict[str, int]:
        """The failures' messages, and how often each came."""
        with self._lock:
            return dict(self._engine.tally.messages)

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

        `Auto` shares out the new budget. `Annealing` and `Noisy` keep to their first schedule.

        Raises:
            ValueError: If the budget is removed, or is below what has been told and asked.
        """
        budget, goal = inputs.as_limits(budget, target, self._sign)
        with self._lock:
            self._engine.set_limits(budget, goal)

    def ask(self, n: int | None = None) -> Batch[X]:
        """Candidates to evaluate. This never blocks.

        Without `n` it gives the strategy's natural batch, once the last is back. With `n` it gives
        at most so many, and works ahead of the results that are out where the strategy allows.
        The batch is empty only if the run is done, or must wait for pending results.
        """
        if n is not None:
            n = inputs.as_int("n", n, 0)
        with self._lock:
            ids, rows = self._engine.ask(n)
            draws: Mapping[int, int] = (
                self._engine.ledger.draws(ids) if self._engine.noisy else _NO_DRAWS
            )
        return Batch(ids, self._space.decode(rows), rows, self._run, draws)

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
        if isinstance(told, _SINGLE):
            identity = inputs.as_id(told, self._run)
            if (
                plain
                and type(values) not in WRAPPERS
                and not (violation is not None and is_vector(violation))
            ):
                score = inputs.as_score(values, violation, self._sign)
                with self._lock:
                    self._engine.tell_one(identity, score)
            else:
                given, misfit = self._either(values, residuals)
                self._tell((identity,), [parse(given, violation, outputs, misfit)])
            return
        ids = inputs.as_ids(told, self._run)
        values = list(values) if isinstance(values, Iterator) else values
        if plain and are_plain(values, violation):
            scores = inputs.as_scores(values, violation, len(ids), self._sign)
            with self._lock:
                self._engine.tell(ids, scores)
        else:
            given, misfit = self._either(values, residuals)
            self._tell(ids, parse_each(len(ids), given, violation, outputs, misfit))

    def add(
        self,
        x: inputs.Given[X],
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
        number, total, _, readings = parse(given, violation, outputs, misfit)
        score = inputs.as_score(number, total, self._sign)
        scored = Population.single(inputs.as_row("x", x, self._space), score)
        with self._lock:
            self._engine.learn(scored, readings and self._engine.layout.admit(readings)[1])

    def _either(self, values: object, residuals: object) -> tuple[object, Misfit | None]:
        if residuals is None:
            return values, None
        if values is not None or self._sign < 0:
            raise TypeError("residuals take the place of a value, in a run that minimizes")
        return residuals, Misfit()

    def _tell(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        scores = [inputs.as_score(value, total, self._sign) for value, total, _, _ in outcomes]
        with self._lock:
            self._engine.tell_readings(ids, scores, [readings for *_, readings in outcomes])
            for failure in filter(None, (outcome[2] for outcome in outcomes)):
                self._engine.tally.remember(failure.message, 1)

    def fail(self, failed: Handle[X] | Iterable[Handle[X]], /, message: str | None = None) -> None:
        """Report that evaluations crashed or hung. They spend budget, and rank last."""
        ids = inputs.as_ids(failed, self._run)
        with self._lock:
            self._engine.tell(ids, Scores.repeat(FAILED, len(ids)))
            if message is not None:
                self._engine.tally.remember(str(message), len(ids))

    def cancel(self, cancelled: Handle[X] | Iterable[Handle[X]], /) -> None:
        """Take candidates back unevaluated. They are refunded, and offered again under new ids."""
        ids = inputs.as_ids(cancelled, self._run)
        with self._lock:
            self._engine.ledger.refund(ids)

    def pending(self) -> Batch[X]:
        """The candidates that have been asked and not yet told, failed or cancelled."""
        with self._lock:
            out = self._engine.ledger.open()
            draws = self._engine.ledger.draws(ids := [identity for identity, _ in out])
        rows = np.array([row for _, row in out]) if out else self._space.domain.nobody().rows
        return Batch(ids, self._space.decode(rows), rows, self._run, draws)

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

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole state, pending candidates included. A crash leaves the last good file."""
        with self._lock:
            checkpoint.write(Path(path), self._saved, self._space)
            journal.path_of(Path(path)).unlink(missing_ok=True)  # it went with the replaced file

    @staticmethod
    def load[Y](path: str | PathLike[str], space: Space[Domain, Y]) -> Optimizer[Y]:
        """Resume a saved run. It goes on bit for bit as the saved one would have.

        A checkpoint of `minimize` is read with its journal, so no recorded result is missing.

        Raises:
            CheckpointError: If the file is damaged, has a newer format, is from another space, or
                holds a strategy whose class has not been imported.
        """
        saved, space, held = recover(Path(path), space)
        saved.tell(list(held), list(held.values()))
        return wrap(saved, space)

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            return _decoded, (self._space, *codec.encode(self._saved, [self._space.domain]))


def wrap[X](saved: Saved, space: Space[Domain, X]) -> Optimizer[X]:
    """The optimizer of a state."""
    optimizer: Optimizer[X] = object.__new__(Optimizer)
    optimizer._attach(space, saved)
    return optimizer


def unwrap[X](optimizer: Optimizer[X]) -> tuple[Saved, Space[Domain, X]]:
    """An optimizer's state and space, for a loop that has it to itself."""
    return optimizer._saved, optimizer._space


def _decoded[X](space: Space[Domain, X], tree: object, block: bytes) -> Optimizer[X]:
    saved, _ = codec.decode(tree, block, [space.domain])
    return wrap(cast("Saved", saved), space)


def _fitted(space: object, strategy: object) -> Strategy[Domain]:
    """The strategy, once it and all of its parts are known to suit the space."""
    if not isinstance(space, Space):
        raise TypeError(f"space must be one such as Box(low=0, high=1, dim=3), got {space!r:.80}")
    if not isinstance(strategy, Strategy):
        raise TypeError(f"strategy must be one such as CMAES(), got {strategy!r:.80}")
    domain: Domain = space.domain
    for part in strategy.parts():
        if isinstance(part, Part):
            part.check(domain)
        if isinstance(part, Strategy) and (part.size or 0) * domain.width > MAX_NUMBERS:
            raise ValueError(
                f"a population of {part.size:,} with {domain.width:,} variables "
                f"is past the limit of {MAX_NUMBERS:,} numbers"
            )
    return cast("Strategy[Domain]", strategy)
