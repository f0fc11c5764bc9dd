"""Reading results from a CSV file, as spreadsheets and people write them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from evotell.core.space import Column

MAX_BYTES = 200_000_000
_HEADER_WITHIN = 100  # lines
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NO_NUMBER = re.compile(r"|-|nan?|n/a|null|none|#\S+", re.IGNORECASE)
_TRUTHS = {"true": True, "1": True, "false": False, "0": False, "": None}
_WHOLE = re.compile(r"-?\d+")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*")
_SIGNS = str.maketrans("−", "-", " \xa0\u202f")

type Lines = list[tuple[int, list[str]]]
"""Rows of cells, each after its number in the file."""


def read_csv(
    path: Path, variables: Mapping[str, Column], values: Sequence[str] = ("value",)
) -> dict[str, list[object]]:
    """The columns of some variables, values and `violation`, each in the type that it should have.

    `variables` has some values of each, as examples.

    Raises:
        ValueError: If a column is missing, or a cell cannot be read in just one way.
    """
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES:,} bytes")
    try:
        text = str(from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS).best() or "")
        delimiter, header, lines = _split(text, values[0])
        kinds = {name: _kind(column) for name, column in variables.items()}
        kinds = {f"x.{name}": kind for name, kind in kinds.items()} | kinds
        kinds |= dict.fromkeys([*values, "violation"], float)
        return _columns(lines, _places(header, kinds), kinds, delimiter)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _kind(column: Column) -> type:
    """That of its values: `str` for any mixture, and `object` if it has none to go by."""
    cells = column.tolist() if isinstance(column, np.ndarray) else column
    kinds: set[type] = {type(cell) for cell in cells if cell is not None} or {object}
    return kinds.pop() if kinds in ({bool}, {int}, {float}, {object}) else str


def _split(text: str, value: str) -> tuple[str, list[str], Lines]:
    """The delimiter, the header, and the rows below it that are not blank."""
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        rows = ([cell.strip() for cell in row] for row in reader)
        for _, header in zip(range(_HEADER_WITHIN), rows, strict=False):
            if len(header) > 1 and value.casefold() in map(str.casefold, header):
                lines = [(reader.line_num, row) for row in rows if any(row) and row != header]
                for number, row in lines:
                    if any(row[len(header) :]):
                        raise ValueError(f"line {number} has more cells than the header has names")
                return delimiter, header, lines
    raise ValueError(f"it has no header with the variables' names and `{value}`")


def _places(header: list[str], wanted: Iterable[str]) -> dict[str, int]:
    """Where each wanted column is. A name's case matters only if two differ by nothing else."""
    names, places = dict.fromkeys(wanted), dict[str, int]()
    folded = {name.casefold(): name for name in names if name not in header}
    for place, cell in enumerate(map(_text, header)):
        name = cell if cell in names else folded.get(cell.casefold())
        if name is not None and places.setdefault(name, place) != place:
            raise ValueError(f"it has two columns called {name!r:.80}")
    return places


def _columns(
    lines: Lines, places: Mapping[str, int], kinds: Mapping[str, type], delimiter: str
) -> dict[str, list[object]]:
    width = max(places.values()) + 1
    lines = [(number, row + [""] * (width - len(row))) for number, row in lines]
    numeric = [place for name, place in places.items() if kinds[name] in (int, float)]
    mark = _decimal_mark([(n, row[at]) for n, row in lines for at in numeric], delimiter)
    readers: dict[type, Callable[[str], object]] = {
        float: lambda cell: _number(cell, mark),
        int: lambda cell: int(x) if (x := _number(cell, mark)).is_integer() else x,
        bool: lambda cell: _TRUTHS[cell.casefold()],
        str: lambda cell: _text(cell) if cell else None,
        object: lambda cell: int(cell) if _WHOLE.fullmatch(cell) else readers[str](cell),
    }
    table: dict[str, list[object]] = {name: [] for name in places}
    for number, row in lines:
        for name, place in places.items():
            try:
                table[name].append(readers[kinds[name]](row[place]))
            except KeyError, ValueError:
                wanted = "true or false" if kinds[name] is bool else "a number"
                got = f"got {row[place]!r:.80}"
                raise ValueError(f"line {number}: {name} must be {wanted}, {got}") from None
    return table


def _decimal_mark(cells: list[tuple[int, str]], delimiter: str) -> str:
    """What the numbers show it to be. In 1,234 a comma may also set off the thousands."""
    marked = [(number, cell) for number, cell in cells if "," in cell or "." in cell]
    plain = {max(",.", key=cell.rfind) for _, cell in marked if not _GROUPED.fullmatch(cell)}
    commas = [(number, cell) for number, cell in marked if "," in cell]
    if not commas or plain == {"."}:
        return "."
    if plain == {","} or (not plain and delimiter == ";"):
        return ","
    raise ValueError(
        f"line {commas[0][0]}: it is unclear what the comma in {commas[0][1]!r:.80} means. "
        "Write every number with a decimal point, and with no mark for thousands"
    )


def _number(cell: str, mark: str) -> float:
    if mark == ".":
        with suppress(ValueError):
            return float(cell)
    if _NO_NUMBER.fullmatch(cell):
        return math.nan
    digits = _text(cell).translate(_SIGNS)
    return float(digits.replace("." if mark == "," else ",", "").replace(",", "."))


def _text(cell: str) -> str:
    """An apostrophe in front keeps a spreadsheet from taking text for a formula."""
    return cell.removeprefix("'")
