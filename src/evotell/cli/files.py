"""Reading a TOML file into a pydantic model, with each mistake reported by its key."""

import re
import tomllib
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
_MISTAKES_SHOWN = 10

_BARE_KEY = re.compile(r"[\w-]+")
_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
# tomllib takes time and memory in the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY}\.){{{MAX_DEPTH}}}", re.MULTILINE)


class UsageError(Exception):
    """A mistake in what a command was given. It is shown as a message, with no traceback."""


def read_toml[M: BaseModel](path: Path, model: type[M]) -> M:
    """The settings in a UTF-8 file of at most a megabyte.

    Raises:
        UsageError: If it is not TOML, naming the line, or does not fit the model, naming the keys.
        OSError: If it cannot be opened.
    """
    try:
        return model.model_validate(_parse(path))
    except ValidationError as error:
        raise UsageError(describe(error, f"{path}: ")) from None


def describe(error: ValidationError, prefix: str) -> str:
    """A line for each of the first mistakes, as `key: what is wrong`."""
    lines = [prefix + _line(mistake) for mistake in error.errors()[:_MISTAKES_SHOWN]]
    if more := error.error_count() - len(lines):
        lines.append(f"and {more:,} more")
    return "\n".join(lines)


def _parse(path: Path) -> dict[str, object]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path} is past the limit of {MAX_BYTES:,} bytes")
    too_deep = UsageError(f"{path} is nested past the limit of {MAX_DEPTH} levels")
    try:
        text = content.decode("utf-8-sig")
        if _DEEP_KEY.search(text):
            raise too_deep
        table = tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path} is not UTF-8 text (at line {line}): save it as UTF-8") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}{_quote(text, error)}") from None
    except RecursionError:
        raise too_deep from None
    if _deeper_than(MAX_DEPTH, table):
        raise too_deep
    return table


def _quote(text: str, error: ValueError) -> str:
    """The line that an error names, with odd characters such as a no-break space spelt out."""
    named = re.search(r"at line (\d+), column \d+\)$", str(error))
    line = text.split("\n")[int(named[1]) - 1].strip(" \t\r") if named else ""
    return f": {line!a:.120}" if line else ""


def _deeper_than(levels: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(levels - 1, member) for member in members)


def _line(mistake: ErrorDetails) -> str:
    key = "".join(map(_step, mistake["loc"])).removeprefix(".")
    match mistake["type"]:
        case "missing":
            problem = "this key is required"
        case "extra_forbidden":
            problem = "unknown key"
        case "value_error":
            problem = mistake["msg"].removeprefix("Value error, ")
        case "model_type" | "dict_type":
            problem = f"should be a table, got {mistake['input']!r:.60}"
        case "tuple_type" | "list_type":
            problem = f"should be a list, got {mistake['input']!r:.60}"
        case _:
            problem = f"{mistake['msg'].removeprefix('Input ')}, got {mistake['input']!r:.60}"
    return f"{key}: {problem}" if key else problem


def _step(part: str | int) -> str:
    if isinstance(part, int):
        return f"[{part}]"
    return f".{part:.80}" if _BARE_KEY.fullmatch(part) else f".{part!r:.80}"
