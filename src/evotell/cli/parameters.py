"""A job file's parameters, and the axes that they stand for."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from evotell.cli.values import Choice, Table, Whole
from evotell.spaces.around import Around
from evotell.spaces.bits import Bits
from evotell.spaces.params.axes import Axis, Choices, LogSteps, Reals, Steps, exact
from evotell.spaces.params.embedded import Embedded
from evotell.spaces.params.named import When
from evotell.spaces.params.scales import Open, OrZero
from evotell.spaces.permutations import Permutations
from evotell.spaces.shares import Shares
from evotell.spaces.subsets import Subsets

MAX_LENGTH = 10_000
"""The most members of a list, an order and the like."""

_KINDS = {
    "choices": (),
    "around": ("scale", "low", "high"),
    "order": (),
    "bits": (),
    "shares": (),
    "subset": ("size",),
    "each": ("length",),
    "low": ("high", "log", "smallest", "integer", "step"),
}
"""The key that says what kind a parameter is, and the others that go with it."""


def _listed(given: object) -> object:
    return given if isinstance(given, list) else [given]


type Count = Annotated[Whole, Field(ge=0, le=MAX_LENGTH)]
type OneOrMore[T] = Annotated[list[T], BeforeValidator(_listed), Field(min_length=1)]
type Leaf = tuple[str, Axis | Embedded, When | None]
"""A number, a choice or a vector, under its dotted name."""


class Parameter(Table):
    """A number, a choice, an arrangement of items, or a list of any of them."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    smallest: float | None = Field(default=None, gt=0)
    integer: bool = False
    step: float | None = Field(default=None, gt=0)
    around: float | None = None
    scale: float | None = Field(default=None, gt=0)
    choices: list[Choice] | None = None
    order: Count | None = None
    bits: Count | None = None
    shares: Count | None = None
    subset: Count | None = None
    size: Count | None = None
    each: Parameter | None = None
    length: OneOrMore[Count] | None = None
    when: dict[str, OneOrMore[Choice]] = Field(default={}, max_length=1)

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, data: object) -> object:
        if not isinstance(data, dict):
            raise ValueError(
                f"should be such as {{ low = 0, high = 1 }} or {{ choices = [1, 2] }}, got "
                f"{data!r:.60}. The job's own settings go above [parameters]"
            )
        return data

    @model_validator(mode="after")
    def _is_searchable(self) -> Self:
        given = self.model_fields_set - {"when"}
        kind = next((kind for kind in _KINDS if kind in given), None)
        if kind and (others := sorted(given - {kind, *_KINDS[kind]})):
            raise ValueError(f"`{kind}` cannot go with `{others[0]}`")
        if self.each is None:
            self._values()
        elif self.each.when:
            raise ValueError("`when` is for the whole list, and not for `each`")
        elif not self.length or len(self.length) > 2 or self.length[0] > self.length[-1]:
            raise ValueError("give `length` as a number, or as [fewest, most]")
        elif not 0 < self.count() <= MAX_LENGTH:
            raise ValueError(f"a list has 1 to {MAX_LENGTH:,} values in all, got {self.count():,}")
        return self

    def count(self) -> int:
        """How many numbers or choices it takes, at most."""
        if self.each and self.length:
            return self.length[-1] * self.each.count()
        return self.order or self.bits or self.shares or self.subset or 1

    def leaves(self, name: str, when: When | None = None) -> Iterator[Leaf]:
        """What is searched. A list has one for its length, and then its members'."""
        when = next((When(*condition) for condition in self.when.items()), when)
        if not (self.each and self.length):
            yield name, self._values(), when
            return
        fewest, most = self.length[0], self.length[-1]
        yield f"{name}.length", Steps(int, exact(fewest), exact(most), exact(1)), when
        for index in range(most):
            longer = When(f"{name}.length", range(index + 1, most + 1))
            yield from self.each.leaves(f"{name}.{index}", when if index < fewest else longer)

    def gathered(self, name: str, leaves: Mapping[str, object]) -> object:
        """Its value, from those of its leaves. It raises a KeyError if it is not in use."""
        if not (self.each and isinstance(length := leaves[f"{name}.length"], int)):
            return leaves[name]
        return [self.each.gathered(f"{name}.{index}", leaves) for index in range(length)]

    def scattered(self, name: str, value: object) -> Iterator[tuple[str, object]]:
        """The values of its leaves."""
        if self.each is None:
            yield name, value
            return
        if not isinstance(value, list | tuple):
            raise ValueError(f"{name} must be a list, got {value!r:.80}")
        yield f"{name}.length", len(value)
        for index, member in enumerate(value):
            yield from self.each.scattered(f"{name}.{index}", member)

    def _values(self) -> Axis | Embedded:
        if self.choices is not None:
            if len(set(map(repr, self.choices))) < len(self.choices):
                raise ValueError("a choice is listed twice")
            return Choices.ranked(self.choices)
        if self.around is not None:
            if self.scale is None:
                raise ValueError("`around` needs a `scale`, the length of the first steps")
            limits = {"ge": self.low, "le": self.high}
            given = {key: limit for key, limit in limits.items() if limit is not None}
            return Open(Around(self.around, scale=self.scale), given)
        if self.subset is not None:
            if self.size is None:
                raise ValueError("`subset` needs a `size`, the number of items to choose")
            return Embedded(Subsets(self.subset, size=self.size))
        for count, kind in ((self.order, Permutations), (self.bits, Bits), (self.shares, Shares)):
            if count is not None:
                return Embedded(kind(count))
        if self.low is None or self.high is None:
            raise ValueError("give both `low` and `high`, or else `choices`, `around` or the like")
        if self.smallest is None:
            return self._between(self.low, self.high)
        if not (self.log and self.low == 0 and self.smallest < self.high):
            raise ValueError("`smallest` needs `log = true` and `low = 0`, and to be below `high`")
        return OrZero(self._between(self.smallest, self.high), 0 if self.integer else 0.0)

    def _between(self, *bounds: float) -> Axis:
        if not self.integer and self.step is None:
            return Reals(*bounds, log=self.log)
        numbers = *bounds, self.step or 1.0
        if self.integer and not all(n.is_integer() and abs(n) < 2**53 for n in numbers):
            raise ValueError("an integer's `low`, `high` and `step` must be whole, and below 2**53")
        low, high, step = map(exact, numbers)
        return (LogSteps if self.log else Steps)(int if self.integer else float, low, high, step)
