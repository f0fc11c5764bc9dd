"""The kinds of named parameter, each of which maps one coordinate in [0, 1] to its values."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import Enum
from fractions import Fraction
from numbers import Real

import numpy as np

from evotell.spaces.cube import MAX_LEVELS, Cube

_MAX_LOG_STEPS = 10**12  # the logarithms of neighbouring values must be distinct floats
# Reals drop the digits that scaling blurs, so that a guess of 0.01 comes back as 0.01.
DIGITS = 14
OPEN_GAP = 1e-13  # the share of the range that is kept clear of an open bound


class Axis(ABC):
    """The values of one parameter. Its `str` describes them in full."""

    levels: int
    """The number of cells: 0 for a real, and 1 for a parameter that is pinned."""
    span: float = 1.0
    """The length in the user's units."""
    ordered: bool = True
    """Whether neighbouring values have something in common."""

    @property
    def domain(self) -> Cube:
        """Its part of a cube, which has no axis if it is pinned."""
        width = int(self.levels != 1)
        spans, levels = np.full(width, self.span, np.float64), np.full(width, self.levels, np.int64)
        return Cube(spans, levels, np.full(width, not self.ordered))

    @abstractmethod
    def value(self, coordinate: float, /) -> object:
        """The value at a coordinate, which is a cell's centre if there are cells."""

    @abstractmethod
    def coordinate(self, value: object, /) -> float | None:
        """Where a value lies, or None if it is not one of this parameter's."""

    def _centre(self, cell: int) -> float:
        return (cell + 0.5) / self.levels


class Reals(Axis):
    """Floats between bounds, on a linear or a logarithmic scale."""

    def __init__(
        self,
        low: float,
        high: float,
        *,
        log: bool = False,
        open_low: bool = False,
        open_high: bool = False,
    ) -> None:
        low, high = float(low) + 0.0, float(high) + 0.0
        self._text = f"{'[('[open_low]}{low}, {high}{'])'[open_high]}{' log' * log}"
        self._low = math.nextafter(low, math.inf) if open_low else low
        self._high = math.nextafter(high, -math.inf) if open_high else high
        _check_range(self._text, self._low, self._high)
        if log and low <= 0:
            raise ValueError(f"a log scale needs a lower bound above 0, got {low}")
        self._log = log
        self._start = math.log(low) if log else low
        self._length = (math.log(high) if log else high) - self._start
        self.levels: int = 0 if self._length else 1
        self.span: float = high - low
        self._decimals = DIGITS - math.ceil(math.log10(self._length or 1))
        # The float next to an open bound at 0 would overflow the user's 1 / x.
        self._least, self._most = self._low, self._high
        self._least, self._most = (
            self.value(OPEN_GAP) if open_low else low,
            self.value(1 - OPEN_GAP) if open_high else high,
        )

    def __str__(self) -> str:
        return self._text

    def value(self, coordinate: float, /) -> float:
        """The float at a coordinate."""
        if not 0 < coordinate < 1:
            return self._most if coordinate > 0 else self._least
        x = self._start + coordinate * self._length
        x = float(f"{math.exp(x):.{DIGITS - 1}g}") if self._log else round(x, self._decimals)
        return self._least if x <= self._least else min(x + 0.0, self._most)

    def coordinate(self, value: object, /) -> float | None:
        """Where a float lies."""
        if not isinstance(value, Real) or not self._low <= (x := float(value)) <= self._high:
            return None
        return ((math.log(x) if self._log else x) - self._start) / (self._length or 1)


class Steps(Axis):
    """The ints or floats low, low + step and so on, up to high."""

    def __init__(
        self, kind: type[int] | type[float], low: Fraction, high: Fraction, step: Fraction
    ) -> None:
        _check_range(f"{kind(low)} to {kind(high)}", low, high)
        if step <= 0:
            raise ValueError(f"its step must be positive, got {kind(step)}")
        self._whole = kind is int
        self._count = (high - low) // step + 1
        if self._count > MAX_LEVELS:
            raise ValueError("it has over 1e15 values")
        # Counting in a common unit is exact: three times 0.1 is 0.3.
        self._unit = math.lcm(low.denominator, step.denominator)
        self._low, self._step = int(low * self._unit), int(step * self._unit)
        self.levels: int = self._count
        self.span: float = float(self._count * step)
        self._text = f"{self._nth(0)} to {self._nth(self._count - 1)} by {kind(step)}"

    def __str__(self) -> str:
        return self._text

    def value(self, coordinate: float, /) -> float:
        """The number in a cell."""
        return self._nth(int(coordinate * self.levels))

    def coordinate(self, value: object, /) -> float | None:
        """The centre of a number's cell."""
        index = self._index(value)
        return None if index is None else self._centre(index)

    def _nth(self, index: int) -> float:
        units = self._low + index * self._step
        return units if self._whole else units / self._unit

    def _index(self, value: object) -> int | None:
        if not isinstance(value, Real) or not math.isfinite(value):
            return None
        index = round((exact(value) * self._unit - self._low) / self._step)
        if not 0 <= index < self._count:
            return None
        slack = 0 if self._whole else 1e-8 * self._step / self._unit
        return index if abs(exact(value) - exact(self._nth(index))) <= slack else None


