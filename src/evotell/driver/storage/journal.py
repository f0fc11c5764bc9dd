"""What has happened since a checkpoint was written, as lines of text in a file beside it.

    ask STEP N                              N is `-` for a natural batch
    point ID ROW VALUE VIOLATION [MESSAGE]  ROW is the bytes of the point's row, in base 64
    vectors ID ROW VALUE VIOLATION JSON     a point with constraints, residuals or outputs
    tell ID...

An optimizer is deterministic, so replaying the asks and tells rebuilds it. STEP names the state
that was asked, so lines that the checkpoint already holds are passed over. A result is only ever
given to its own point: where the search now proposes another, it is taken as one from elsewhere.
In format 1 a result's line starts with `result`, and has a checksum in place of the row.
"""

import json
import warnings
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import attrs
import numpy as np

from evotell.driver.inputs.failure import Failure
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.inputs.readings import Reading, Readings
from evotell.driver.storage.checkpoint import beside
from evotell.driver.storage.saved import Saved
from evotell.driver.tally import MESSAGE_LENGTH


@attrs.frozen
class Ask:
    """Candidates were asked."""

    step: str
    n: int | None

    def __str__(self) -> str:
        return f"ask {self.step} {'-' if self.n is None else self.n}\n"


@attrs.frozen
class Point:
    """A result came in."""

    id: int
    row: bytes | int
    """In format 1, only its checksum."""
    outcome: Outcome

    def __str__(self) -> str:
        value, violation, failure, readings = self.outcome
        row = _text(bytes(self.row))
        if readings:
            return f"vectors {self.id} {row} {value!r} {violation!r} {_dumped(readings)}\n"
        message = f" {json.dumps(failure.message[:MESSAGE_LENGTH])}" if failure else ""
        return f"point {self.id} {row} {value!r} {violation!r}{message}\n"


@attrs.frozen
class Tell:
    """Results that had come in were told."""

    ids: Sequence[int]

    def __str__(self) -> str:
        return f"tell {' '.join(map(str, self.ids))}\n"


type Event = Ask | Point | Tell


def path_of(checkpoint: Path) -> Path:
    """Where a checkpoint's journal is."""
    return beside(checkpoint, "journal")


def step_of(saved: Saved) -> str:
    """Names a state among those of one run."""
    return f"{saved.engine.tally.evaluations}+{saved.engine.ledger.pending}"


def read(path: Path) -> list[Event]:
    """The events in a file, up to the first damage. A file that is missing has none."""
    events = []
    # A last line with no end was cut short. After a power cut, garbage may follow sound lines.
    with suppress(FileNotFoundError, ValueError, TypeError):
        for line in path.read_bytes().split(b"\n")[:-1]:
            events.append(_parse(line.decode()))
    return events


def replay(saved: Saved, events: Iterable[Event]) -> dict[int, Outcome]:
    """Catch up with a journal. Returns the results that are in, but have not been told."""
    engine, rows = saved.engine, saved.open_rows()
    first_new = engine.ledger.next_id
    held: dict[int, Outcome] = {}
    strays: dict[int, Point] = {}
    for event in events:
        match event:
            case Ask(step, n) if step == step_of(saved):
                rows |= {i: row.tobytes() for i, row in zip(*engine.ask(n), strict=True)}
            case Point(i, row, outcome) if i in rows and row in (rows[i], crc32(rows[i])):
                held[i] = outcome
            case Point(i) if i >= first_new:
                strays[i] = event
            case Tell(named) if ids := [i for i in dict.fromkeys(named) if i in held]:
                saved.tell(ids, [held.pop(i) for i in ids])
                for i in ids:
                    del rows[i]
    paid = [(p.id, p.row, p.outcome) for p in strays.values() if isinstance(p.row, bytes)]
    if paid:
        saved.tell(list(held), list(held.values()))
        engine.ledger.refund([i for i in rows if i >= first_new and i not in held])
        held.clear()
        for result in paid:
            saved.adopt(*result)
    if lost := len(strays) - len(paid):
        warnings.warn(
            f"the last {lost:,} results of the checkpoint are spent again: evotell 0.1 "
            "journalled them without their points, and the search now proposes others",
            RuntimeWarning,
            skip_file_prefixes=(str(Path(__file__).parents[2]),),
        )
    return held


def _parse(line: str) -> Event:
    match line.split(" ", -1 if line.startswith("tell") else 5):
        case ["ask", step, n]:
            return Ask(step, None if n == "-" else int(n))
        case ["point" | "result" as verb, identity, point, value, violation, *message]:
            failure = Failure(str(json.loads(message[0]))) if message else None
            row = a2b_base64(point, strict_mode=True) if verb == "point" else int(point)
            return Point(int(identity), row, (float(value), float(violation), failure, None))
        case ["vectors", identity, point, value, violation, readings]:
            outcome = float(value), float(violation), None, _loaded(readings)
            return Point(int(identity), a2b_base64(point, strict_mode=True), outcome)
        case ["tell", *ids]:
            return Tell(list(map(int, ids)))
    raise ValueError(line)


def _text(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def _dumped(readings: Readings) -> str:
    parts = [(k, _text(r.values.tobytes()), r.names, r.tolerances) for k, r in readings.items()]
    return json.dumps(parts)


def _loaded(text: str) -> Readings:
    return {
        kind: Reading(np.frombuffer(a2b_base64(values)), tuple(names), tuple(tolerances))
        for kind, values, names, tolerances in json.loads(text)
    }
