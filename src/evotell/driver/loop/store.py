"""A checkpoint that loses nothing to a kill, at little cost, and has one writer at a time.

The whole state is written now and then. Between times, each event adds a line to the journal. A
line costs one system call, and survives the process as soon as that returns.
"""

import glob
import logging
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from io import FileIO
from pathlib import Path
from typing import ClassVar

lazy from filelock import FileLock, Timeout

from evotell.driver.base import BaseOptimizer, unwrap, wrap
from evotell.driver.batch import Batch
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.loop.held import HeldResults
from evotell.driver.loop.terms import Terms
from evotell.driver.storage import checkpoint, inbox, journal, sameness
from evotell.driver.storage.checkpoint import CheckpointError, beside
from evotell.driver.storage.recovery import Streak, recover

INTERVAL = 1.0
"""The fewest seconds between writings of the whole state."""
SHARE = 0.02
"""The most of the time that those may take."""


class InUseError(CheckpointError):
    """Another process holds the checkpoint."""


class Store[X](HeldResults[X]):
    """Results that are kept on disk, from the first `save` on. `open_store` makes one.

    The latest failures stay in the journal until a success follows, so that those of an outage can
    be taken back.
    """

    durable: ClassVar[bool] = True

    def __init__(
        self, path: Path, optimizer: BaseOptimizer[X], held: Mapping[int, Outcome] | None = None
    ) -> None:
        super().__init__(optimizer)
        self.held.update(held or {})
        self._path, self._new = path, held is None
        self._rows = self.saved.open_rows()
        self._streak = Streak()
        self._file: FileIO | None = None
        self._changed = True
        self._kept = 0
        self._due = 0.0

    def ask(self, n: int | None) -> Batch[X]:
        """Candidates, as `Optimizer.ask` gives them."""
        event = journal.Ask(journal.step_of(self.saved), n)
        batch = super().ask(n)
        self._rows |= {i: row.tobytes() for i, row in zip(batch.ids, batch.rows, strict=True)}
        self._write(str(event))
        return batch

    def hold(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Keep results until their turn."""
        super().hold(ids, outcomes)
        self._write(self._describe(ids))
        for identity, (value, *_) in zip(ids, outcomes, strict=True):
            self._streak.observe(identity, value)

    def tell(self, ids: Sequence[int]) -> None:
        """Tell the results that are held for some candidates."""
        super().tell(ids)
        for identity in ids:
            del self._rows[identity]
        self._write(str(journal.Tell(ids)))

    def expect(self, left: int) -> None:
        """Change the plan. No line of the journal says so, and the state is due to be written."""
        super().expect(left)
        self._due = 0.0

    def save(self) -> None:
        """Write the whole state, and start a new journal with the results that it lacks."""
        began, posted = time.monotonic(), self._receive()
        checkpoint.write(self._path, self.saved, self.space)
        lines, draft = self._describe(self.held).encode(), beside(self._path, "journal.partial")
        with draft.open("wb", buffering=0) as file:
            if lines:
                file.write(lines)
                os.fsync(file.fileno())
        self.close()
        self._file = FileIO(draft.replace(journal.path_of(self._path)), "a")
        for path in posted:
            path.unlink()
        self._changed, self._kept = False, len(lines)
        now = time.monotonic()
        self._due = now + max(INTERVAL, (now - began) / SHARE)

    def save_if_due(self) -> None:
        """Write the whole state, if it is time."""
        if self._changed and not self._streak.ids and time.monotonic() >= self._due:
            self.save()

    def finish(self) -> None:
        """Write the whole state for the last time, unless it ends in an outage."""
        if self._streak.is_outage(self.saved):
            logging.getLogger("evotell").warning(
                "the last %d evaluations failed. Run again, %s goes on from before them",
                *(len(self._streak.ids), self._path.name),
            )
            self._receive()
        else:
            self.save()
        self.close()

    def discard(self) -> None:
        """Go back to the last writing or, if this run made the checkpoint, remove it."""
        if self._file:
            self._file.truncate(0 if self._new else self._kept)
        self.close()
        if self._new:
            self._path.unlink(missing_ok=True)

    def close(self) -> None:
        """Stop writing. A journal with nothing in it is removed."""
        if file := self._file:
            self._file = None
            empty = not os.fstat(file.fileno()).st_size
            file.close()
            if empty:
                journal.path_of(self._path).unlink(missing_ok=True)

    def _receive(self) -> list[Path]:
        posted = inbox.read(self._path)
        for result in posted.values():
            self.saved.receive(result.id, bytes(result.row), result.outcome, taken=self._rows)
        return list(posted)

    def _describe(self, ids: Iterable[int]) -> str:
        return "".join(str(journal.Point(i, self._rows[i], self.held[i])) for i in ids)

    def _write(self, lines: str) -> None:
        self._changed = True
        if self._file:
            self._file.write(lines.encode())


@contextmanager
def open_store[X](
    path: Path, wanted: BaseOptimizer[X], terms: Terms[X] | None = None, patience: float = 0
) -> Iterator[Store[X]]:
    """Lock a checkpoint, and resume it under the limits of `wanted` or else begin it with that.

    Raises:
        CheckpointError: If it is still in use after `patience` seconds, or is of another run.
    """
    path = path.resolve()
    if path.is_dir():
        raise CheckpointError(f"{path} is a directory: a checkpoint is a file")
    lock = FileLock(beside(path, "lock"))
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise InUseError(f"{path} is in use by another run") from None
    try:
        for leftover in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 12}.partial"):
            leftover.unlink()
        if path.exists():
            store = read_store(path, wanted, terms, retry=True)
        else:
            journal.path_of(path).unlink(missing_ok=True)
            inbox.clear(path)
            store = Store(path, wanted)
        if terms:
            terms.record(store.saved, store.space)
        with closing(store):
            store.save()
            yield store
    finally:
        lock.release()


def read_store[X](
    path: Path, wanted: BaseOptimizer[X], terms: Terms[X] | None = None, *, retry: bool = False
) -> Store[X]:
    """A stored run, with the limits and known points of `wanted`. Another run may be writing."""
    call, space = unwrap(wanted)
    saved, stored, held = recover(path, space, retry=retry)
    known = sameness.known_in(stored, call, space)
    if differing := (
        sameness.difference(saved, call, space)
        or sameness.revoked(saved, known)
        or (terms and terms.difference(saved, stored))
    ):
        raise CheckpointError(
            f"{path} holds a run with {differing}: restore that, or use another checkpoint"
        )
    try:
        saved.engine.set_limits(call.engine.budget, call.engine.target)
    except ValueError as error:
        raise CheckpointError(f"{path} cannot be resumed: {error}") from None
    saved.engine.add_known(known)
    return Store(path, wrap(type(wanted), saved, stored), held)
