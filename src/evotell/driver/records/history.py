"""The record of evaluations. Reports read it, and no search does."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Literal

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.child import Ticket
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score, Scores
from evotell.core.space import Column, Space
from evotell.core.state import state
from evotell.driver.inputs.readings import Readings

type Keep = bool | Literal["improvements"]
"""Every evaluation, every improvement or, with False, the improvements and the latest."""

CAPACITY = 2**19
"""The most numbers in a record that keeps the latest. Improvements take at most half of them."""

COUNTERS = ("evaluation", "id", "size", "generation")
OWN_COLUMNS = (*COUNTERS, "value", "violation")
_BLOCK = CAPACITY // 4  # numbers
_PIECES = 64  # of improvements, before they are joined
_STRETCH = 512  # what a stretch counts for until it is in a block, so that 256 make one


@state
@attrs.frozen(eq=False)
class Block:
    """Results, in stretches whose evaluations and ids are consecutive."""

    told: Population
    starts: Ints
    """The counters of each stretch's first result."""
    lengths: Ints
    outputs: Floats

    @staticmethod
    def of(told: Population, counters: Ints, outputs: Floats | None = None) -> Block:
        """Results that each have their own counters."""
        outputs = np.empty((len(told), 0)) if outputs is None else outputs
        return Block(told, counters, np.ones(len(told), np.int64), outputs)

    @staticmethod
    def join(blocks: Iterable[Block]) -> Block:
        """The results of some blocks, in order."""
        parts = ((b.told, b.starts, b.lengths, b.outputs) for b in blocks)
        told, starts, lengths, outputs = zip(*parts, strict=True)
        width = max(some.shape[1] for some in outputs)  # results before the first outputs have none
        padded = [_widened(some, width) for some in outputs]
        return Block(Population.join(*told), *map(np.concatenate, (starts, lengths, padded)))

    def __len__(self) -> int:
        return len(self.told)

    def __getitem__(self, places: Ints) -> Block:
        ends = self.lengths.cumsum()
        stretches = ends.searchsorted(places, "right")
        counters = self.starts[stretches]
        counters[:, :2] += (places - (ends - self.lengths)[stretches])[:, None]
        return Block.of(self.told[places], counters, self.outputs[places])

    def improvements(self, best: Score) -> Block:
        """The results that beat `best` and all before them."""
        scores = self.told.scores[: self.told.scores.best() + 1 if len(self) else 0]
        [rivals] = scores.beats(best).nonzero()
        scores = scores[rivals]
        before = Scores.join(Scores.repeat(best, 1), scores).running_best()[:-1]
        return self[rivals[scores.beats(before)]]


