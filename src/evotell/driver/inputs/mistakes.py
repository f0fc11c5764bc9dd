"""Telling a bug in the function from a point at which a simulator diverges.

It goes by a failure's message, which is all that a program, a journal or `fail` gives.
"""

import re
from pickle import PicklingError

TYPES = (
    AttributeError,
    ImportError,
    IndexError,
    KeyError,
    NameError,
    NotImplementedError,
    PicklingError,
    SyntaxError,
    TypeError,
)
"""Errors that come from the code, and seldom from the point."""

_NAMES = (
    *(kind.__name__ for kind in TYPES),
    *("FrozenInstanceError", "IndentationError", "ModuleNotFoundError", "UnboundLocalError"),
    *("BoundsError", "MethodError", "ReferenceError", "UndefVarError"),  # Julia, JavaScript
)
_PHRASES = (
    # The ValueErrors of numpy, pydantic and unpacking.
    "(array|destination) is read-only|(Instance|Field) is frozen",
    "values to unpack|could not (be )?broadcast",
    "truth value of an? .* is ambiguous|mismatch in its core dimension|shapes .* not aligned",
    "cannot reshape array|setting an array element with a sequence",
    "changed between evaluations|an output cannot be called|objectives? (is|are) declared",  # ours
    # R, Fortran and shells.
    "object .* not found|could not find function|subscript out of bounds",
    "(above upper|below lower) bound of|unbound variable|exited with status 12[67]",
)
_MISTAKE = re.compile("|".join([rf"\b({'|'.join(_NAMES)})\b", *_PHRASES]))


def is_mistake(message: str) -> bool:
    """Whether a failure's message shows a bug."""
    return _MISTAKE.search(message) is not None


def describe(error: BaseException) -> str:
    """An error's message, after its type and, where that hides a mistake, its base."""
    name = type(error).__name__
    if isinstance(error, TYPES) and not is_mistake(name):
        name += f" ({next(kind.__name__ for kind in TYPES if isinstance(error, kind))})"
    return f"{name}: {error}".removesuffix(": ")
