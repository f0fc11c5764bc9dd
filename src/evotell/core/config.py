"""Frozen, validated settings that load from TOML or JSON by their `kind`."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    SerializationInfo,
    model_serializer,
    model_validator,
)

from evotell.core.built_in import HOME, is_built_in, load_built_ins

_KINDS: dict[str, type[Config]] = {}
"""By the key of each kind. A built-in one is also there as `evotell.Kind`, which nothing hides."""


def _key(kind: str) -> str:
    return kind.casefold().replace("_", "").replace("-", "")


def _find(kind: str) -> type[Config] | None:
    if _key(kind) not in _KINDS:
        load_built_ins()
    return _KINDS.get(_key(kind))


class Config(BaseModel):
    """The base of strategies and operators.

    Defining a subclass makes it loadable: `Strategy.model_validate({"kind": "GA", "size": 40})`
    gives `GA(size=40)`. The kind is the class's name, unless the class sets `kind` itself. A
    kind of your own hides a built-in one of the same name.
    """

    model_config: ClassVar[ConfigDict] = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    kind: ClassVar[str] = "Config"

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: object) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        cls.kind = vars(cls).get("kind", cls.__name__)
        if is_built_in(cls):
            _KINDS[_key(f"{HOME}.{cls.kind}")] = cls
            _KINDS.setdefault(_key(cls.kind), cls)
        else:
            _KINDS[_key(cls.kind)] = cls

    def __class_getitem__(cls, parameters: object) -> type[Self]:
        # Type parameters are for type checkers. pydantic would make a class for each, and then
        # refuse instances of the others, since it knows nothing of variance. Nor must it
        # demand that a subclass repeat them.
        cls.__pydantic_generic_metadata__["parameters"] = ()
        return cls

    @model_validator(mode="wrap")
    @classmethod
    def _load_by_kind(cls, data: object, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(data, Mapping):
            return handler(data)
        settings: dict[object, object] = dict(data)
        kind = settings.pop("kind", None)
        found = cls if kind is None else _find(str(kind))
        if found is None or not issubclass(found, cls) or found.__abstractmethods__:
            load_built_ins()
            known = (c for c in _KINDS.values() if issubclass(c, cls) and not c.__abstractmethods__)
            raise ValueError(
                ("`kind` is missing" if kind is None else f"unknown kind {kind!r}")
                + f": expected one of {', '.join(sorted({c.kind for c in known}))}"
                + " (a class of your own must be imported first)"
            )
        return handler(settings) if found is cls else found.model_validate(settings)

    @model_serializer
    def _dump_with_kind(self, info: SerializationInfo) -> dict[str, object]:
        # In the context `HOME` a built-in kind is written so that no later class can hide it.
        hidden = info.context == HOME or _KINDS[_key(self.kind)] is not type(self)
        kind = f"{HOME}.{self.kind}" if hidden and is_built_in(type(self)) else self.kind
        return {"kind": kind, **dict(self)}

    def model_copy(self, *, update: Mapping[str, object] | None = None, deep: bool = False) -> Self:
        """A copy with some other settings, which are checked. `copy.replace` gives the same."""
        return self.model_validate({**dict(super().model_copy(deep=deep)), **(update or {})})

    def __repr__(self) -> str:
        """The call that makes this object, without the settings that are at their defaults."""
        fields = type(self).model_fields
        changed = (
            f"{name}={value!r}"
            for name, value in self
            if value != fields[name].get_default(call_default_factory=True)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    __str__ = __repr__

    def parts(self) -> Iterator[Config]:
        """This object and every one nested in its settings."""
        yield self
        for _, value in self:
            members: tuple[object, ...] = value if isinstance(value, tuple) else (value,)
            for member in members:
                if isinstance(member, Config):
                    yield from member.parts()
