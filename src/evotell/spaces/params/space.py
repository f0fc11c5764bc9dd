"""A pydantic model as the space."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy

import numpy as np
from pydantic import BaseModel, ValidationError

from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.cube import Cube
from evotell.spaces.params.axes import plain
from evotell.spaces.params.fields import Fixed, Node, Parameter, read_model
from evotell.spaces.params.named import Named

_TRIES = 10_000  # random points, among which the validators must accept one
_ANCHORS = 16
_HALVINGS = 40


class Params[ModelT: BaseModel](Space[Cube, ModelT]):
    """Named parameters: the fields of a pydantic model. Candidates are instances of the model.

    It searches floats and ints that have both bounds (with `multiple_of` and `Log`, if given),
    bools, `Literal` and `Enum` choices, nested models and tuples of fixed length. Any other field
    keeps its default, as does one that has a default and `frozen=True`.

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
        self._fields = read_model(model)
        leaves = [leaf for leaf, _ in _leaves(self._fields, None)]
        parameters = [leaf for leaf in leaves if isinstance(leaf, Parameter)]
        self._fixed = [leaf for leaf in leaves if isinstance(leaf, Fixed)]
        self._named = Named({parameter.name: parameter.axis for parameter in parameters})
        if not parameters:
            raise ValueError(
                f"{model.__name__} has no field to search: give its numbers bounds, "
                "as in rate: float = Field(ge=0, le=10)"
            )
        if len(self._named.axes) < len(parameters):
            raise ValueError(f"two fields of {model.__name__} have the same name or alias")
        self._anchor = self._find_anchor()

    def __repr__(self) -> str:
        return f"Params({self.model.__name__})"

    @property
    def domain(self) -> Cube:
        """What strategies search."""
        return self._named.domain

    def decode(self, rows: Rows) -> Sequence[ModelT]:
        """A new, validated instance for each row."""
        instances = []
        for index, point in enumerate(self._named.decode(rows)):
            try:
                instances.append(self._instance(point))
            except ValidationError:
                instances.append(self._repaired(rows[index : index + 1]))
        return instances

    def encode(self, x: ModelT) -> Rows:
        """The row of an instance."""
        if not isinstance(x, self.model):
            raise TypeError(f"expected an instance of {self.model.__name__}, got {x!r:.80}")
        point = self._point(x)
        for fixed in self._fixed:
            if _is_simple(fixed.value) and plain(point[fixed.name]) != plain(fixed.value):
                given = point[fixed.name]
                raise ValueError(f"{fixed.name} is fixed at {fixed.value!r}, got {given!r:.80}")
        return self._named.encode(point)

    def columns(self, rows: Rows) -> dict[str, Column]:
        """A column for each parameter, under its dotted path. An Enum gives its members' values."""
        return self._named.table([self._point(instance) for instance in self.decode(rows)])

    def fingerprint(self) -> str:
        """Each field with its values. The model's name and validators are no part of it."""
        fixed = (f"; {f.name} = {plain(f.value)!r}" for f in self._fixed if _is_simple(f.value))
        return f"Params({self._named.fingerprint()}{''.join(fixed)})"

    def _instance(self, point: Mapping[str, object]) -> ModelT:
        return self.model.model_validate(_filled(self._fields, point), by_alias=False, by_name=True)

    def _point(self, instance: ModelT) -> dict[str, object]:
        return {leaf.name: value for leaf, value in _leaves(self._fields, instance)}

    def _find_anchor(self) -> Rows:
        """A row that the validators accept, well inside the region of those. Always the same."""
        generator = np.random.default_rng(0)
        accepted: list[Rows] = []
        for _ in range(_TRIES):
            row = self.domain.points(generator.random((1, self.domain.draws)))
            try:
                self._instance(self._named.decode(row)[0])
                accepted.append(row)
            except ValidationError as error:
                complaint = error.errors()[0]
            if len(accepted) == _ANCHORS:
                break
        if not accepted:
            raise ValueError(
                f"{self.model.__name__} rejects all of {_TRIES:,} random points "
                f"({''.join(f'{part}: ' for part in complaint['loc'])}{complaint['msg']}). "
                "State so narrow a rule as a constraint, not as a validator"
            )
        centre = np.mean(accepted, axis=0)
        return min(accepted, key=lambda row: float(np.square(row - centre).sum()))

    def _repaired(self, row: Rows) -> ModelT:
        """The instance at the edge of what is accepted, on the line from the anchor to a row."""
        accepted, rejected = self._anchor, self.domain.snap(row)
        instance = self._instance(self._named.decode(accepted)[0])
        for _ in range(_HALVINGS):
            middle = (accepted + rejected) / 2
            try:
                instance, accepted = self._instance(self._named.decode(middle)[0]), middle
            except ValidationError:
                rejected = middle
        return instance


def _filled(node: Node, point: Mapping[str, object]) -> object:
    """What pydantic takes for a field."""
    if isinstance(node, Parameter):
        return point[node.name]
    if isinstance(node, Fixed):
        return deepcopy(node.value)
    if isinstance(node, tuple):
        return tuple(_filled(member, point) for member in node)
    return {
        attribute: _filled(field, point)
        for attribute, field in node.items()
        if not isinstance(field, Fixed) or field.inherited
    }


def _leaves(node: Node, value: object) -> Iterator[tuple[Parameter | Fixed, object]]:
    """Each leaf of a field, with its part of a value, or None."""
    if isinstance(node, Parameter | Fixed):
        yield node, value
    elif isinstance(node, tuple):
        for index, member in enumerate(node):
            yield from _leaves(member, value[index] if isinstance(value, Sequence) else None)
    else:
        for attribute, field in node.items():
            yield from _leaves(field, getattr(value, attribute, None))


def _is_simple(value: object) -> bool:
    """Whether a value compares with `==`, and is written alike in every process."""
    value = plain(value)
    return isinstance(value, str | int | float | None) and value == value  # noqa: PLR0124
