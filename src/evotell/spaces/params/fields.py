"""Reads the fields of a pydantic model as parameters."""

import inspect
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import get_args, get_origin

import attrs
from pydantic import AliasChoices, AliasPath, BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from evotell.spaces.params.annotations import Annotations
from evotell.spaces.params.axes import Axis, Choices, LogSteps, Reals, Steps, exact
from evotell.spaces.params.describe import describe
from evotell.spaces.params.nodes import Fixed, Keys, Member, Node, Parameter, Record, part

_LIMITS = ("gt", "ge", "lt", "le", "multiple_of")
_TO_FIX_IT = "To keep it fixed, write Field(default=..., frozen=True)"


@attrs.frozen
class Log:
    """Marks a number of `Params` as searched on a logarithmic scale.

    ```python
    rate: Annotated[float, Field(ge=1e-5, le=10), Log()]
    ```
    """


@attrs.frozen
class Reader:
    """Reads fields. Their names are dotted paths, by alias where there is one.

    It raises a TypeError if a field's type cannot be searched, and a ValueError if its bounds
    cannot. Both name the field.
    """

    types: Annotations
    within: tuple[object, ...] = ()
    """The enclosing records."""

    def record(self, kind: object, prefix: str = "", default: object = PydanticUndefined) -> Record:
        """The fields of a record. Those of a default instance replace their own defaults."""
        if kind in self.within:
            raise TypeError(f"the field {prefix[:-1]} cannot be searched: it contains itself")
        inner = Reader(self.types, (*self.within, kind))
        members = []
        for attribute, field in (self.types.members(kind) or {}).items():
            name = prefix + (field.alias or attribute)
            names = (path[0] for path in _aliases(field) if len(path) == 1)
            spellings = {attribute, field.alias, field.serialization_alias, *names} - {None}
            node = inner._field(name, field, part(default, attribute))
            if isinstance(node, Fixed) and attribute in getattr(default, "model_fields_set", ()):
                node = attrs.evolve(node, varies=False)
            path = inner._path(attribute, field)
            members.append(Member(attribute, path, frozenset(map(str, spellings)), node))
        return Record(prefix, tuple(members), frozenset(getattr(kind, "model_computed_fields", ())))

    @property
    def _through_init(self) -> bool:
        return any(getattr(kind, "__pydantic_custom_init__", False) for kind in self.within)

    def _path(self, attribute: str, field: FieldInfo) -> Keys:
        """A model's own `__init__` validates anew, by the model's rules and not by our call's."""
        if self.types.shallow or not self._through_init:
            return (attribute,)
        kind = self.within[-1]
        by_name = (
            isinstance(kind, type)
            and issubclass(kind, BaseModel)
            and (
                kind.model_config.get("validate_by_name")
                or attribute in inspect.signature(kind.__init__).parameters
            )
        )
        return (attribute,) if by_name else next(iter(_aliases(field)), (attribute,))

    def _field(self, name: str, field: FieldInfo, given: object) -> Node:
        inherited = given is not PydanticUndefined
        optional = inherited or not field.is_required()
        try:
            fixed = optional and (field.frozen or not self._is_marked(field))
        except NameError as error:
            raise TypeError(f"the field {name} cannot be read: {error}. {_TO_FIX_IT}") from None
        if fixed:
            own = _constant(field) if field.default_factory else field.default
            varies = field.default_factory is not None and own is PydanticUndefined
            return Fixed(name, given if inherited else own, inherited, varies)
        if not inherited:
            blind = self.types.shallow and not _is_model(field.annotation)
            given = field.default if blind else _default(field)
        return self._node(name, field.annotation, field.metadata, given)

    def _node(
        self, name: str, annotation: object, metadata: Iterable[object], default: object
    ) -> Node:
        kind, marks = self.types.unwrapped(annotation, metadata)
        if self.types.members(kind) is not None and not hasattr(kind, "__attrs_attrs__"):
            foreign = _is_model(kind) and not isinstance(default, BaseModel)
            return self.record(kind, f"{name}.", PydanticUndefined if foreign else default)
        members = get_args(kind)
        if get_origin(kind) is tuple and ... not in members and not _shapes_numbers(marks):
            given = default if isinstance(default, tuple) and not self.types.shallow else ()
            defaults = dict(enumerate(given))
            return tuple(
                self._node(f"{name}.{i}", member, (), defaults.get(i, PydanticUndefined))
                for i, member in enumerate(members)
            )
        try:
            return Parameter(name, self._axis(kind, marks), default, self._through_init)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the field {name} cannot be searched: {error}") from None

    def _axis(self, kind: object, marks: list[object]) -> Axis:
        if kind is float or kind is int:
            return _numbers(int if kind is int else float, marks)
        options = self.types.options(kind)
        if options is None:
            raise TypeError(
                f"{kind.__name__ if isinstance(kind, type) else kind} is not a float, int, bool, "
                "Literal, Enum, model, dataclass, NamedTuple, TypedDict or tuple of fixed length. "
                + _TO_FIX_IT
            )
        if _shapes_numbers(marks):
            raise TypeError("bounds and Log() are for floats and ints, not for choices")
        return Choices(options)

    def _is_marked(self, field: FieldInfo, seen: tuple[object, ...] = ()) -> bool:
        """Whether a field looks meant for searching, so that a default must not quietly fix it."""
        kind, marks = self.types.unwrapped(field.annotation, field.metadata)
        return self.types.options(kind) is not None or self._holds_marks(kind, marks, seen)

    def _holds_marks(
        self, annotation: object, metadata: Iterable[object], seen: tuple[object, ...]
    ) -> bool:
        kind, marks = self.types.unwrapped(annotation, metadata)
        if _shapes_numbers(marks) or _is_model(kind):
            return True
        if kind in seen:
            return False
        seen = (*seen, kind)
        if (fields := self.types.members(kind)) is not None:
            return any(not f.frozen and self._is_marked(f, seen) for f in fields.values())
        if get_origin(kind) is tuple and all(map(self.types.options, get_args(kind))):
            return True
        return any(self._holds_marks(member, (), seen) for member in get_args(kind))


