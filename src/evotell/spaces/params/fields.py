"""Reads the fields of a pydantic model as parameters."""

import inspect
from collections.abc import Iterable
from typing import Union, get_args, get_origin

import attrs
from pydantic import AliasChoices, AliasPath, BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from evotell.spaces.params import shapes
from evotell.spaces.params.annotations import Annotations
from evotell.spaces.params.describe import describe
from evotell.spaces.params.marks import TO_FIX_IT, lengths, shapes_numbers, space_in
from evotell.spaces.params.named import When
from evotell.spaces.params.nodes import Fixed, Keys, Member, Node, Record, part


@attrs.frozen
class Reader:
    """Reads fields. Their names are dotted paths, by alias where there is one.

    It raises a TypeError if a field's type cannot be searched, and a ValueError if its bounds
    cannot. Both name the field.
    """

    types: Annotations
    within: tuple[object, ...] = ()
    """The enclosing types."""
    when: When | None = None
    """The innermost condition."""
    copies: int = 1
    """How many times the enclosing lists repeat what is read."""

    def record(self, kind: object, prefix: str = "", default: object = PydanticUndefined) -> Record:
        """The fields of a record. Those of a default instance replace their own defaults."""
        inner = self._inside(kind, prefix[:-1])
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
    def through_init(self) -> bool:
        """Whether an enclosing model has an `__init__` of its own."""
        return any(getattr(kind, "__pydantic_custom_init__", False) for kind in self.within)

    def _path(self, attribute: str, field: FieldInfo) -> Keys:
        """A model's own `__init__` validates anew, by the model's rules and not by our call's."""
        if self.types.shallow or not self.through_init:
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
            raise TypeError(f"the field {name} cannot be read: {error}. {TO_FIX_IT}") from None
        if fixed:
            own = _constant(field) if field.default_factory else field.default
            varies = field.default_factory is not None and own is PydanticUndefined
            return Fixed(name, given if inherited else own, inherited, varies)
        if not inherited:
            blind = self.types.shallow and not _is_model(field.annotation)
            given = field.default if blind else _default(field)
        return self.node(name, field.annotation, field.metadata, given)

    def node(
        self, name: str, annotation: object, metadata: Iterable[object], default: object
    ) -> Node:
        """What a type with some marks is searched as."""
        kind, marks = self.types.unwrapped(annotation, metadata)
        if self.types.members(kind) is not None and not hasattr(kind, "__attrs_attrs__"):
            foreign = _is_model(kind) and not isinstance(default, BaseModel)
            return self.record(kind, f"{name}.", PydanticUndefined if foreign else default)
        deep = not self.types.shallow
        if get_origin(kind) is Union and deep and self.types.options(kind) is None:
            return shapes.alternatives(self._inside(kind, name), name, kind, marks, default)
        if not (space_in(marks) or shapes_numbers(marks)):
            if shapes.member_of(kind) is not None and deep:
                return shapes.series(self._inside(kind, name), name, kind, marks, default)
            if get_origin(kind) is tuple and ... not in get_args(kind):
                inner = self._inside(kind, name)
                defaults = dict(enumerate(default if isinstance(default, tuple) and deep else ()))
                return tuple(
                    inner.node(f"{name}.{i}", member, (), defaults.get(i, PydanticUndefined))
                    for i, member in enumerate(get_args(kind))
                )
        return shapes.leaf(self, name, kind, marks, default)

    def _inside(self, kind: object, name: str) -> Reader:
        if kind in self.within:
            raise TypeError(f"the field {name} cannot be searched: it contains itself")
        return attrs.evolve(self, within=(*self.within, kind))

    def _is_marked(self, field: FieldInfo, seen: tuple[object, ...] = ()) -> bool:
        """Whether a field looks meant for searching, so that a default must not quietly fix it."""
        kind, marks = self.types.unwrapped(field.annotation, field.metadata)
        return self.types.options(kind) is not None or self._holds_marks(kind, marks, seen)

    def _holds_marks(
        self, annotation: object, metadata: Iterable[object], seen: tuple[object, ...]
    ) -> bool:
        kind, marks = self.types.unwrapped(annotation, metadata)
        if shapes_numbers(marks) or space_in(marks) or _is_model(kind):
            return True
        if kind in seen:
            return False
        seen = (*seen, kind)
        if (fields := self.types.members(kind)) is not None:
            return any(not f.frozen and self._is_marked(f, seen) for f in fields.values())
        if get_origin(kind) is tuple and all(map(self.types.options, get_args(kind))):
            return True
        bounded = lengths(marks)[1] is not None and not self.types.shallow
        if bounded and self.types.options(shapes.member_of(kind) or object):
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


def _is_model(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
