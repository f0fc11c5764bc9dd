"""The reader of TSPLIB's symmetric problems (G. Reinelt, 1991)."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.core.domain import MAX_WIDTH
from evotell.problems.metrics import METRICS
from evotell.problems.tsp import MAX_MAGNITUDE, TSP, Starts

MAX_CHARACTERS = 100_000_000
MAX_LINES = 3_000_000
MAX_EXPLICIT = 5_000
"""The most cities whose distances a file may list."""

_KEYWORD = re.compile(r"([A-Za-z]\w*+)\s*+:?\s*+(.*)")
_FIELDS = (
    *("NAME", "TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"),
    *("NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
)
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")
_WEIGHT_TYPES = (*(name for name in METRICS if name.isupper()), "EXPLICIT")
# Whether the numbers fill the upper triangle row by row, and whether with its diagonal.
# In a symmetric matrix, one triangle by columns is the other by rows.
_TRIANGLES = {
    "UPPER_ROW": (True, False),
    "LOWER_COL": (True, False),
    "UPPER_DIAG_ROW": (True, True),
    "LOWER_DIAG_COL": (True, True),
    "LOWER_ROW": (False, False),
    "UPPER_COL": (False, False),
    "LOWER_DIAG_ROW": (False, True),
    "UPPER_DIAG_COL": (False, True),
}


class TSPLIBError(ValueError):
    """A file is damaged, past a limit, or not a symmetric TSP. The message gives line and cause."""


def read_tsplib(
    path: str | PathLike[str], *, starts: Starts = "random", optimum: float | None = None
) -> TSP:
    """Read a symmetric travelling salesman problem. The file's city 1 becomes city 0.

    Args:
        path: A `.tsp` file, with coordinates or with explicit distances in any of the layouts.
        starts: What first populations are drawn from, as in `TSP`.
        optimum: The length of the shortest tour, if it is known. The format does not hold it.

    Raises:
        TSPLIBError: If the file is damaged, past a limit, of another type, or has fixed edges.
    """
    path = Path(path)
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        file = _File(path, text)
    name = file.fields["NAME"].value.removesuffix(".tsp") if "NAME" in file.fields else ""
    metric = file.choice("EDGE_WEIGHT_TYPE", _WEIGHT_TYPES)
    distances, coordinates = None, None
    if metric == "EXPLICIT":
        distances, metric = _distances(file), "euclidean"
        if drawn := [
            s for s in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if s in file.sections
        ]:
            coordinates = _coordinates(file, drawn[0], None)
    elif weights := file.sections.get("EDGE_WEIGHT_SECTION"):
        raise file.error(weights.line, f"distances are listed, but EDGE_WEIGHT_TYPE is {metric}")
    else:
        coordinates = _coordinates(file, "NODE_COORD_SECTION", METRICS[metric].axes)
    return TSP(
        coordinates,
        metric=metric,
        distances=distances,
        starts=starts,
        name=name or path.stem,
        optimum=optimum,
    )


class _Field(NamedTuple):
    line: int
    value: str


class _Section:
    """The numbers under a heading and, for each of their lines, its number and where it ends."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.numbers = array("d")
        self.lines = array("q")
        self.ends = array("q")

    def line_of(self, index: int) -> int:
        """The line that holds a number or, if there are too few, the last one."""
        if index >= len(self.numbers):
            return self.lines[-1] if self.lines else self.line
        return self.lines[bisect_right(self.ends, index)]


