"""The small changes to an order: reversing a stretch, shifting one, and swapping two items.

Each is made of up to three reversals, and breaks and joins up to four pairs of neighbours. The
last place counts as a neighbour of the first. None depends on the order itself, so that they can
be drawn in bulk.
"""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, pick
from evotell.core.state import state
from evotell.core.stream import Stream

_DRAWN = 1024

type _Pairs = Sequence[tuple[Ints, Ints]]
type Kind = Callable[[Ints, Ints, Floats], tuple[_Pairs, _Pairs, _Pairs]]
"""From first and last places: the stretches to reverse, the pairs joined, and those broken."""


def _reversals(first: Ints, last: Ints, uniforms: Floats) -> tuple[_Pairs, _Pairs, _Pairs]:
    before, after = first - 1, last + 1
    return [(first, after)], [(before, last), (first, after)], [(before, first), (last, after)]


def _shifts(first: Ints, last: Ints, uniforms: Floats) -> tuple[_Pairs, _Pairs, _Pairs]:
    """A head and a tail change places. One of them is mostly short, and may be turned round."""
    before, after = first - 1, last + 1
    length = ((after - first) ** (uniforms[0] * uniforms[1])).astype(np.int64)
    short_head, turned = uniforms[2] < 0.5, uniforms[3] < 0.5
    cut = np.where(short_head, first + length, after - length).clip(first + 1, last)
    turn_head, turn_tail = turned & short_head, turned & ~short_head
    head = np.where(turn_head, (cut - 1, first), (first, cut - 1))
    tail = np.where(turn_tail, (last, cut), (cut, last))
    # Reversing the whole turns both parts, so each that is to keep its direction is turned first.
    reverse = [(np.where(turn_head, cut, first), cut), (cut, np.where(turn_tail, cut, after))]
    joined = [(before, tail[0]), (tail[1], head[0]), (head[1], after)]
    return [*reverse, (first, after)], joined, [(before, first), (cut - 1, cut), (last, after)]


def _swaps(first: Ints, last: Ints, uniforms: Floats) -> tuple[_Pairs, _Pairs, _Pairs]:
    outer = _reversals(first, last, uniforms)
    inner = _reversals(first + 1, last - 1, uniforms)
    # Turning the inside back parts each end from its old inner neighbour, if there is an inside.
    near = last - first == 1
    joined = [
        (np.where(near, c, a), np.where(near, d, b))
        for (a, b), (c, d) in zip(*inner[1:], strict=True)
    ]
    return [*inner[0], *outer[0]], [*outer[1], *joined], [*outer[2], *inner[2]]


KINDS: tuple[Kind, ...] = (_reversals, _shifts, _swaps)


@state
@attrs.frozen(eq=False)
class Moves:
    """Many moves of one kind, a row each."""

    stretches: Ints
    """The start and stop of each reversal."""
    pairs: Ints
    """Two rows of places, in which each column is a pair: those joined, and then those broken."""
    luck: Floats
    """The rise that each may cause and still be accepted, in units of the temperature."""

    @staticmethod
    def draw(kind: Kind, length: int, stream: Stream) -> Moves:
        """Moves between uniformly random places of an order."""
        uniforms = stream.uniform((7, _DRAWN))
        one = pick(uniforms[0], length)
        other = (one + 1 + pick(uniforms[1], length - 1)) % length
        first, last = np.minimum(one, other), np.maximum(one, other)
        stretches, joined, broken = map(np.array, kind(first, last, uniforms[3:]))
        # A move that spans the whole ring has no outside, and is taken to change no pair.
        pairs = np.concatenate([np.where(last - first == length - 1, broken, joined), broken])
        return Moves(
            stretches.transpose(2, 0, 1).copy(), (pairs % length).T.copy(), -np.log1p(-uniforms[2])
        )

    def __len__(self) -> int:
        return len(self.luck)

    def apply(self, index: int, order: Rows) -> Rows:
        """A copy of an order, changed by one move."""
        moved = order.copy()
        for start, stop in self.stretches[index].tolist():
            moved[start:stop] = moved[start:stop][::-1]
        return moved
