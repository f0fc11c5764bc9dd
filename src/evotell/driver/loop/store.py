"""A checkpoint that loses nothing to a kill, at little cost, and has one writer at a time.

The whole state is written now and then. Between times, each event adds a line to a journal beside
it. A line costs one system call, and survives the process as soon as that returns.
"""

import glob
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import ClassVar, TypeVar

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.checkpoint import CheckpointError
from evotell.driver.loop.journal import Journal
from evotell.driver.optimizer import Optimizer

X = TypeVar("X")

INTERVAL = 1.0
"""The fewest seconds between writings of the whole state."""
SHARE = 0.02
"""The most of the time that those may take."""


class Store(Journal[X]):
    """Books that are kept on disk. `open_store` makes them."""

    durable: ClassVar[bool] = True

    def __init__(self, path: Path, past: Journal[X], *, new: bool) -> None:
        super().__init__(past.optimizer)
        self.held.update(past.held)
        self._path, self._new = path, new
        self._file: FileIO | None = None
        self._changed = True
        self._kept = 0
        self._due = 0.0

    def write(self, lines: str) -> None:
        """Add to the journal."""
        self._changed = True
        if self._file:
            self._file.write(lines.encode())

    def save(self) -> None:
        """Write the whole state, and start a new journal with the results that it lacks."""
        began = time.monotonic()
        self.optimizer.save(self._path)
        lines, draft = self.describe(self.held).encode(), _beside(self._path, "journal.partial")
        with draft.open("wb", buffering=0) as file:
            if lines:
                file.write(lines)
                os.fsync(file.fileno())
        self.close()
        self._file = FileIO(draft.replace(_beside(self._path, "journal")), "a")
        self._changed, self._kept = False, len(lines)
        now = time.monotonic()
        self._due = now + max(INTERVAL, (now - began) / SHARE)

    def save_if_due(self) -> None:
        """Write the whole state, if it is time."""
        if self._changed and time.monotonic() >= self._due:
            self.save()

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
                _beside(self._path, "journal").unlink(missing_ok=True)


@contextmanager
def open_store(
    path: Path, space: Space[Domain, X], wanted: Optimizer[X], patience: float = 0
) -> Iterator[Store[X]]:
    """Lock a checkpoint, and resume it under the limits of `wanted` or else begin it with that.

    Raises:
        CheckpointError: If it is still in use after `patience` seconds, or is of another run.
    """
    from filelock import FileLock, Timeout

    path = path.resolve()
    if path.is_dir():
        raise CheckpointError(f"{path} is a directory: a checkpoint is a file")
    lock = FileLock(_beside(path, "lock"))
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise CheckpointError(f"{path} is in use by another run") from None
    try:
        for leftover in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 12}.partial"):
            leftover.unlink()
        if new := not path.exists():
            _beside(path, "journal").unlink(missing_ok=True)
        store = Store(path, Journal(wanted) if new else read_store(path, space, wanted), new=new)
        try:
            store.save()
            yield store
        finally:
            store.close()
    finally:
        lock.release()


def read_store(path: Path, space: Space[Domain, X], wanted: Optimizer[X]) -> Journal[X]:
    """A checkpoint with its journal, under the limits of `wanted`. Another run may be writing."""
    # In this order, since a journal that is older than the state is harmless.
    try:
        lines = _beside(path.resolve(), "journal").read_bytes()
    except FileNotFoundError:
        lines = b""
    saved = Optimizer.load(path, space)
    if difference := _difference(saved, wanted):
        raise CheckpointError(
            f"{path} holds a run with {difference}: restore that, or use another checkpoint"
        )
    past = Journal(saved, lines)
    try:
        saved.set_limits(budget=wanted.settings.budget, target=wanted.settings.target)
    except ValueError as error:
        raise CheckpointError(f"{path} cannot be resumed: {error}") from None
    return past


def _difference(saved: Optimizer[X], wanted: Optimizer[X]) -> str | None:
    for name in ("strategy", "maximize", "history"):
        was, now = getattr(saved.settings, name), getattr(wanted.settings, name)
        if was != now:
            return f"{name}={was!r}, not {now!r}"
    return "another seed" if saved.ask(0).run != wanted.ask(0).run else None


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}.{suffix}")
