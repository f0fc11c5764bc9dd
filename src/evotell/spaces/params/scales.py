"""Numbers that do not lie between two plain bounds."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from evotell.spaces.around import Around
from evotell.spaces.blocks import Plateau
from evotell.spaces.compound import with_block
from evotell.spaces.cube import Cube
from evotell.spaces.params.axes import DIGITS, OPEN_GAP, Axis

_ZERO = 0.1  # the share of an axis that stands for 0


class OrZero(Axis):
    """0, and above it the values of a logarithmic axis."""

    def __init__(self, positive: Axis, zero: float = 0.0) -> None:
        self._positive, self._zero = positive, zero
        cells = math.ceil(positive.levels * _ZERO / (1 - _ZERO))
        self.levels: int = positive.levels + cells
        self.span: float = positive.span
        self._edge = cells / self.levels if cells else _ZERO

    def __str__(self) -> str:
        return f"{self._zero} or {self._positive}"

    @property
    def domain(self) -> Cube:
        """The axis, which says where it is all 0."""
        cube = super().domain
        return cube if self.levels else with_block(cube, Plateau(0, 1, self._edge))

    def value(self, coordinate: float, /) -> object:
        """The number at a coordinate."""
        if coordinate < self._edge:
            return self._zero
        return self._positive.value((coordinate - self._edge) / (1 - self._edge))

    def coordinate(self, value: object, /) -> float | None:
        """Where a number lies."""
        if isinstance(value, Real) and not value:
            return self._centre(int(self._edge * self.levels / 2)) if self.levels else _ZERO / 2
        above = self._positive.coordinate(value)
        return None if above is None else self._edge + above * (1 - self._edge)


class Open(Axis):
    """Floats around a centre, within whichever of `gt`, `ge`, `lt` and `le` are set."""

    def __init__(self, around: Around, limits: Mapping[str, float] = frozendict()) -> None:
        centre, scale = around.centre.item(), around.scale.item()
        gap = OPEN_GAP * scale
        above = math.nextafter(limits["gt"] + gap, math.inf) if "gt" in limits else -math.inf
        below = math.nextafter(limits["lt"] - gap, -math.inf) if "lt" in limits else math.inf
        self._low = max(around.low.item(), limits.get("ge", -math.inf), above) + 0.0
        self._high = min(around.high.item(), limits.get("le", math.inf), below) + 0.0
        if not self._low <= centre <= self._high:
            raise ValueError(f"its centre, {centre}, must lie within its bounds")
        self._space = Around(centre, scale=scale, low=self._low, high=self._high)
        self.levels: int = 0 if self._space.domain.width else 1

    def __str__(self) -> str:
        centre, scale = self._space.centre.item(), self._space.scale.item()
        return f"[{self._low}, {self._high}] around {centre} by {scale}"

    @property
    def domain(self) -> Cube:
        """The axis, with its ends."""
        return self._space.domain

    def value(self, coordinate: float, /) -> float:
        """The float at a coordinate."""
        x: float = self._space.decode(np.full((1, self.domain.width), coordinate))[0].item()
        if x in (self._low, self._high):
            return x
        blurred = max(self.domain.spans.item(), abs(x - self._space.centre.item()))
        rounded = round(x, DIGITS - math.ceil(math.log10(blurred))) + 0.0
        return min(max(rounded, self._low), self._high)

    def coordinate(self, value: object, /) -> float | None:
        """Where a float lies."""
        if not isinstance(value, Real):
            return None
        try:
            return float(self._space.encode(np.array([float(value)])).sum())
        except ValueError:
            return None
