"""The decorator that makes a class part of a run's saved state."""

from typing import dataclass_transform

import attrs

from evotell.core.built_in import HOME, is_built_in, load_built_ins

_CLASSES: dict[str, dict[str, type]] = {}


def label(cls: type) -> tuple[str, str]:
    """The home and name under which a class is saved. Ours can move between files."""
    home = HOME if is_built_in(cls) else cls.__module__.replace("__mp_main__", "__main__")
    return home, cls.__qualname__


@dataclass_transform(eq_default=False, field_specifiers=(attrs.field,))
def state[T](cls: type[T]) -> type[T]:
    """Make an attrs class whose instances go into checkpoints.

    Its fields may hold numbers, text, bytes, numeric arrays, settings, other state classes, and
    lists, tuples, dicts, sets and deques of those. An attrs class is registered as it stands.
    """
    if "__attrs_attrs__" not in vars(cls):
        cls = attrs.define(cls, eq=False, weakref_slot=False, getstate_setstate=False)
    home, name = label(cls)
    homes = _CLASSES.setdefault(name, {})
    if homes.get(home, cls).__module__ != cls.__module__ and home == HOME:
        raise TypeError(f"the state label {name} is taken, by a class in {homes[home].__module__}")
    homes[home] = cls
    return cls


def find_class(home: str, name: str) -> type | None:
    """The state class saved under a label, among those that are already imported."""
    if home == HOME and home not in _CLASSES.get(name, {}):
        load_built_ins()
    homes = _CLASSES.get(name, {})
    if home in homes or home == HOME:
        return homes.get(home)
    # A script is `__main__` when it is run, and has its own name when it is imported.
    others = [cls for cls in homes.values() if not is_built_in(cls)]
    return others[0] if len(others) == 1 else None
