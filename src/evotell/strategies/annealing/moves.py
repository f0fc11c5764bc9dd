"""The small changes to an order: reversals, shifts of a stretch or of one item, and swaps.

Each is made of up to three reversals, and breaks and joins up to four pairs of neighbours. The
last place counts as a neighbour of the first. None depends on the order itself, so that they can
be drawn in bulk.
"""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows, pick
from evotell.core.state import state
from evotell.core.stream import Stream

_DRAWN = 512

type _Pairs = Sequence[tuple[Ints, Ints]]
type _Parts = tuple[_Pairs, _Pairs, _Pairs]
type Kind = Callable[[Ints, Ints, Floats], _Parts]
"""From two places: the stretches to reverse, the pairs joined, and those broken."""


def _reversals(one: Ints, other: Ints, uniforms: Floats) -> _Parts:
    return _reversed(np.minimum(one, other), np.maximum(one, other))


def _reversed(first: Ints, last: Ints) -> _Parts:
    before, after = first - 1, last + 1
    return [(first, after)], [(before, last), (first, after)], [(before, first), (last, after)]


def _shifts(one: Ints, other: Ints, uniforms: Floats) -> _Parts:
    """The stretch that starts at one place goes to the other. Most are short, and half turn."""
    length = ((abs(other - one) + 1) ** (uniforms[0] * uniforms[1])).astype(np.int64)
    return _shifted(one, other, length, uniforms[2] < 0.5)


def _insertions(one: Ints, other: Ints, uniforms: Floats) -> _Parts:
    return _shifted(one, other, np.ones_like(one), np.zeros_like(one, bool))


def _shifted(one: Ints, other: Ints, length: Ints, turned: Mask) -> _Parts:
    """A head and a tail change places."""
    first, last, forward = np.minimum(one, other), np.maximum(one, other), one < other
    before, after = first - 1, last + 1
    cut = np.where(forward, first + length, after - length).clip(first + 1, last)
    turn_head, turn_tail = turned & forward, turned & ~forward
    head = np.where(turn_head, (cut - 1, first), (first, cut - 1))
    tail = np.where(turn_tail, (last, cut), (cut, last))
    # Reversing the whole turns both parts, so each that is to keep its direction is turned first.
    reverse = [(np.where(turn_head, cut, first), cut), (cut, np.where(turn_tail, cut, after))]
    joined = [(before, tail[0]), (tail[1], head[0]), (head[1], after)]
    return [*reverse, (first, after)], joined, [(before, first), (cut - 1, cut), (last, after)]


def _swaps(one: Ints, other: Ints, uniforms: Floats) -> _Parts:
    first, last = np.minimum(one, other), np.maximum(one, other)
    outer, inner = _reversed(first, last), _reversed(first + 1, last - 1)
    # Turning the inside back parts each end from its old inner neighbour, if there is an inside.
    near = last - first == 1
    joined = [
        (np.where(near, c, a), np.where(near, d, b))
        for (a, b), (c, d) in zip(*inner[1:], strict=True)
    ]
    return [*inner[0], *outer[0]], [*outer[1], *joined], [*outer[2], *inner[2]]


KINDS: tuple[Kind, ...] = (_reversals, _shifts, _swaps, _insertions)
REVERSAL, SHIFT, SWAP, INSERTION = range(len(KINDS))


@state
@attrs.frozen(eq=False)
class Moves:
    """Many moves of one kind, a row each."""

    hops: Ints
    """Each one's two places as a column, from and to. A swap has a second column, the way back."""
    stretches: Ints
    """The start and stop of each reversal."""
    pairs: Ints
    """Two rows of places, in which each column is a pair: those joined, and then those broken."""
    luck: Floats
    """The rise that each may cause and still be accepted, in units of the temperature."""

    @staticmethod
    def draw(kind: Kind, length: int, stream: Stream) -> Moves:
        """Moves between uniformly random places of an order."""
        uniforms = stream.uniform((6, _DRAWN))
        one = pick(uniforms[0], length)
        other = (one + 1 + pick(uniforms[1], length - 1)) % length
        hops = np.array([(one, other), (other, one)][: 2 if kind is _swaps else 1])
        stretches, joined, broken = map(np.array, kind(one, other, uniforms[3:]))
        # A move that spans the whole ring has no outside, and is taken to change no pair.
        pairs = np.concatenate([np.where(abs(other - one) == length - 1, broken, joined), broken])
        return Moves(
            hops.T.copy(),
            stretches.transpose(2, 0, 1).copy(),
            (pairs % length).T.copy(),
            -np.log1p(-uniforms[2]),
        )

    def __len__(self) -> int:
        return len(self.luck)

    def apply(self, index: int, order: Rows) -> Rows:
        """A copy of an order, changed by one move."""
        moved = order.copy()
        for start, stop in self.stretches[index].tolist():
            moved[start:stop] = moved[start:stop][::-1]
        return moved
