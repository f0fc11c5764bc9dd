"""A run's record of evaluations in the user's terms. Decoding waits until something reads it."""

from collections import deque
from collections.abc import Mapping
from functools import cached_property

import attrs
import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.domain import Domain
from evotell.core.space import Column, Space
from evotell.driver.records.history import COUNTERS, Block, History, as_lists
lazy from evotell.driver.records.bounds import Side, ranges_of, sides_of
lazy from evotell.spaces.bits import BitStrings
lazy from evotell.spaces.cube import Cube

_NUMBERS = 2**17
"""Roughly the most that one part of a sample decodes."""
_PART, _SPREAD = 1000, 256  # points


@attrs.frozen(eq=False)
class Sample:
    """As much of a record as a report or a model can use, however long the run was."""

    table: Mapping[str, Column]
    """Some of the history's rows: early ones, improvements, failures, and others from all over."""
    recorded: int
    """How many rows the history has."""
    spread: Mapping[str, Column]
    """Each parameter's values at points that cover the space evenly.

    It is empty if a column means nothing by itself, as a place in an order does not.
    """
    ranges: Mapping[str, tuple[float, float]] = frozendict()
    """The ends that those points do not reach. They are infinite where there is no bound."""
    arrangements: tuple[Ints, ...] = ()
    """The items of each order and subset among the parameters, at those points."""


class Record:
    """The history of a run so far, and the rows of the points that it found, the best first."""

    def __init__[X](
        self, history: History, space: Space[Domain, X], sign: float, *found: Rows
    ) -> None:
        self.maximize: bool = sign < 0
        self._history, self._space, self._sign = history.snapshot(), space, sign
        self._found = np.concatenate(found or [space.domain.nobody().rows])

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The whole history."""
        return self._history.columns(self._space, self._sign)

    @cached_property
    def found(self) -> dict[str, list[object]]:
        """The points that it found, under the names of the history's columns."""
        return as_lists(self._variables(self._found))

    @cached_property
    def point(self) -> dict[str, object]:
        """The first of them, if there is one."""
        return {name: column[0] for name, column in self.found.items() if column}

    @cached_property
    def at_bounds(self) -> dict[str, Side]:
        """Those of its parameters that lie at a bound."""
        sides = sides_of(self._space, self._found[0]) if len(self._found) else {}
        names = list(self.point) if sides else []
        return {names[place]: side for place, side in sides.items()}

    @cached_property
    def sample(self) -> Sample:
        """A part of the history, which is all of it if it is short."""
        domain, whole = self._space.domain, self._history.whole()
        count = min(max(_NUMBERS // max(domain.width, 1), 2), _PART)
        table = self.columns if len(whole) <= 3 * count else self._table(_picked(whole, count))
        if not isinstance(domain, Cube | BitStrings):
            return Sample(table, len(whole), {})
        # A Latin hypercube that reaches from bound to bound.
        ladder = np.linspace(0, 1 - 2**-53, min(count, _SPREAD))[:, None].repeat(domain.draws, 1)
        rows = domain.points(np.random.default_rng(0).permuted(ladder, axis=0))
        names = list(spread := self._variables(rows))
        ranges = {names[place]: ends for place, ends in ranges_of(self._space, rows).items()}
        blocks = domain.arrangements if isinstance(domain, Cube) else ()
        items = tuple(block.items(rows[:, block.axes]) for block in blocks)
        return Sample(table, len(whole), spread, ranges, items)

    def __getstate__(self) -> dict[str, object]:
        """A space may not pickle, so all that it would decode goes in its place."""
        shown = ("maximize", "columns", "found", "at_bounds", "sample")
        return {name: getattr(self, name) for name in shown}

    def _table(self, block: Block) -> dict[str, Column]:
        some = attrs.evolve(self._history, keep=True, older=[block], latest=deque(), loose=[])
        return some.columns(self._space, self._sign)

    def _variables(self, rows: Rows) -> dict[str, Column]:
        """The columns of some points. A history has them last, and may have renamed some."""
        columns, outputs = self._space.columns(rows), np.empty((0, len(self._history.names)))
        empty = Block.of(self._space.domain.nobody(), np.empty((0, len(COUNTERS)), int), outputs)
        return dict(zip(list(self._table(empty))[-len(columns) :], columns.values(), strict=True))


def _picked(whole: Block, count: int) -> Block:
    """Up to `count` results of each kind. Early ones count, since they range most widely."""
    scores, places = whole.told.scores, np.arange(len(whole))
    improvements = np.append(0, np.flatnonzero(scores[1:].beats(scores.running_best()[:-1])) + 1)
    early = np.geomspace(1, len(whole), count).astype(np.int64) - 1
    kinds = improvements, places[scores.failed], places, early
    return whole[np.unique(np.concatenate([_thinned(kind, count) for kind in kinds]))]


def _thinned(places: Ints, count: int) -> Ints:
    """At most so many of some places, evenly spaced from the first to the last."""
    return places[np.linspace(0, len(places) - 1, min(count, len(places))).round().astype(np.int64)]