class _File:
    """A file, split into fields and sections. Nothing is sized by what the file declares."""

    def __init__(self, path: Path, text: TextIO) -> None:
        self.path = path
        self.fields: dict[str, _Field] = {}
        self.sections: dict[str, _Section] = {}
        self.line = 0
        self._parse(self._lines(text))

    def error(self, line: int, cause: str) -> TSPLIBError:
        return TSPLIBError(f"{self.path}, line {max(1, line)}: {cause}")

    def _lines(self, text: TextIO) -> Iterator[str]:
        room = MAX_CHARACTERS
        while line := text.readline(room + 1):
            self.line, room = self.line + 1, room - len(line)
            if room < 0 or self.line > MAX_LINES:
                limits = f"{MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines"
                raise self.error(self.line, f"the file is past the limit of {limits}")
            if "\0" in line:
                raise self.error(
                    self.line, "this is not plain text: unpack it, or save it as UTF-8"
                )
            if line := line.replace("\N{NO-BREAK SPACE}", " ").strip():
                yield line

    def _parse(self, lines: Iterator[str]) -> None:
        section = None
        for line in lines:
            if keyword := _KEYWORD.fullmatch(line):
                if keyword[1].upper() == "EOF":
                    break
                section = self._begin(keyword[1].upper(), keyword[2])
            elif section:
                self._extend(section, line)
            else:
                raise self.error(self.line, f"expected a keyword or a section, got {line[:60]!r}")
        if any(line.upper() != "EOF" for line in lines):
            raise self.error(self.line, "there is more after EOF")

    def _begin(self, keyword: str, rest: str) -> _Section | None:
        if keyword in self.fields or keyword in self.sections:
            raise self.error(self.line, f"{keyword} is given twice")
        if keyword in _SECTIONS:
            section = self.sections[keyword] = _Section(self.line)
            if rest:
                self._extend(section, rest)
            return section
        if keyword in _FIELDS:
            self.fields[keyword] = _Field(self.line, rest)
            if keyword == "TYPE":
                self.choice("TYPE", ("TSP",))
        elif keyword == "FIXED_EDGES_SECTION":
            cause = f"{keyword} is not supported: tours would not keep to the fixed edges"
            raise self.error(self.line, cause)
        elif keyword != "COMMENT":
            raise self.error(self.line, f"{keyword[:60]} is not a keyword of a symmetric TSP")
        return None

    def _extend(self, section: _Section, line: str) -> None:
        try:
            section.numbers.frombytes(np.fromstring(line, sep=" ").tobytes())
        except ValueError:
            cause = f"expected numbers such as 12.5, with spaces between, got {line[:60]!r}"
            raise self.error(self.line, cause) from None
        section.lines.append(self.line)
        section.ends.append(len(section.numbers))

    def field(self, keyword: str) -> _Field:
        if keyword not in self.fields:
            raise self.error(self.line, f"the file ends without a line for {keyword}")
        return self.fields[keyword]

    def choice(self, keyword: str, supported: Collection[str]) -> str:
        """The first word of a field. Some files add a remark."""
        line, value = self.field(keyword)
        word = "".join(value.upper().split(maxsplit=1)[:1])
        if word not in supported:
            cause = f"{keyword} {value[:60]!r} is not supported: expected {', '.join(supported)}"
            raise self.error(line, cause)
        return word

    def dimension(self, limit: int) -> int:
        line, value = self.field("DIMENSION")
        if not (re.fullmatch("[0-9]{1,18}", value) and 1 <= int(value) <= limit):
            raise self.error(line, f"DIMENSION must be from 1 to {limit:,}, got {value[:60]!r}")
        return int(value)

    def section(self, keyword: str) -> tuple[_Section, Floats]:
        if keyword not in self.sections:
            raise self.error(self.line, f"the file ends without its {keyword}")
        section = self.sections[keyword]
        numbers = np.asarray(section.numbers)
        if (index := _first(~(np.abs(numbers) <= MAX_MAGNITUDE))) is not None:
            cause = f"numbers must be finite, and at most 1e15, got {numbers[index]}"
            raise self.error(section.line_of(index), cause)
        return section, numbers


def _first(faults: Mask) -> int | None:
    return int(faults.argmax()) if faults.any() else None


def _coordinates(file: _File, keyword: str, axes: int | None) -> Floats:
    count = file.dimension(MAX_WIDTH)
    section, numbers = file.section(keyword)
    widths = np.diff(section.ends, prepend=0)
    width = 1 + (axes or (3 if (widths == 4).all() else 2))
    if (row := _first(widths != width)) is not None:
        cause = f"expected a city's number and {width - 1} coordinates, got {widths[row]} numbers"
        raise file.error(section.lines[row], cause)
    if len(widths) != count:
        cause = f"DIMENSION is {count}, but {keyword} has {len(widths)} cities"
        raise file.error(section.line_of(count * width), cause)
    table = numbers.reshape(count, width)
    cities, first_rows = np.unique(table[:, 0], return_index=True)
    proper = first_rows[(cities >= 1) & (cities <= count) & (cities % 1 == 0)]
    if (row := _first(np.bincount(proper, minlength=count) == 0)) is not None:
        cause = (
            f"cities are numbered from 1 to {count}, each once, but here is {table[row, 0]:.15g}"
        )
        raise file.error(section.lines[row], cause)
    return table[first_rows, 1:]


def _distances(file: _File) -> Floats:
    count = file.dimension(MAX_EXPLICIT)
    layout = file.choice("EDGE_WEIGHT_FORMAT", ("FULL_MATRIX", *_TRIANGLES))
    section, numbers = file.section("EDGE_WEIGHT_SECTION")
    upper, diagonal = _TRIANGLES.get(layout, (False, True))
    full = layout not in _TRIANGLES
    expected = count**2 if full else count * (count + 1 if diagonal else count - 1) // 2
    if len(numbers) != expected:
        cause = f"{layout} of {count} cities takes {expected} numbers, but there are {len(numbers)}"
        raise file.error(section.line_of(expected), cause)
    listed = np.tri(count, k=count if full else 0 if diagonal else -1, dtype=np.bool_)
    listed = listed.T if upper else listed
    distances = np.zeros((count, count))
    distances.T[listed] = numbers
    distances[listed] = numbers
    if (index := _first(distances != distances.T)) is not None:
        a, b = divmod(index, count)
        cause = f"the distance from city {a + 1} to {b + 1} differs from that of the way back"
        raise file.error(section.line_of(index), cause)
    return distances
