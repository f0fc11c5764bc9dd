"""Values of any type as text that is the same in every process, so that they can be compared."""

import dataclasses
import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, time, timedelta
from hashlib import sha256
from numbers import Number, Real
from pathlib import PurePath
from uuid import UUID

import attrs
import numpy as np
from pydantic import AnyUrl, BaseModel

from evotell.spaces.params.axes import plain

UNKNOWN = "?"
_LONGEST = 100  # characters, beyond which a digest stands in
_DEEPEST = 20  # a value may contain itself


def describe(value: object, depth: int = 0) -> str:
    """A value, with `UNKNOWN` for each part that has no stable text.

    Forms that a dump to JSON merges, such as a path and its text, read alike.
    """
    text = _text(plain(value), depth + 1) if depth < _DEEPEST else UNKNOWN
    return text if len(text) <= _LONGEST else f"{text[:40]}... ({digest(text.encode())})"


def digest(data: bytes) -> str:
    """A short stand-in for some data."""
    return sha256(data).hexdigest()[:16]


def same(first: object, second: object, slack: float = 0.0) -> bool:
    """Whether two values are equal, but for rounding."""
    if first is second:
        return True
    if isinstance(first, float) and isinstance(second, Real) and not math.isnan(first):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=slack)
    if type(first) is type(second) is tuple and len(first) == len(second) > 0:
        return all(same(a, b, slack) for a, b in zip(first, second, strict=True))
    return describe(first) == describe(second)


def is_simple(value: object) -> bool:
    """Whether a value is text, a number or None, and compares with `==`."""
    value = plain(value)
    return isinstance(value, str | int | float | None) and value == value  # noqa: PLR0124


def _text(value: object, depth: int) -> str:
    def listed(members: Iterable[object]) -> list[str]:
        return [describe(member, depth) for member in members]

    if isinstance(value, np.generic):
        value = value.item()
    if (text := _scalar(value)) is not None:
        return text
    if (names := _field_names(value)) is not None:
        value = {name: getattr(value, name, None) for name in names}
    if isinstance(value, Mapping):
        entries = zip(listed(value), listed(value.values()), strict=True)
        return f"{{{', '.join(sorted(map(': '.join, entries)))}}}"
    if isinstance(value, Set):
        return f"[{', '.join(sorted(listed(value)))}]"
    if isinstance(value, Sequence):
        return f"[{', '.join(listed(value))}]"
    if hasattr(value, "__array__"):
        array, columns = np.asarray(value), listed(getattr(value, "columns", ()))
        data = _text(array.tolist(), depth).encode() if array.dtype.hasobject else array.tobytes()
        return f"array{array.shape} of {array.dtype} ({digest(str(columns).encode() + data)})"
    return UNKNOWN


def _scalar(value: object) -> str | None:
    match value:
        case float() if value.is_integer():
            return repr(int(value))
        case None | str() | bytes() | int() | float() | range():
            return repr(value)
        case PurePath():
            return repr(value.as_posix())
        case date() | time():
            return repr(value.isoformat())
        case Number() | timedelta() | UUID() | AnyUrl():
            return repr(str(value))
        case re.Pattern():
            return repr(value.pattern)
    name = getattr(value, "__qualname__", None)  # of a function or a class
    return name if isinstance(name, str) else None


def _field_names(value: object) -> Iterable[str] | None:
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value)]
    return attrs.fields_dict(kind) if attrs.has(kind := type(value)) else None