@state
@attrs.define(eq=False)
class History:
    """The latest results whole, and of the older ones those that were improvements.

    Adding costs no copy: told arrays never change, so they are only packed now and then.
    """

    domain: Domain
    keep: Keep
    best: Score
    """Of all that came before `latest`."""
    evaluations: int = 0
    """How many came before `loose`."""
    older: list[Block] = attrs.field(factory=list[Block])
    latest: deque[Block] = attrs.field(factory=deque[Block])
    loose: list[tuple[Rows, Rows, int, int, int]] = attrs.field(
        factory=list[tuple[Rows, Rows, int, int, int]]
    )
    """Rows, the keys of their scores, the first id, and the size and evaluations of their run."""
    room: int = _BLOCK
    names: tuple[str, ...] = ()
    """Of the other outputs."""
    outputs: dict[int, Floats] = attrs.field(factory=dict[int, Floats])
    """By their results' places in `loose`."""

    def add_outputs(self, names: tuple[str, ...], outputs: Floats) -> None:
        """Log the other outputs of the results that are added next."""
        self.names, self.outputs[len(self.loose)] = max(names, self.names, key=len), outputs
        self.room -= outputs.size

    def add_readings(self, readings: Readings) -> None:
        """Log what it keeps of the vectors of the result that is added next."""
        if outputs := readings.get("outputs"):
            self.add_outputs(outputs.names, outputs.values[None])

    def add(self, first_id: int, rows: Rows, keys: Rows, ticket: Ticket | None) -> None:
        """Log the results of points with consecutive ids."""
        if ticket:
            run = ticket.origin()
            self.loose.append((rows, keys, first_id, run.size, run.evaluations))
        else:
            self.loose.append((rows, keys, first_id, 0, 0))
        self.room -= rows.size + _STRETCH
        if self.room < 0:
            self._pack()

    def snapshot(self) -> History:
        """A copy that later results leave as it is."""
        older, latest, loose = self.older.copy(), self.latest.copy(), self.loose.copy()
        outputs = self.outputs.copy()
        return attrs.evolve(self, older=older, latest=latest, loose=loose, outputs=outputs)

    def whole(self) -> Block:
        """All that it keeps, in the order told."""
        nothing = Block.of(self.domain.nobody(), np.empty((0, len(COUNTERS)), np.int64))
        latest = Block.join([nothing, *self.latest, *([self._packed()] if self.loose else [])])
        places, better = np.arange(len(latest)), latest.improvements(self.best)
        places = places[len(places) - int(min(len(places), self._most_latest(len(better)))) :]
        latest = latest[places]
        before = better.starts[:, 0] < latest.starts[:1, 0].min(initial=2**62)
        return Block.join([self._thinned([*self.older, better[before.nonzero()[0]]]), latest])

    def columns[X](self, space: Space[Domain, X], sign: float) -> dict[str, Column]:
        """The record as a table. A failure's value and violation are NaN."""
        whole = self.whole()
        table: dict[str, Column] = dict(zip(COUNTERS, whole.starts.T, strict=True))
        table |= score_columns(whole.told.scores, sign)
        table |= zip(self.names, whole.outputs.T, strict=False)
        return with_variables(table, space, whole.told.rows)

    @property
    def _capacity(self) -> int:
        """In results."""
        return max(4, CAPACITY // (self.domain.width + len(OWN_COLUMNS) + len(self.names)))

    def _most_latest(self, reserved: int = 0) -> float:
        if self.keep:
            return 0 if self.keep == "improvements" else math.inf
        kept = sum(map(len, self.older))
        return self._capacity - min(kept + reserved, self._capacity // 2)

    def _packed(self) -> Block:
        rows, keys, ids, sizes, spent = zip(*self.loose, strict=True)
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        starts = np.array([ids, ids, sizes, spent], np.int64).T
        starts[:, 0] = self.evaluations + 1 + lengths.cumsum() - lengths
        starts[:, 3] //= np.maximum(starts[:, 2], 1)
        told = Population(_joined(rows), Scores(_joined(keys)))
        outputs, ends = np.full((len(told), len(self.names)), np.nan), lengths.cumsum()
        for place, some in self.outputs.items():
            outputs[ends[place] - len(some) : ends[place], : some.shape[1]] = some
        return Block(told, starts, lengths, outputs)

    def _pack(self) -> None:
        self.latest.append(block := self._packed())
        self.evaluations, self.loose, self.room = self.evaluations + len(block), [], _BLOCK
        self.outputs = {}
        if self.keep is True:
            return
        spare = sum(map(len, self.latest)) - self._most_latest()
        while self.latest and spare >= len(self.latest[0]):
            spare -= len(block := self.latest.popleft())
            if block.told.scores.at(block.told.scores.best()) < self.best:
                self._retain(block.improvements(self.best))

    def _retain(self, improvements: Block) -> None:
        self.best = improvements.told.scores.at(-1)
        self.older.append(improvements)
        crowded = len(self.older) > _PIECES or sum(map(len, self.older)) > self._capacity // 2
        if crowded and not self.keep:
            self.older = [self._thinned(self.older)]

    def _thinned(self, improvements: list[Block]) -> Block:
        """Where there are too many to keep, every other one, counted from the last."""
        kept = Block.join(improvements)
        while not self.keep and len(kept) > self._capacity // 2:
            kept = kept[np.arange(len(kept))[::-2][::-1]]
        return kept


def score_columns(scores: Scores, sign: float) -> dict[str, Column]:
    """The columns `value` and `violation`."""
    return {
        "value": np.where(scores.failed, np.nan, sign * scores.values),
        "violation": np.where(scores.failed, np.nan, scores.violations),
    }


def with_variables[X](
    table: dict[str, Column], space: Space[Domain, X], rows: Rows
) -> dict[str, Column]:
    """A table with the columns of some points, renamed where it has such a name already."""
    return table | {f"x.{n}" if n in table else n: c for n, c in space.columns(rows).items()}


def as_lists(table: Mapping[str, Column]) -> dict[str, list[object]]:
    """A table with Python's own numbers in the place of arrays."""
    return {name: [*c.tolist()] if isinstance(c, np.ndarray) else c for name, c in table.items()}


def _widened(outputs: Floats, width: int) -> Floats:
    missing = width - outputs.shape[1]
    return np.hstack([outputs, np.full((len(outputs), missing), np.nan)]) if missing else outputs


def _joined(parts: tuple[Rows, ...]) -> Rows:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
