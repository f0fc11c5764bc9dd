"""State as data: a JSON tree beside one block of array bytes, with no code in either.

Numbers, text, booleans and None stand for themselves. Anything else is a list that starts with a
tag. Objects that were shared before are shared again afterwards: each mutable one is numbered in
the order met, and later mentions are `["same", number]`.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.built_in import HOME
from evotell.core.config import Config
from evotell.core.ordering import Score
from evotell.core.reason import Reason
from evotell.core.state import find_class, label

type Tree = Any
"""Parsed JSON."""
type Fields = dict[str, Any]
"""Those of a stored object, by name."""
type Upgrade = Callable[[Fields], object]
"""Changes stored fields in place, or returns what stands in for their object."""

_NUMERIC = "biufc"


def encode(value: object, given: Iterable[object] = ()) -> tuple[Tree, bytes]:
    """Flatten a state. Objects in `given` are only referred to: `decode` is handed them again."""
    encoder = _Encoder(given)
    return encoder.encode(value), bytes(encoder.block)


def decode(
    tree: Tree,
    block: bytes,
    given: Iterable[object] = (),
    upgrades: Sequence[Mapping[str, Upgrade]] = (),
) -> tuple[object, list[object]]:
    """Rebuild what `encode` flattened, from classes that are already imported.

    Each built-in class goes through the upgrades that are listed under its label, in their order.
    Whatever those put in an object's place is listed beside the result.
    """
    decoder = _Decoder(block, given, upgrades)
    return decoder.decode(tree), decoder.substitutes


class _Encoder:
    def __init__(self, given: Iterable[object]) -> None:
        self.numbers = {id(value): number for number, value in enumerate(given)}
        self.block = bytearray()

    def encode(self, value: Any) -> Tree:
        if value is None or type(value) in (bool, int, float, str):
            return value
        match value:
            case Reason():
                return ["reason", value.value]
            case Score():
                return ["score", *self.each(value)]
            case bytes():
                return ["bytes", value.hex()]
            case np.generic():
                return ["scalar", *self.array(np.asarray(value))]
            case Config():
                return ["config", value.model_dump(mode="json", context=HOME)]
            case tuple() if type(value) is tuple:
                return ["tuple", *self.each(value)]
        if id(value) in self.numbers:
            return ["same", self.numbers[id(value)]]
        self.numbers[id(value)] = len(self.numbers)
        return self.mutable(value)

    def mutable(self, value: Any) -> Tree:
        cls = type(value)
        if cls is np.ndarray:
            return ["array", *self.array(value)]
        if cls in (list, set):
            return [cls.__name__, *self.each(value)]
        if cls is deque:
            return ["deque", value.maxlen, *self.each(value)]
        if cls in (dict, frozendict):
            return [cls.__name__, *map(self.each, value.items())]
        if not attrs.has(cls) or find_class(*label(cls)) is None:
            raise TypeError(
                f"cannot save a {cls.__qualname__}: state holds only numbers, text, arrays, "
                "settings, containers, and classes marked with @evotell.authoring.state"
            )
        fields = {f.name: self.encode(getattr(value, f.name)) for f in attrs.fields(cls)}
        return ["state", *label(cls), fields]

    def each(self, values: Iterable[object]) -> list[Tree]:
        return [self.encode(value) for value in values]

    def array(self, array: Rows) -> list[Tree]:
        if array.dtype.kind not in _NUMERIC:
            raise TypeError(f"cannot save an array of {array.dtype}: state holds numeric arrays")
        # The layout is kept, because matrix products round differently in each.
        order = "F" if array.flags.fnc else "C"
        offset = len(self.block)
        self.block += array.tobytes("A")
        return [array.dtype.str, list(array.shape), order, offset]


class _Decoder:
    def __init__(
        self, block: bytes, given: Iterable[object], upgrades: Sequence[Mapping[str, Upgrade]]
    ) -> None:
        self.block, self.upgrades = block, upgrades
        self.offset = 0
        self.objects = list(given)
        self.substitutes: list[object] = []

    def decode(self, tree: Tree) -> Any:
        match tree:
            case None | bool() | int() | float() | str():
                return tree
            case ["same", int(number)]:
                return self.objects[number]
            case ["reason", str(name)]:
                return Reason(name)
            case ["score", violation, value]:
                return Score(self.decode(violation), self.decode(value))
            case ["bytes", str(digits)]:
                return bytes.fromhex(digits)
            case ["scalar", *layout]:
                return self.array(*layout)[()]
            case ["config", settings]:
                return Config.model_validate(settings)
            case ["tuple", *members]:
                return tuple(map(self.decode, members))
            case _:
                return self.mutable(tree)

    def mutable(self, tree: Tree) -> object:
        # Each object takes its number before its contents do, as it did when it was saved.
        value: Any
        match tree:
            case ["array", *layout]:
                self.objects.append(value := self.array(*layout))
            case ["list", *members]:
                self.objects.append(value := [])
                value.extend(map(self.decode, members))
            case ["set", *members]:
                self.objects.append(value := set())
                value.update(map(self.decode, members))
            case ["deque", limit, *members]:
                self.objects.append(value := deque(maxlen=limit))
                value.extend(map(self.decode, members))
            case ["dict", *pairs]:
                self.objects.append(value := {})
                value.update((self.decode(key), self.decode(item)) for key, item in pairs)
            case ["frozendict", *pairs]:
                self.objects.append(None)
                number = len(self.objects) - 1
                value = frozendict((self.decode(key), self.decode(item)) for key, item in pairs)
                self.objects[number] = value
            case ["state", str(home), str(name), dict(fields)]:
                value = self.state(home, name, fields)
            case _:
                raise ValueError(f"unknown entry {tree!r:.60}")
        return value

    def state(self, home: str, name: str, trees: dict[str, Tree]) -> object:
        cls = find_class(home, name)
        upgrades = [listed[name] for listed in self.upgrades if home == HOME and name in listed]
        if cls is None and not upgrades:
            raise ValueError(f"it holds a {name}, from {home}: import that class before loading")
        number = len(self.objects)
        value: object = object.__new__(cls or object)
        self.objects.append(value)
        fields = {field: self.decode(tree) for field, tree in trees.items()}
        for upgrade in upgrades:
            if (substitute := upgrade(fields)) is not None:
                self.objects[number] = substitute
                self.substitutes.append(substitute)
                return substitute
        if differing := fields.keys() ^ (attrs.fields_dict(cls) if cls else {}).keys():
            raise ValueError(f"the saved {name} differs from today's in {sorted(differing)}")
        for field, member in fields.items():
            object.__setattr__(value, field, member)
        return value

    def array(self, kind: str, shape: list[int], order: Tree, offset: int) -> Rows:
        dtype = np.dtype(kind)
        # Arrays follow one another, so a file cannot claim more memory than its own size.
        if dtype.kind not in _NUMERIC or offset != self.offset or min(shape, default=0) < 0:
            raise ValueError("an array's entry is damaged")
        flat = np.frombuffer(self.block, dtype, math.prod(shape), offset)
        self.offset += flat.nbytes
        return flat.reshape(shape, order=order).copy(order)
