"""The domain of trees: rows of opcodes in prefix order, padded with zeros."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.domain import Domain
from evotell.core.state import state

ROOT = 0
"""The type of a whole tree. Types are numbered."""

_DEEPEST_RAMP = 4
_UNLIMITED = 0.05  # the share of random trees that have no limit on depth
_STOPS = (True, True, False, False, False)  # at two nodes in five, a branch that may stop does
_MANY = 1e18


@state
@attrs.frozen
class Symbol:
    """A primitive, a variable, or all constants of a type, which have an opcode each, in order."""

    opcode: int
    count: int
    takes: tuple[int, ...]
    gives: int


def least_sizes(symbols: Sequence[Symbol], types: int) -> list[float]:
    """The nodes in the smallest tree of each type, or infinity if there is none."""
    least = [math.inf] * types
    for _ in range(types):
        for symbol in symbols:
            size = 1 + sum(least[taken] for taken in symbol.takes)
            least[symbol.gives] = min(least[symbol.gives], size)
    return least


@state
class Grammar(Domain):
    """The well-typed trees of at most `max_size` nodes."""

    searched_as: ClassVar[str] = "Trees"

    symbols: list[Symbol]
    least: list[int]
    """By type: see `least_sizes`."""
    max_size: int
    arities: Ints = attrs.field(init=False)
    """By opcode."""
    types: Ints = attrs.field(init=False)
    """By opcode. The padding's is -1."""
    _symbol_of: Ints = attrs.field(init=False)
    _smallest: list[list[Symbol]] = attrs.field(init=False)
    """By type: the roots of its smallest trees, which are its leaves if it has any."""
    _larger: list[list[tuple[Symbol, int]]] = attrs.field(init=False)
    """By type: the other roots, each with the nodes that it needs beyond the least."""

    def __attrs_post_init__(self) -> None:
        counts = [1, *(symbol.count for symbol in self.symbols)]
        self.arities = np.repeat([0, *(len(symbol.takes) for symbol in self.symbols)], counts)
        self.types = np.repeat([-1, *(symbol.gives for symbol in self.symbols)], counts)
        self._symbol_of = np.repeat(np.arange(-1, len(self.symbols)), counts)
        self._smallest, self._larger = [[] for _ in self.least], [[] for _ in self.least]
        for symbol in self.symbols:
            if extra := 1 + sum(self.least[t] for t in symbol.takes) - self.least[symbol.gives]:
                self._larger[symbol.gives].append((symbol, extra))
            else:
                self._smallest[symbol.gives].append(symbol)

    @property
    def width(self) -> int:
        """The most nodes in a tree."""
        return self.max_size

    @property
    def cardinality(self) -> float:
        """How many trees there are, counted as far as 1e18."""
        # Each pass counts the trees that are one level deeper, by type and size.
        counts, total = np.zeros((len(self.least), self.max_size + 1)), -1.0
        while total < (total := counts.sum()) and counts[ROOT].sum() < _MANY:
            shallower, counts = counts, np.zeros_like(counts)
            for symbol in self.symbols:
                root = np.array([0.0, symbol.count])
                trees = reduce(np.convolve, shallower[list(symbol.takes)], root)
                counts[symbol.gives, : len(trees)] += trees[: self.max_size + 1]
            counts = np.minimum(counts, _MANY)
        return min(float(counts[ROOT].sum()), _MANY)

    @property
    def moves(self) -> int:
        """The number of ways to change one node of a tree."""
        return self.max_size * len(self.symbols)

    def points(self, uniforms: Floats) -> Rows:
        """Random trees, ramped half-and-half. A few have no limit on depth, so any tree can come.

        They are not uniform: nearly all trees have nearly the largest size, and are of no use.
        """
        rows = np.zeros((len(uniforms), self.max_size), np.int32)
        for row, numbers in zip(rows, uniforms, strict=True):
            ramp, half = numbers[:2].tolist()
            depth = 1 + int(ramp / (1 - _UNLIMITED) * _DEEPEST_RAMP)
            depth, full = (self.max_size, False) if depth > _DEEPEST_RAMP else (depth, half < 0.5)
            tree = self._grow(ROOT, depth, self.max_size, numbers[2:], full=full)
            row[: len(tree)] = tree
        return rows

    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """The tree with one node changed or, as often, a new subtree at most `radius` deep."""
        if uniforms.item(0) < 0.5:
            return self.change_node(row, uniforms[1:])
        return self.change_subtree(row, uniforms[1:], max(1, int(radius or 2)))

    def change_node(self, row: Rows, uniforms: Floats) -> Rows:
        """The tree with a node replaced by one of the same types. Constants move by steps."""
        place, choice, side = uniforms[:3].tolist()
        at = int(place * np.count_nonzero(row))
        old, changed = self.symbols[self._symbol_of[row[at]]], row.copy()
        if old.count > 1 and choice < 0.8:
            # Steps of every order of magnitude are equally likely.
            step = int(math.copysign(old.count ** (choice / 0.8), side - 0.5))
            changed[at] = old.opcode + (row.item(at) - old.opcode + step) % old.count
        elif alike := [
            symbol
            for symbol in self.symbols
            if symbol is not old and symbol.takes == old.takes and symbol.gives == old.gives
        ]:
            new, rest = _choose(alike, side)
            changed[at] = new.opcode + int(rest * new.count)
        return changed

    def change_subtree(self, row: Rows, uniforms: Floats, depth: int) -> Rows:
        """The tree with a subtree replaced by a random one. It takes `width` + 1 uniforms."""
        size = int(np.count_nonzero(row))
        start = int(uniforms.item(0) * size)
        end = start + 1 + int(((self.arities[row[start:size]] - 1).cumsum() < 0).argmax())
        room = self.max_size - size + end - start
        grown = self._grow(self.types.item(row[start]), depth, room, uniforms[1:], full=False)
        changed = np.zeros_like(row)
        tree = np.concatenate([row[:start], grown, row[end:size]])
        changed[: len(tree)] = tree
        return changed

    def _grow(
        self, gives: int, depth: int, room: int, uniforms: Floats, *, full: bool
    ) -> list[int]:
        """A tree of at most `room` nodes. Its branches reach `depth`, or may stop short of it."""
        tree: list[int] = []
        slots, spare = [(gives, depth)], room - self.least[gives]
        while slots:
            gives, depth = slots.pop()
            stops, uniform = _choose(_STOPS, uniforms.item(len(tree)))
            larger = self._larger[gives] if depth > 0 and (full or not stops) else []
            if fitting := [option for option in larger if option[1] <= spare]:
                (symbol, extra), uniform = _choose(fitting, uniform)
                spare -= extra
            else:
                symbol, uniform = _choose(self._smallest[gives], uniform)
            tree.append(symbol.opcode + int(uniform * symbol.count))
            slots += [(taken, depth - 1) for taken in reversed(symbol.takes)]
        return tree


def _choose[T](options: Sequence[T], uniform: float) -> tuple[T, float]:
    """An option, and what is left of the uniform number: it is uniform again."""
    index, rest = divmod(uniform * len(options), 1)
    return options[int(index)], rest
