"""Turns a missing optional package into the command that installs it."""

from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Generator[None]:
    """A context for the imports that one of evotell's extras provides.

    Raises:
        ModuleNotFoundError: If one of them is missing, with the install command.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}. It comes with evotell's {extra!r} extra: "
            f'in the evotell folder, run pip install ".[{extra}]"',
            name=error.name,
        ) from error
