"""Evolution strategies with self-adapted step sizes (H.-G. Beyer and H.-P. Schwefel, 2002)."""

import math
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domains
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Setup, Size, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.shared.evolution import Founders
from evotell.strategies.shared.self_adaptive import SelfAdaptive
from evotell.strategies.shared.watch import Watch


class ES(Strategy[Cube]):
    """μ parents make λ children by normal steps, whose sizes evolve too. It stops by itself.

    The (1+λ) strategy is `ES(size=λ, parents=1, selection="plus")`.
    """

    domains: ClassVar[Domains] = (Cube,)

    size: Size | None = None
    """The children in a generation, λ. By default 12 + 4 √n for n variables, or 4 μ."""
    parents: Size | None = None
    """μ. By default a quarter of the children, so that it grows with them under a controller."""
    selection: Literal["comma", "plus"] = "comma"
    """Whether the next parents are the best children, or the best of children and parents."""
    recombine: bool = True
    """Whether a child starts from the mean of the parents, or from one of them."""
    step_size: float = Field(default=0.2, gt=0, le=0.5)
    """The first standard deviation, as a share of each variable's range."""
    per_variable: bool | None = None
    """Whether each variable has a step size of its own.

    By default only if at least 2 + √n parents are recombined: with fewer, some shrink too soon.
    """

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if self.selection == "comma" and self.size and self.size <= (self.parents or 1):
            raise ValueError('"comma" selection needs more children (size) than parents')
        return self

    def default_size(self, domain: Cube, /) -> int:
        """12 + 4 √n for n variables, or 4 μ if that is more."""
        return max(12 + round(4 * math.sqrt(domain.width)), 4 * (self.parents or 1))

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, from the best known point or else from the best of λ random ones."""
        plus, parents = self.selection == "plus", self.parents or max(1, setup.size // 4)
        size = setup.size if plus else max(setup.size, parents + 1)
        per_variable = self.per_variable
        if per_variable is None:
            per_variable = self.recombine and parents >= 2 + math.sqrt(domain.width)
        steps = np.full((1, domain.width if per_variable else 1), self.step_size * setup.scale)
        return ESSearch(
            Founders.of(domain, setup, stream, 1 if len(setup.known) else size),
            domain,
            steps,
            parents,
            plus,
            Watch.of(domain, size, period=40 + 100 * domain.width // size),
            size,
            self.recombine,
        )


@state
class ESSearch(SelfAdaptive):
    """The parents. At first there is one."""

    size: int
    recombine: bool

    def inherit(self, stream: Stream, /) -> tuple[Rows, Floats, Rows]:
        """The parents' means or a random parent's own, and that parent's choices."""
        rows, steps = self.members.rows[: len(self.steps)], self.steps
        chosen = stream.integers(len(steps), self.size)
        parents = rows.take(chosen, axis=0)
        if self.recombine:
            return rows.sum(axis=0) / len(rows), steps.sum(axis=0)[None] / len(rows), parents
        return parents, steps.take(chosen, axis=0), parents
