"""What cloudpickle cannot carry, or would look for in the other process's script."""

from annotationlib import Format, ForwardRef, get_annotations
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from types import FunctionType, LazyImportType
from typing import TypeAliasType, cast

from evotell.driver.processes.modules import can_be_imported

_CACHED = type(lru_cache(abs))


def reduction(value: object) -> tuple[object, ...] | None:
    """How to make a value anew, if it is of such a kind."""
    if isinstance(value, ForwardRef):
        return ForwardRef, (value.__forward_arg__,)
    if isinstance(value, LazyImportType):
        return _same, (value.resolve(),)
    if not isinstance(value, (TypeAliasType, sentinel, _CACHED)) or can_be_imported(
        str(value.__module__)
    ):
        return None
    if isinstance(value, TypeAliasType):
        alias = partial(TypeAliasType, type_params=value.__type_params__)
        return alias, (value.__name__, value.__value__)
    if isinstance(value, sentinel):
        return sentinel, (value.__name__,)
    return partial(_cached, **value.cache_parameters()), (value.__wrapped__,)


@contextmanager
def readable_annotations(function: FunctionType) -> Iterator[None]:
    """Make them text for a while, if they name what is imported only for type checkers."""
    annotate = function.__annotate__
    try:
        get_annotations(function)
    except NameError:
        function.__annotations__ = get_annotations(function, format=Format.STRING)
    try:
        yield
    finally:
        if function.__annotate__ is not annotate:
            function.__annotate__ = annotate


def drop_locals(class_reduction: tuple[object, ...]) -> None:
    """A pydantic model holds on to every local variable of the function that defined it."""
    members, _ = cast("tuple[dict[str, object], object]", class_reduction[2])
    members.pop("__pydantic_parent_namespace__", None)


def _same(value: object) -> object:
    return value


def _cached(function: Callable[..., object], maxsize: int | None, typed: bool) -> object:
    return lru_cache(maxsize, typed)(function)
