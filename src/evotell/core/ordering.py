"""The one ordering of results: feasible first, then by violation, then by value, failures last.

Lower is better everywhere inside the library; the driver turns the sign for those who maximize.
"""

import cmath
import itertools
import math
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evotell.core.arrays import Floats, Ints, Mask, Rows
from evotell.core.state import state


class Score(NamedTuple):
    """One result. Scores compare with `<`, and the lesser is the better."""

    violation: float
    value: float

    @staticmethod
    def of(value: float, violation: float = 0.0) -> Score:
        """The score of a told result, in which NaN is a failure."""
        if math.isnan(value) or math.isnan(violation):
            return FAILED
        return Score(min(violation, _WORST_VIOLATION) if violation > 0 else 0.0, value)

    @property
    def usable(self) -> bool:
        """Whether the value can go into arithmetic: it is feasible and finite."""
        return self.violation == 0 and self.value < math.inf


FAILED = Score(math.inf, math.inf)
_WORST_VIOLATION = sys.float_info.max


@state
class Scores:
    """The results of many points.

    Each is held as the complex number violation + i·value. numpy orders complex numbers by their
    real parts and then by their imaginary parts, so one sort or comparison applies the whole rule.
    """

    keys: NDArray[np.complex128]

    @staticmethod
    def of(values: Floats, violations: Floats | None = None) -> Scores:
        """The scores of told results, in which NaN is a failure."""
        keys = np.zeros(len(values), np.complex128)
        keys.imag = values
        if violations is not None:
            keys.real = violations.clip(0, _WORST_VIOLATION)
        if len(keys) and cmath.isnan(keys.item(keys.argmin())):  # argmin stops at a NaN
            keys[np.isnan(keys)] = complex(*FAILED)
        return Scores(keys)

    @staticmethod
    def repeat(score: Score, count: int) -> Scores:
        """One score, so many times."""
        return Scores(np.full(count, complex(*score)))

    @staticmethod
    def listed(scores: list[Score]) -> Scores:
        """Some scores, in order."""
        return Scores(np.array([complex(*score) for score in scores], np.complex128))

    @staticmethod
    def join(*parts: Scores) -> Scores:
        """The scores of all the parts, in order."""
        return parts[0].followed_by(parts[1:])

    def followed_by(self, others: tuple[Scores, ...]) -> Scores:
        """These and then the others."""
        return Scores(np.concatenate([self.keys, *[part.keys for part in others]]))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, which: Ints | Mask | slice) -> Scores:
        return Scores(self.keys[which])

    def __setitem__(self, which: Ints | Mask | slice, scores: Scores) -> None:
        self.keys[which] = scores.keys

    def at(self, index: int) -> Score:
        """The score of one point."""
        key = self.keys.item(index)
        return tuple.__new__(Score, (key.real, key.imag))  # twice as fast as Score(), on a hot path

    def each(self) -> list[Score]:
        """The score of every point."""
        pairs = zip(self.violations.tolist(), self.values.tolist(), strict=True)
        return list(map(tuple.__new__, itertools.repeat(Score), pairs))

    def put(self, index: int, score: Score) -> None:
        """Set the score of one point."""
        self.keys[index] = complex(*score)

    @property
    def values(self) -> Floats:
        """The values alone. A failure's is infinite."""
        return self.keys.imag

    @property
    def objectives(self) -> Floats:
        """The values as a matrix, with a column for each objective."""
        return self.values[:, None]

    @property
    def violations(self) -> Floats:
        """The violations alone: 0 where feasible, and infinite for a failure."""
        return self.keys.real

    @property
    def failed(self) -> Mask:
        """Which evaluations failed."""
        return np.isinf(self.violations)

    @property
    def usable(self) -> Mask:
        """Which values can go into arithmetic: those that are feasible and finite."""
        usable: Mask = (self.violations == 0) & (self.values < math.inf)
        return usable

    def best(self) -> int:
        """The index of the best, the first among ties."""
        return int(self.keys.argmin())

    def order(self) -> Ints:
        """The indices from the best to the worst. Ties keep their order."""
        if len(self.keys) > 300 and not self.violations.any():
            # This sort is many times as fast, but may order ties differently on each processor.
            order = self.values.argsort()
            ordered = self.values[order]
            if (ordered[1:] != ordered[:-1]).all():
                return order
        return self.keys.argsort(kind="stable")

    def ranks(self) -> Floats:
        """Each one's place, from 0 for the best. Ties share the mean of their places."""
        ordered = np.sort(self.keys)
        first, last = ordered.searchsorted(self.keys), ordered.searchsorted(self.keys, "right") - 1
        return (first + last) / 2

    def beats(self, other: Scores | Score) -> Mask:
        """Where these are strictly better than the others."""
        return np.less(self.keys, other.keys if isinstance(other, Scores) else complex(*other))

    def ties(self, other: Scores | Score) -> Mask:
        """Where these are just as good as the others."""
        return np.equal(self.keys, other.keys if isinstance(other, Scores) else complex(*other))

    def running_best(self) -> Scores:
        """The best so far at each index."""
        return Scores(np.minimum.accumulate(self.keys))


@state
class Population:
    """Points and their scores."""

    rows: Rows
    scores: Scores

    @staticmethod
    def single(row: Rows, score: Score) -> Population:
        """A population of one point."""
        return Population(row[None], Scores.repeat(score, 1))

    @staticmethod
    def join(*parts: Population) -> Population:
        """The members of all the parts, in order."""
        rows = np.concatenate([part.rows for part in parts])
        return Population(rows, Scores.join(*(part.scores for part in parts)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Ints | Mask | slice) -> Population:
        return Population(self.rows[which], self.scores[which])

    def fittest(self, count: int | None = None) -> Population:
        """A copy of the best `count` members, or of all, the best first."""
        return self[self.scores.order()[:count]]