def _aliases(field: FieldInfo) -> list[Keys]:
    alias = field.validation_alias
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return [tuple(c.path) if isinstance(c, AliasPath) else (c,) for c in choices if c is not None]


def _default(field: FieldInfo) -> object:
    try:
        return field.get_default(call_default_factory=True, validated_data={})
    except KeyError:  # the factory reads other fields
        return PydanticUndefined


def _constant(field: FieldInfo) -> object:
    """What a factory makes, if it only serves to copy a value that could be changed in place."""
    if field.default_factory_takes_validated_data:
        return PydanticUndefined
    value = _default(field)
    # A value that could have been the default itself, such as today's date, is meant to vary.
    copied = type(value).__hash__ is None or hasattr(value, "__dataclass_fields__")
    return value if copied and describe(value) == describe(_default(field)) else PydanticUndefined


def _numbers(kind: type[int] | type[float], marks: list[object]) -> Axis:
    if any(mark is Log for mark in marks):
        raise TypeError("write Log(), not Log")
    log = any(isinstance(mark, Log) for mark in marks)
    # As in pydantic, the last mark of each kind is the one that counts.
    limits = {key: limit for mark in marks for key, limit in _limits(mark).items()}
    for key, limit in limits.items():
        if not math.isfinite(limit):
            raise ValueError(f"{key} must be finite, got {limit}")
    lows = [(exact(limits[key]), key == "gt") for key in ("gt", "ge") if key in limits]
    highs = [(exact(limits[key]), key == "le") for key in ("lt", "le") if key in limits]
    if not (lows and highs):
        raise ValueError(f"it needs both bounds, as in Field(ge=0, le=10). {_TO_FIX_IT}")
    (low, open_low), (high, closed_high) = max(lows), min(highs)
    if kind is float and "multiple_of" not in limits:
        return Reals(float(low), float(high), log=log, open_low=open_low, open_high=not closed_high)
    step = exact(limits.get("multiple_of", 1))
    if step <= 0:
        raise ValueError(f"multiple_of must be positive, got {limits['multiple_of']}")
    step = Fraction(step.numerator) if kind is int else step
    first = math.floor(low / step) + 1 if open_low else math.ceil(low / step)
    last = math.floor(high / step) if closed_high else math.ceil(high / step) - 1
    if first > last:
        raise ValueError(f"no value meets {', '.join(f'{k}={v}' for k, v in limits.items())}")
    return (LogSteps if log else Steps)(kind, first * step, last * step, step)


def _is_model(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _shapes_numbers(marks: list[object]) -> bool:
    return any(mark is Log or isinstance(mark, Log) or _limits(mark) for mark in marks)


def _limits(mark: object) -> dict[str, float]:
    return {key: limit for key in _LIMITS if (limit := getattr(mark, key, None)) is not None}