class LogSteps(Steps):
    """Steps, each of which has the share of the axis that rounding a log-uniform real gives it.

    The cells are as narrow as the highest value's share, so that low values take several each.
    """

    def __init__(
        self, kind: type[int] | type[float], low: Fraction, high: Fraction, step: Fraction
    ) -> None:
        super().__init__(kind, low, high, step)
        if low < step:
            raise ValueError(f"a log scale needs a lower bound above 0, got {kind(low)}")
        if high > step * _MAX_LOG_STEPS:
            raise ValueError("on a log scale, its upper bound must be at most 1e12 steps")
        self._edge = float(low / step) - 0.5  # where the first value's share begins, in steps
        self._length = math.log1p(self._count / self._edge)
        narrowest = math.log1p(1 / (self._edge + self._count - 1))
        self.levels: int = 1 if self._count == 1 else math.ceil(1.05 * self._length / narrowest)
        self._text += " log"

    def value(self, coordinate: float, /) -> float:
        """The number in a cell."""
        return self._nth(int(self._edge * math.expm1(coordinate * self._length)))

    def coordinate(self, value: object, /) -> float | None:
        """The centre of the middle one of a number's cells."""
        index = self._index(value)
        if index is None:
            return None
        middle = (math.log1p(index / self._edge) + math.log1p((index + 1) / self._edge)) / 2
        return self._centre(int(middle / self._length * self.levels))


class Choices(Axis):
    """Listed values, which have no order unless that is said."""

    def __init__(self, options: Iterable[object], *, ordered: bool = False) -> None:
        self.ordered: bool = ordered
        self.options: tuple[object, ...] = tuple(options)
        self.listed: tuple[object, ...] = self.options
        """The options in the order in which they were given."""
        if not self.options:
            raise ValueError("there is nothing to choose from")
        self.levels: int = len(self.options)
        self.span: float = float(self.levels)

    @staticmethod
    def ranked(options: Iterable[object]) -> Choices:
        """Choices that rise in order if they are all numbers."""
        choices = Choices(options)
        sizes = [n for n in map(plain, choices.listed) if type(n) in (int, float) and n == n]  # noqa: PLR0124
        if len(sizes) == choices.levels > 1:
            ranking = np.array(sizes, object).argsort(kind="stable")
            choices.options, choices.ordered = tuple(choices.listed[i] for i in ranking), True
        return choices

    def __str__(self) -> str:
        listed = ", ".join(repr(plain(option)) for option in self.options)
        return f"{{{listed}}}{' in order' * self.ordered}"

    def value(self, coordinate: float, /) -> object:
        """The option in a cell."""
        return self.options[int(coordinate * self.levels)]

    def coordinate(self, value: object, /) -> float | None:
        """The centre of an option's cell. One of the same type comes first, since 1 == True."""
        cells = [i for i, o in enumerate(self.options) if o is value or plain(o) == plain(value)]
        cells.sort(key=lambda cell: type(self.options[cell]) is not type(value))
        return self._centre(cells[0]) if cells else None


def plain(value: object) -> object:
    """A value, or what it stands for if it is a member of an Enum."""
    return value.value if isinstance(value, Enum) else value


def exact(number: object) -> Fraction:
    """A finite number as the user wrote it: 0.1 is one tenth."""
    return Fraction(int(number) if isinstance(number, int) else str(number))


def _check_range(text: str, low: float | Fraction, high: float | Fraction) -> None:
    if not math.isfinite(high - low):
        raise ValueError(f"its range must be finite, got {text}")
    if low > high:
        raise ValueError(f"no value lies in its range, {text}")
