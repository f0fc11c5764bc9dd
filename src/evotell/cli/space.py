"""The space of a job."""

from collections.abc import Mapping
from contextlib import suppress

from evotell.cli.parameters import Parameter
from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.cube import Cube
from evotell.spaces.params.named import Named

type Point = Mapping[str, object]

MAX_VALUES = 100_000


class JobSpace(Space[Cube, Point]):
    """Named values, in which each list is in one piece. One that is not in use is left out."""

    def __init__(self, parameters: Mapping[str, Parameter], named: Named | None = None) -> None:
        # In a table the order means nothing, so changing it must not make a checkpoint unusable.
        self._parameters = dict(sorted(parameters.items()))
        self._named = named or _named(self._parameters)

    @property
    def domain(self) -> Cube:
        """What strategies search."""
        return self._named.domain

    def decode(self, rows: Rows) -> list[Point]:
        """A new dict for each row."""
        return list(map(self._gathered, self._named.decode(rows)))

    def encode(self, x: Point) -> Rows:
        """The row of a point, or of a row of a table."""
        leaves = dict(x)
        for name in x.keys() & self._parameters.keys():
            leaves.update(self._parameters[name].scattered(name, x[name]))
        return self._named.encode_named(leaves)

    def columns(self, rows: Rows) -> dict[str, Column]:
        """A column for each number and choice."""
        return self._named.columns(rows)

    def fingerprint(self) -> str:
        """Each name with its values."""
        return self._named.fingerprint()

    def as_stored(self, fingerprint: str, version: int) -> JobSpace | None:
        """This space as a file meant it, if it did."""
        if (named := self._named.as_stored(fingerprint, version)) is None:
            return None
        return self if named is self._named else JobSpace(self._parameters, named)

    def _gathered(self, leaves: Point) -> Point:
        point = {}
        for name, parameter in self._parameters.items():
            with suppress(KeyError):
                point[name] = parameter.gathered(name, leaves)
        return point


def _named(parameters: Mapping[str, Parameter]) -> Named:
    if (count := sum(parameter.count() for parameter in parameters.values())) > MAX_VALUES:
        raise ValueError(f"they take {count:,} values, past the limit of {MAX_VALUES:,}")
    leaves = [leaf for name, parameter in parameters.items() for leaf in parameter.leaves(name)]
    values = {name: kind for name, kind, _ in leaves}
    if len(values) < len(leaves):
        raise ValueError("a parameter has the name of a list's member, such as `list.0`")
    named = Named(values, {name: when for name, _, when in leaves if when})
    for name, parameter in parameters.items():
        for gate, wanted in parameter.when.items():
            if odd := [value for value in wanted if named.axes[gate].coordinate(value) is None]:
                raise ValueError(f"{name} waits for {odd[0]!r:.60}, which {gate} never is")
    return named
