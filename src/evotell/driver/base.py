"""What the optimizers for one objective and for several have in common."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np

from evotell.core import codec
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Scores
from evotell.core.space import Space
from evotell.driver.batch import Batch, Candidate
from evotell.driver.engine import Engine
from evotell.driver.inputs import checks
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.result import Result
from evotell.driver.storage import checkpoint
from evotell.driver.storage.saved import Saved
lazy from evotell.driver.fronts.front import Front
lazy from evotell.driver.storage import journal
lazy from evotell.driver.storage.recovery import recover_whole

type Handle[X] = Candidate[X] | int
"""A candidate, or its id."""

SINGLE = (Candidate, int, np.integer)
_NO_DRAWS = frozendict[int, int]()


class BaseOptimizer[X](ABC):
    """Hands out candidates, and keeps track of them. A subclass reads their results."""

    _several: ClassVar[bool] = False

    def _begin(self, space: Space[Domain, X], engine: Engine[Domain], sign: float) -> None:
        identity = engine.stream.address + f"{space.fingerprint()} {engine.strategy!r}".encode()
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

    def ask(self, n: int | None = None) -> Batch[X]:
        """Candidates to evaluate. This never blocks.

        Without `n` it gives the strategy's natural batch, once the last is back. With `n` it gives
        at most so many, and works ahead of the results that are out where the strategy allows.
        The batch is empty only if the run is done, or must wait for pending results.
        """
        if n is not None:
            n = checks.as_int("n", n, 0)
        with self._lock:
            ids, rows = self._engine.ask(n)
            draws: Mapping[int, int] = (
                self._engine.ledger.draws(ids) if self._engine.noisy else _NO_DRAWS
            )
        return Batch(ids, self._space.decode(rows), rows, self._run, draws)

    def _tell(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        scores = [checks.as_score(value, total, self._sign) for value, total, _, _ in outcomes]
        with self._lock:
            self._engine.tell_readings(ids, scores, [readings for *_, readings in outcomes])
            for failure in filter(None, (outcome[2] for outcome in outcomes)):
                self._engine.tally.remember(failure.message, 1)

    def _add(self, x: checks.Given[X], outcome: Outcome) -> None:
        value, total, _, readings = outcome
        score = checks.as_score(value, total, self._sign)
        scored = Population.single(checks.as_row("x", x, self._space), score)
        with self._lock:
            self._engine.learn(scored, readings and self._engine.layout.admit(readings)[1])

    def fail(self, failed: Handle[X] | Iterable[Handle[X]], /, message: str | None = None) -> None:
        """Report that evaluations crashed or hung. They spend budget, and rank last."""
        ids = checks.as_ids(failed, self._run)
        with self._lock:
            self._engine.tell(ids, Scores.repeat(FAILED, len(ids)))
            if message is not None:
                self._engine.tally.remember(str(message), len(ids))

    def cancel(self, cancelled: Handle[X] | Iterable[Handle[X]], /) -> None:
        """Take candidates back unevaluated. They are refunded, and offered again under new ids."""
        ids = checks.as_ids(cancelled, self._run)
        with self._lock:
            self._engine.ledger.refund(ids)

    def pending(self) -> Batch[X]:
        """The candidates that have been asked and not yet told, failed or cancelled."""
        with self._lock:
            out = self._engine.ledger.open()
            draws = self._engine.ledger.draws(ids := [identity for identity, _ in out])
        rows = np.array([row for _, row in out]) if out else self._space.domain.nobody().rows
        return Batch(ids, self._space.decode(rows), rows, self._run, draws)

    @abstractmethod
    def result(self) -> Result[X] | Front[X]:
        """What has been found so far."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole state, pending candidates included. A crash leaves the last good file."""
        with self._lock:
            checkpoint.write(Path(path), self._saved, self._space)
            journal.path_of(Path(path)).unlink(missing_ok=True)  # it went with the replaced file

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            encoded = codec.encode(self._saved, [self._space.domain])
        return _decoded, (type(self), self._space, *encoded)


def wrap[O: BaseOptimizer[Any]](kind: type[O], saved: Saved, space: Space[Domain, Any]) -> O:
    """The optimizer of a state."""
    optimizer = object.__new__(kind)
    optimizer._attach(space, saved)
    return optimizer


def unwrap[X](optimizer: BaseOptimizer[X]) -> tuple[Saved, Space[Domain, X]]:
    """An optimizer's state and space, for a loop that has it to itself."""
    return optimizer._saved, optimizer._space


def restored[O: BaseOptimizer[Any]](
    kind: type[O], path: str | PathLike[str], space: Space[Domain, Any]
) -> O:
    """The optimizer that a checkpoint and its journal hold."""
    saved, space = recover_whole(Path(path), space)
    if (saved.engine.objectives is not None) != kind._several:
        had, other = ("one objective", "") if kind._several else ("several objectives", "Pareto")
        raise checkpoint.CheckpointError(f"{path} has {had}: load it with {other}Optimizer.load")
    return wrap(kind, saved, space)


def _decoded[O: BaseOptimizer[Any]](
    kind: type[O], space: Space[Domain, Any], tree: object, block: bytes
) -> O:
    saved, _ = codec.decode(tree, block, [space.domain])
    return wrap(kind, cast("Saved", saved), space)
