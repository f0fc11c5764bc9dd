"""A pydantic model as the space."""

import warnings
from collections.abc import Mapping, Sequence
from copy import copy

from pydantic import BaseModel
from pydantic_core import PydanticUndefined

from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.cube import Cube
from evotell.spaces.params import fingerprints
from evotell.spaces.params.annotations import Annotations
from evotell.spaces.params.columns import gathered
from evotell.spaces.params.instances import Instances
from evotell.spaces.params.inverse import Inverse
from evotell.spaces.params.nodes import UNSHOWN


class Params[ModelT: BaseModel](Space[Cube, ModelT]):
    """Named parameters: the fields of a pydantic model. Candidates are instances of the model.

    It searches numbers that have both bounds or an `Around`, bools, `Literal` and `Enum` choices,
    vectors that are marked with a space such as `Permutations`, and any records, tuples, unions and
    lists of bounded length that hold those. Of a union, only the chosen member is searched. Any
    other field keeps its default, as does one that has a default and `frozen=True`.

    The model's own validators run on every candidate. A point that they reject is moved towards
    one that they accept, as far as it must be, before it is handed out.

    Args:
        model: The model's class.

    Raises:
        TypeError: If a field's type cannot be searched, naming the field.
        ValueError: If a field's bounds cannot, or the validators reject nearly every point.
    """

    def __init__(self, model: type[ModelT]) -> None:
        if not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise TypeError(f"Params takes a subclass of pydantic.BaseModel, got {model!r:.80}")
        self.model: type[ModelT] = model
        self._read(Annotations())

    def _read(self, types: Annotations) -> None:
        self._instances = Instances(self.model, types)
        self._named, self._inverse = self._instances.named, Inverse(self._instances)
        defaults = ((p.name, p.default) for p in self._instances.parameters)
        self._defaults = {name: value for name, value in defaults if value is not PydanticUndefined}

    def __repr__(self) -> str:
        return f"Params({self.model.__name__})"

    @property
    def domain(self) -> Cube:
        """What strategies search."""
        return self._named.domain

    def decode(self, rows: Rows) -> Sequence[ModelT]:
        """A new, validated instance for each row."""
        return self._instances.decode(rows)

    def encode(self, x: ModelT) -> Rows:
        """The row of an instance."""
        if not isinstance(x, self.model):
            raise TypeError(f"expected an instance of {self.model.__name__}, got {x!r:.80}")
        return self._inverse.row(self._instances.point(x))

    def encode_named(self, values: Mapping[str, object]) -> Rows:
        """The row of a dump, or of values under dotted paths. Defaults fill its gaps."""
        point = self._instances.point(gathered(self._named.parameters, values))
        return self._inverse.row(self._named.restored(self._defaults | point))

    def columns(self, rows: Rows) -> dict[str, Column]:
        """A column for each parameter, under its dotted path. An Enum gives its members' values."""
        table = self._named.table(list(map(self._instances.point, self.decode(rows))))
        return {name: column for name, column in table.items() if not name.endswith(UNSHOWN)}

    def fingerprint(self) -> str:
        """Each field with its values. What validators do counts, and the model's name does not."""
        return fingerprints.of(self._instances)

    def as_stored(self, fingerprint: str, version: int) -> Params[ModelT] | None:
        """This space or, for a run that began in format 1, the model as it was then read."""
        if version > 1 and fingerprint == self.fingerprint():
            return self
        then = copy(self)
        try:
            then._read(Annotations(shallow=True))
        except TypeError, ValueError:
            return None
        stored = fingerprints.of if version > 1 else fingerprints.in_format_1
        if fingerprint != stored(then._instances):
            return None
        if not (gained := fingerprints.gained(then._instances, self._instances)):
            return self
        gained = [n for n in gained if not fingerprints.only_ranked(n, then._named, self._named)]
        if not gained:
            return then
        warnings.warn(
            f"the stored run began when {', '.join(gained)} of {self.model.__name__} could not be "
            "searched, and goes on with the values that it had. To search every field, start a new "
            "run, with this one's best point as its guess",
            RuntimeWarning,
            stacklevel=4,
        )
        return then
