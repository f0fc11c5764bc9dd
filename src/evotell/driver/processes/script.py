"""The script's globals that cannot be pickled, such as a lock or a loaded C library.

A worker makes its own by importing the script, as those of `multiprocessing` do.
"""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FunctionType
lazy import runpy

import attrs

_IMPORTING = ContextVar("importing", default=False)


@attrs.frozen
class Global:
    """A global of a script, which was run by its module's name or else by its file."""

    name: str
    module: str | None
    file: str

    @staticmethod
    def named(name: str) -> Global:
        """One of this process's script."""
        main = sys.modules["__main__"]
        return Global(name, main.__spec__.name if main.__spec__ else None, str(main.__file__))

    def make(self) -> object:
        """What importing the script gives for it."""
        made = _imported(self.module, self.file)
        if self.name not in made:
            raise NameError(
                f"`{self.name}` cannot be pickled for the workers: make it inside the function, "
                "or above the script's __main__ guard"
            )
        return made[self.name]


def globals_that(condition: Callable[[object], bool]) -> dict[int, str]:
    """The names of some of the script's globals, by their ids. With no file to import, none."""
    members = vars(sys.modules["__main__"])
    if not Path(members.get("__file__", "")).is_file():
        return {}
    return {
        id(value): name
        for name, value in list(members.items())
        if _is_at_home(name, value) and condition(value)
    }


def check_not_importing() -> None:
    """Raise if a worker that imports the script is about to start workers of its own."""
    if _IMPORTING.get():
        raise RuntimeError(
            "the function uses a global that cannot be pickled, so workers import the script: "
            'start the run under `if __name__ == "__main__":`'
        )


def _is_at_home(name: str, value: object) -> bool:
    """Under another name, a function may be a choice that the import would make otherwise."""
    return not isinstance(value, FunctionType) or value.__name__ == name


@cache
def _imported(module: str | None, file: str) -> dict[str, object]:
    with _IMPORTING.set(True):
        if module:
            return runpy.run_module(module, run_name="__mp_main__", alter_sys=True)
        return runpy.run_path(file, run_name="__mp_main__")
