"""The names and directions of several objectives, and the reading of their values."""

import math
from collections.abc import Iterable, Mapping
from typing import Literal

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.core.ordering import Scores
from evotell.core.space import Column
from evotell.core.state import state
from evotell.driver.inputs.checks import INFINITELY_GOOD, as_float, as_int, as_vector

type Direction = Literal["min", "max"]
type Declared = int | Mapping[str, Direction]
"""So many to minimize, which are called f0, f1 and so on, or each one's direction by name."""

MAX_OBJECTIVES = 30


@state
@attrs.frozen
class Objectives:
    """Those of a run, in their order."""

    names: tuple[str, ...]
    signs: tuple[float, ...]
    """Those that make lower better."""

    @staticmethod
    def of(given: object) -> Objectives:
        """Those that the user declares."""
        if isinstance(given, Iterable) and not isinstance(given, Mapping):
            raise TypeError(
                'objectives must be a count, or directions by name, as in {"drag": "min", '
                f'"lift": "max"}}, got {given!r:.80}'
            )
        count = len(given) if isinstance(given, Mapping) else as_int("objectives", given, 0)
        if not 2 <= count <= MAX_OBJECTIVES:
            raise ValueError(f"there must be 2 to {MAX_OBJECTIVES} objectives, got {count:,}")
        named = given if isinstance(given, Mapping) else {f"f{i}": "min" for i in range(count)}
        for name, direction in named.items():
            if not isinstance(name, str) or name in ("", "violation"):
                raise ValueError(f"an objective cannot be called {name!r:.80}")
            if not (isinstance(direction, str) and direction in ("min", "max")):
                raise ValueError(f'{name} must be "min" or "max", got {direction!r:.80}')
        return Objectives(tuple(named), tuple(1.0 if d == "min" else -1.0 for d in named.values()))

    def __str__(self) -> str:
        return f"objectives={dict(self.directions)}"

    @property
    def directions(self) -> Mapping[str, Direction]:
        """Each one's direction, by name."""
        pairs = zip(self.names, self.signs, strict=True)
        return frozendict({name: "min" if sign > 0 else "max" for name, sign in pairs})

    def index(self, name: object) -> int:
        """The place of an objective. It raises a ValueError for an unknown name."""
        if name not in self.names:
            raise self._unlike(f"{name!r:.80} is none of them")
        return self.names.index(name)

    def ordered(self, given: object) -> Floats:
        """A number for each, from a vector or by name.

        Raises:
            TypeError: If one is not a number.
            ValueError: If there are too many or too few, or a name is unknown.
        """
        if not isinstance(given, Mapping):
            if len(values := as_vector("the objectives", given)) != len(self.names):
                raise self._unlike(f"got {len(values):,} value{'s' * (len(values) != 1)}")
            return values
        for name in given:
            self.index(name)
        if missing := [name for name in self.names if name not in given]:
            raise self._unlike(f"{missing[0]} is missing")
        return np.array([as_float(f"the objective {name}", given[name]) for name in self.names])

    def vector(self, given: object) -> Floats:
        """One result, with the signs that make lower better. A lone NaN stands for them all."""
        if isinstance(given, float) and math.isnan(given):
            return np.full(len(self.names), np.nan)
        return self.lowered(self.ordered(given))

    def lowered(self, values: Floats) -> Floats:
        """A vector or rows of results, with the signs that make lower better."""
        lowered: Floats = values * self.signs
        if (endless := lowered == -np.inf).any():
            raise ValueError(f"{self.names[endless.nonzero()[-1][0]]}: {INFINITELY_GOOD}")
        return lowered

    def columns(self, scores: Scores) -> dict[str, Column]:
        """Some results under their names, and their violations. A failure's are NaN."""
        table = np.column_stack([scores.objectives * self.signs, scores.violations])
        table[scores.failed] = np.nan
        return dict(zip((*self.names, "violation"), table.T, strict=True))

    def _unlike(self, problem: str) -> ValueError:
        names = ", ".join(self.names)
        return ValueError(f"{len(self.names)} objectives are declared ({names}), but {problem}")
