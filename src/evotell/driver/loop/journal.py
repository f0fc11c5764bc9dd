"""The journal: what has happened since a checkpoint was written, a line for each event.

    ask STEP N                           N is `-` for a natural batch
    result ID POINT VALUE VIOLATION [MESSAGE]
    tell ID...

An optimizer is deterministic, so replaying the asks and tells rebuilds it. Each line says what it
applies to: STEP is the state that was asked, and POINT a checksum of the candidate. So lines that
the checkpoint already holds are passed over, and no result is ever given to another point, even
on a machine whose arithmetic rounds differently.
"""

import json
from collections.abc import Iterable, Sequence
from typing import TypeVar
from zlib import crc32

import numpy as np

from evotell.driver.batch import Batch
from evotell.driver.loop.books import Books
from evotell.driver.optimizer import Optimizer
from evotell.driver.outcome import Failure, Outcome

X = TypeVar("X")

_MESSAGE_LENGTH = 2000


class Journal(Books[X]):
    """Books that describe each change in a line, and can be rebuilt from those lines."""

    def __init__(self, optimizer: Optimizer[X], past: bytes = b"") -> None:
        super().__init__(optimizer)
        self._points = _checksums(optimizer.pending())
        # A last line with no end was cut short. After a power cut, garbage may follow sound lines.
        for line in past.split(b"\n")[:-1]:
            try:
                self._replay(line.decode())
            except (ValueError, TypeError):
                break

    def write(self, lines: str) -> None:
        """Keep some lines. This base class drops them."""

    def ask(self, n: int | None) -> Batch[X]:
        """Candidates, as `Optimizer.ask` gives them."""
        line = f"ask {self._step()} {'-' if n is None else n}\n"
        batch = super().ask(n)
        self._points.update(_checksums(batch))
        self.write(line)
        return batch

    def hold(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Keep results until their turn."""
        super().hold(ids, outcomes)
        self.write(self.describe(ids))

    def tell(self, told: Batch[X] | Sequence[int]) -> None:
        """Tell the results that are held for some candidates."""
        super().tell(told)
        ids = told.ids if isinstance(told, Batch) else told
        for identity in ids:
            del self._points[identity]
        self.write(f"tell {' '.join(map(str, ids))}\n")

    def describe(self, ids: Iterable[int]) -> str:
        """The lines of some held results."""
        lines = []
        for identity in ids:
            value, violation, failure = self.held[identity]
            message = f" {json.dumps(failure.message[:_MESSAGE_LENGTH])}" if failure else ""
            point = self._points[identity]
            lines.append(f"result {identity} {point} {value!r} {violation!r}{message}\n")
        return "".join(lines)

    def _step(self) -> str:
        return f"{self.optimizer.evaluations}+{len(self._points)}"

    def _replay(self, line: str) -> None:
        match line.split(" ", 5 if line.startswith("result") else -1):
            case ["ask", step, n]:
                if step == self._step():
                    self.ask(None if n == "-" else int(n))
            case ["result", identity, point, value, violation, *message]:
                if self._points.get(int(identity)) == int(point):
                    failure = Failure(str(json.loads(message[0]))) if message else None
                    self.hold([int(identity)], [(float(value), float(violation), failure)])
            case ["tell", *named]:
                if ids := [i for i in dict.fromkeys(map(int, named)) if i in self.held]:
                    self.tell(ids)
            case _:
                raise ValueError(line)


def _checksums(batch: Batch[X]) -> dict[int, int]:
    return dict(zip(batch.ids, map(crc32, np.ascontiguousarray(batch.rows)), strict=True))
