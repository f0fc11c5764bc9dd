"""A checkpoint that loses nothing to a kill, at little cost, and has one writer at a time.

The whole state is written now and then. Between times, each event adds a line to a journal beside
it. A line costs one system call, and survives the process as soon as that returns.

    ask STEP N                              N is `-` for a natural batch
    point ID ROW VALUE VIOLATION [MESSAGE]  ROW is the bytes of the point's row, in base 64
    tell ID...

An optimizer is deterministic, so replaying the asks and tells rebuilds it. STEP names the state
that was asked, so lines that the checkpoint already holds are passed over. A result is only ever
given to its own point: where the search now proposes another, it is taken as one from elsewhere.
In format 1 a result's line starts with `result`, and has a checksum in place of the row.
"""

import glob
import json
import os
import time
import warnings
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import ClassVar
from zlib import crc32

lazy from filelock import FileLock, Timeout

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.batch import Batch
from evotell.driver.checkpoint import CheckpointError
from evotell.driver.loop.held import HeldResults
from evotell.driver.optimizer import Optimizer
from evotell.driver.outcome import Failure, Outcome
from evotell.driver.sameness import difference

INTERVAL = 1.0
"""The fewest seconds between writings of the whole state."""
SHARE = 0.02
"""The most of the time that those may take."""

_MESSAGE_LENGTH = 2000


class Store[X](HeldResults[X]):
    """Results that are kept on disk, from the first `save` on. `open_store` makes one."""

    durable: ClassVar[bool] = True

    def __init__(self, path: Path, optimizer: Optimizer[X], *, new: bool = False) -> None:
        super().__init__(optimizer)
        self._path, self._new = path, new
        self._rows = _rows(optimizer.pending())
        self._file: FileIO | None = None
        self._changed = True
        self._kept = 0
        self._due = 0.0

    def ask(self, n: int | None) -> Batch[X]:
        """Candidates, as `Optimizer.ask` gives them."""
        line = f"ask {self._step()} {'-' if n is None else n}\n"
        batch = super().ask(n)
        self._rows.update(_rows(batch))
        self._write(line)
        return batch

    def hold(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Keep results until their turn."""
        super().hold(ids, outcomes)
        self._write(self._describe(ids))

    def tell(self, told: Batch[X] | Sequence[int]) -> None:
        """Tell the results that are held for some candidates."""
        super().tell(told)
        ids = told.ids if isinstance(told, Batch) else told
        for identity in ids:
            del self._rows[identity]
        self._write(f"tell {' '.join(map(str, ids))}\n")

    def save(self) -> None:
        """Write the whole state, and start a new journal with the results that it lacks."""
        began = time.monotonic()
        self.optimizer.save(self._path)
        lines, draft = self._describe(self.held).encode(), _beside(self._path, "journal.partial")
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

    def replay(self, journal: bytes) -> None:
        """Catch up with the journal that was kept beside the optimizer's checkpoint."""
        first_new = self.optimizer._engine.ledger.next_id
        strays: dict[int, tuple[bytes | None, Outcome]] = {}
        # A last line with no end was cut short. After a power cut, garbage may follow sound lines.
        for line in journal.split(b"\n")[:-1]:
            try:
                strays |= self._replay(line.decode())
            except ValueError, TypeError:
                break
        strays = {identity: stray for identity, stray in strays.items() if identity >= first_new}
        paid = {i: (row, outcome) for i, (row, outcome) in strays.items() if row is not None}
        if paid:
            self.tell_held()
            self.optimizer.cancel([i for i in self._rows if i >= first_new])
            for identity, (row, outcome) in paid.items():
                self.optimizer._adopt(identity, row, outcome)
            self._rows = _rows(self.optimizer.pending())
        if lost := len(strays) - len(paid):
            warnings.warn(
                f"the last {lost:,} results of {self._path} are spent again: evotell 0.1 "
                "journalled them without their points, and the search now proposes others",
                RuntimeWarning,
                skip_file_prefixes=(str(Path(__file__).parents[2]),),
            )

    def _replay(self, line: str) -> dict[int, tuple[bytes | None, Outcome]]:
        """Follow one line, and give back a result that is of no open candidate."""
        match line.split(" ", -1 if line.startswith("tell") else 5):
            case ["ask", step, n]:
                if step == self._step():
                    self.ask(None if n == "-" else int(n))
            case ["point" | "result" as verb, number, point, value, violation, *message]:
                failure = Failure(str(json.loads(message[0]))) if message else None
                identity, outcome = int(number), (float(value), float(violation), failure)
                row = a2b_base64(point, strict_mode=True) if verb == "point" else None
                asked = self._rows.get(identity)
                if asked is None or (crc32(asked) != int(point) if row is None else asked != row):
                    return {identity: (row, outcome)}
                self.hold([identity], [outcome])
            case ["tell", *named]:
                if ids := [i for i in dict.fromkeys(map(int, named)) if i in self.held]:
                    self.tell(ids)
            case _:
                raise ValueError(line)
        return {}

    def _step(self) -> str:
        return f"{self.optimizer.evaluations}+{len(self._rows)}"

    def _describe(self, ids: Iterable[int]) -> str:
        lines = []
        for identity in ids:
            value, violation, failure = self.held[identity]
            message = f" {json.dumps(failure.message[:_MESSAGE_LENGTH])}" if failure else ""
            row = b2a_base64(self._rows[identity], newline=False).decode()
            lines.append(f"point {identity} {row} {value!r} {violation!r}{message}\n")
        return "".join(lines)

    def _write(self, lines: str) -> None:
        self._changed = True
        if self._file:
            self._file.write(lines.encode())


@contextmanager
def open_store[X](
    path: Path, space: Space[Domain, X], wanted: Optimizer[X], patience: float = 0
) -> Iterator[Store[X]]:
    """Lock a checkpoint, and resume it under the limits of `wanted` or else begin it with that.

    Raises:
        CheckpointError: If it is still in use after `patience` seconds, or is of another run.
    """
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
        store = Store(path, wanted, new=True) if new else read_store(path, space, wanted)
        try:
            store.save()
            yield store
        finally:
            store.close()
    finally:
        lock.release()


def read_store[X](path: Path, space: Space[Domain, X], wanted: Optimizer[X]) -> Store[X]:
    """A checkpoint with its journal, under the limits of `wanted`. Another run may be writing."""
    # In this order, since a journal that is older than the state is harmless.
    try:
        journal = _beside(path.resolve(), "journal").read_bytes()
    except FileNotFoundError:
        journal = b""
    saved = Optimizer.load(path, space)
    if differing := difference(saved, wanted):
        raise CheckpointError(
            f"{path} holds a run with {differing}: restore that, or use another checkpoint"
        )
    store = Store(path, saved)
    store.replay(journal)
    try:
        saved.set_limits(budget=wanted.settings.budget, target=wanted.settings.target)
    except ValueError as error:
        raise CheckpointError(f"{path} cannot be resumed: {error}") from None
    return store


def _rows[X](batch: Batch[X]) -> dict[int, bytes]:
    return {identity: row.tobytes() for identity, row in zip(batch.ids, batch.rows, strict=True)}


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}.{suffix}")
