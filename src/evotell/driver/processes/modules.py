"""The user's own modules. Unlike installed ones, they often hold settings that a script changes."""

import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from types import FunctionType, LazyImportType, ModuleType

import attrs


@attrs.frozen
class Place:
    """A variable of a module, or of one of its classes."""

    module: str
    path: tuple[str, ...]

    def read(self) -> object:
        """Its value in this process."""
        return reduce(getattr, self.path, import_module(self.module))

    def write(self, value: object) -> None:
        """Give it a value in this process."""
        setattr(Place(self.module, self.path[:-1]).read(), self.path[-1], value)


def used_by(value: object) -> list[ModuleType]:
    """The user's modules that a value is, is defined in, or imports when it is called."""
    match value:
        case ModuleType():
            names = [value.__name__]
        case FunctionType():
            imports = value.__code__.co_names
            members = [
                f"{package}.{name}"
                for package in imports
                if package in sys.modules
                for name in imports
            ]
            names = [value.__module__, *imports, *members]
        case type():
            names = [value.__module__]
        case _:
            return []
    found = (sys.modules.get(name) for name in names if name not in ("__main__", "__mp_main__"))
    return [module for module in found if module and _is_own(module)]


def can_be_imported(name: str) -> bool:
    """Whether a new process would find a module by its name. The script is not found."""
    package = name.partition(".")[0]
    return package != "__main__" and any(
        finder.find_spec(package, None) for finder in sys.meta_path
    )


def variables(module: ModuleType) -> Iterator[tuple[Place, object]]:
    """The globals of a module, and the data of its classes."""
    for name, value in list(vars(module).items()):
        if name.startswith("__") or not name.isidentifier() or isinstance(value, LazyImportType):
            continue
        yield Place(module.__name__, (name,)), value
        if isinstance(value, type) and value.__module__ == module.__name__:
            for attribute, member in vars(value).items():
                if not (attribute.startswith("_") or hasattr(member, "__get__")):
                    yield Place(module.__name__, (name, attribute)), member


def _is_own(module: ModuleType) -> bool:
    location = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
    return isinstance(location, str) and not _is_installed(location)


@cache
def _is_installed(location: str) -> bool:
    path = Path(location)
    return (
        path.suffix not in ("", ".py")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or path.is_relative_to(Path(__file__).parents[2])
    )
