"""A function packed with what it sees in this process, so that it computes the same in another.

cloudpickle carries the script's functions and classes by value, with the globals that they use.
Modules are imported anew, and those of the user's own then get the values that they have here.
"""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from types import FunctionType, ModuleType
from typing import IO, override
from weakref import WeakValueDictionary

import attrs
import cloudpickle
import numpy as np

from evotell.driver.processes import by_value, modules, script

_CLASSES: WeakValueDictionary[str, type] = WeakValueDictionary()
"""Those that have travelled by value, under keys that both sides know."""
_UNPACKED: list[type] = []
"""Keeps those of the latest parcel alive, since only its later messages may use them."""


class Parcel:
    """A value, and this process's state as of now.

    Args:
        value: What the parcel turns into when it is unpickled.
        sample: Like the messages that will follow. Its classes travel once, and not with each.

    Raises:
        PicklingError: If the value holds something that cannot leave this process.
    """

    def __init__(self, value: object, sample: object = None) -> None:
        script.check_not_importing()
        packer, content = _packed(value, sample)
        if packer.left_behind:
            logging.getLogger("evotell").warning(
                "%s cannot be pickled, so each worker gets its own by importing the script. "
                "Changes made to it under the __main__ guard do not reach the workers",
                ", ".join(sorted(packer.left_behind)),
            )
        _CLASSES.update(packer.classes)
        self._keys = {id(cls): key for key, cls in packer.classes.items()}
        self._parts = _Surroundings(), content, _module_values(packer.modules)

    def write(self, file: IO[bytes]) -> None:
        """Write a pickle that loads as the value, and sets up the process that loads it."""
        pickle.dump(self, file)
        file.flush()

    def seal(self, message: object) -> bytes:
        """The pickle of a message, for a process that has loaded the parcel."""
        return _seal(message, self._keys)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpack, self._parts


def seal_reply(message: object) -> bytes:
    """The pickle of a message, for the process that sent a parcel and has its classes."""
    return _seal(message, {id(cls): key for key, cls in _CLASSES.items()})


@attrs.frozen
class _Surroundings:
    environment: dict[str, str] = attrs.field(factory=lambda: dict(os.environ))
    folder: Path = attrs.field(factory=Path.cwd)
    path: list[str] = attrs.field(factory=lambda: sys.path.copy())  # noqa: PLW0108
    arguments: list[str] = attrs.field(factory=lambda: sys.argv.copy())  # noqa: PLW0108
    numpy_errors: Callable[[], object] = attrs.field(
        factory=lambda: partial(np.seterr, **np.geterr())
    )

    def enter(self) -> None:
        os.environ.clear()
        os.environ.update(self.environment)
        os.chdir(self.folder)
        sys.path[:], sys.argv[:] = self.path, self.arguments
        self.numpy_errors()


class _Packer(cloudpickle.Pickler):
    """Pickles one value, and notes what it refers to."""

    def __init__(self, stay: Mapping[int, str] = frozendict()) -> None:
        self._file, self._stay, self._undo = BytesIO(), stay, ExitStack()
        super().__init__(self._file)
        self.classes: dict[str, type] = {}
        self.modules: dict[str, ModuleType] = {}
        self.left_behind: set[str] = set()

    def pack(self, value: object) -> bytes:
        try:
            with self._undo:
                self.dump(value)
        except Exception as error:
            raise pickle.PicklingError(
                f"the function cannot be sent to worker processes ({error}): make that object "
                "inside the function, or at the top level of a module"
            ) from error
        return self._file.getvalue()

    @override
    def persistent_id(self, obj: object, /) -> script.Global | None:
        if (name := self._stay.get(id(obj))) is None:
            return None
        self.left_behind.add(name)
        return script.Global.named(name)

    @override
    def reducer_override(self, obj: object, /) -> object:
        for module in modules.used_by(obj):
            if modules.can_be_imported(module.__name__):
                self.modules[module.__name__] = module
            elif module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self._undo.callback(cloudpickle.unregister_pickle_by_value, module)
        if isinstance(obj, FunctionType):
            with by_value.readable_annotations(obj):
                return super().reducer_override(obj)
        reduction = by_value.reduction(obj) or super().reducer_override(obj)
        if isinstance(obj, type) and isinstance(reduction, tuple) and len(reduction) > 2:
            self.classes[os.urandom(8).hex()] = obj
            by_value.drop_locals(reduction)
        return reduction


class _Unpacker(pickle.Unpickler):
    @override
    def persistent_load(self, pid: script.Global, /) -> object:
        return pid.make()


class _Sealer(cloudpickle.Pickler):
    keys: Mapping[int, str]

    @override
    def reducer_override(self, obj: object, /) -> object:
        key = self.keys.get(id(obj))
        return super().reducer_override(obj) if key is None else (_class, (key,))


def _seal(message: object, keys: Mapping[int, str]) -> bytes:
    sealer = _Sealer(file := BytesIO())
    sealer.keys = keys
    sealer.dump(message)
    return file.getvalue()


def _class(key: str) -> type:
    return _CLASSES[key]


def _packed(value: object, sample: object) -> tuple[_Packer, bytes]:
    """Pickle with as little as possible left for the workers to import from the script."""

    def attempt(stay: Mapping[int, str]) -> tuple[_Packer, bytes]:
        packer = _Packer(stay)
        return packer, packer.pack((value, sample, packer.classes))

    with suppress(pickle.PicklingError):
        return attempt({})
    with suppress(pickle.PicklingError):
        return attempt(script.globals_that(lambda v: not _is_code(v) and _is_unpicklable(v)))
    return attempt(script.globals_that(_is_unpicklable))


def _is_code(value: object) -> bool:
    return isinstance(value, FunctionType | type)


def _is_unpicklable(value: object) -> bool:
    try:
        _Packer().pack(value)
    except pickle.PicklingError:
        return True
    return False


def _module_values(used: dict[str, ModuleType]) -> dict[modules.Place, bytes]:
    """The variables of some modules, and of those that they use. Unpicklable ones are left out."""
    values, waiting = {}, list(used.values())
    while waiting:
        for place, value in modules.variables(waiting.pop()):
            packer = _Packer()
            with suppress(pickle.PicklingError):
                values[place] = packer.pack(value)
            waiting += [module for name, module in packer.modules.items() if name not in used]
            used = used | packer.modules
    return values


def _unpack(
    surroundings: _Surroundings, content: bytes, values: dict[modules.Place, bytes]
) -> object:
    surroundings.enter()
    value, _, classes = _Unpacker(BytesIO(content)).load()
    _CLASSES.update(classes)
    _UNPACKED[:] = classes.values()
    for place, packed in values.items():
        # What the import has made alike stays, since other objects may refer to it.
        with suppress(AttributeError, pickle.PicklingError):
            if _Packer().pack(place.read()) == packed:
                continue
        place.write(pickle.loads(packed))
    return value
