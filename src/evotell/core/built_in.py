"""Which classes are this library's own. They load on first use, so a look-up by name loads all."""

from functools import cache
from importlib import import_module

HOME = "evotell"


def is_built_in(cls: type) -> bool:
    """Whether a class is one of this library's."""
    return cls.__module__.partition(".")[0] == HOME


@cache
def load_built_ins() -> None:
    """Define every strategy, operator and state class."""
    package = import_module(HOME)
    for name in package.__all__:
        getattr(package, name)
