"""A TSPLIB file as fields and sections of numbers, each with its line for error messages."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.problems.tsp import MAX_MAGNITUDE

MAX_CHARACTERS = 100_000_000
MAX_LINES = 3_000_000

_KEYWORD = re.compile(r"([A-Za-z]\w*+)\s*+:?\s*+(.*)")
_FIELDS = (
    *("NAME", "TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"),
    *("NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
)
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")


class TSPLIBError(ValueError):
    """A file is damaged, past a limit, or not a symmetric TSP. The message gives line and cause."""


class Field(NamedTuple):
    """The text after a keyword."""

    line: int
    value: str


class Section:
    """The numbers under a heading and, for each of their lines, its number and where it ends."""

    def __init__(self, line: int) -> None:
        self.line: int = line
        self.numbers: array[float] = array("d")
        self.lines: array[int] = array("q")
        self.ends: array[int] = array("q")

    def line_of(self, index: int) -> int:
        """The line that holds a number or, if there are too few, the last one."""
        if index >= len(self.numbers):
            return self.lines[-1] if self.lines else self.line
        return self.lines[bisect_right(self.ends, index)]


class File:
    """A file, split into fields and sections. Nothing is sized by what the file declares."""

    def __init__(self, path: Path, text: TextIO) -> None:
        self.path: Path = path
        self.fields: dict[str, Field] = {}
        self.sections: dict[str, Section] = {}
        self.line: int = 0
        self._parse(self._lines(text))

    def error(self, line: int, cause: str) -> TSPLIBError:
        """The error to raise for a fault at some line."""
        return TSPLIBError(f"{self.path}, line {max(1, line)}: {cause}")

    def _lines(self, text: TextIO) -> Iterator[str]:
        room = MAX_CHARACTERS
        while line := text.readline(room + 1):
            self.line, room = self.line + 1, room - len(line)
            if room < 0 or self.line > MAX_LINES:
                limits = f"{MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines"
                raise self.error(self.line, f"the file is past the limit of {limits}")
            if "\0" in line:
                cause = "this is not plain text: unpack it, or save it as UTF-8"
                raise self.error(self.line, cause)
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

    def _begin(self, keyword: str, rest: str) -> Section | None:
        if keyword in self.fields or keyword in self.sections:
            raise self.error(self.line, f"{keyword} is given twice")
        if keyword in _SECTIONS:
            section = self.sections[keyword] = Section(self.line)
            if rest:
                self._extend(section, rest)
            return section
        if keyword in _FIELDS:
            self.fields[keyword] = Field(self.line, rest)
            if keyword == "TYPE":
                self.choice("TYPE", ("TSP",))
        elif keyword == "FIXED_EDGES_SECTION":
            cause = f"{keyword} is not supported: tours would not keep to the fixed edges"
            raise self.error(self.line, cause)
        elif keyword != "COMMENT":
            raise self.error(self.line, f"{keyword[:60]} is not a keyword of a symmetric TSP")
        return None

    def _extend(self, section: Section, line: str) -> None:
        try:
            section.numbers.frombytes(np.fromstring(line, sep=" ").tobytes())
        except ValueError:
            cause = f"expected numbers such as 12.5, with spaces between, got {line[:60]!r}"
            raise self.error(self.line, cause) from None
        section.lines.append(self.line)
        section.ends.append(len(section.numbers))

    def field(self, keyword: str) -> Field:
        """A field that must be there."""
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
        """The number of cities."""
        line, value = self.field("DIMENSION")
        if not (re.fullmatch("[0-9]{1,18}", value) and 1 <= int(value) <= limit):
            raise self.error(line, f"DIMENSION must be from 1 to {limit:,}, got {value[:60]!r}")
        return int(value)

    def section(self, keyword: str) -> tuple[Section, Floats]:
        """A section that must be there, and its numbers."""
        if keyword not in self.sections:
            raise self.error(self.line, f"the file ends without its {keyword}")
        section = self.sections[keyword]
        numbers = np.asarray(section.numbers)
        if (index := first_fault(~(np.abs(numbers) <= MAX_MAGNITUDE))) is not None:
            cause = f"numbers must be finite, and at most 1e15, got {numbers[index]}"
            raise self.error(section.line_of(index), cause)
        return section, numbers


def first_fault(faults: Mask) -> int | None:
    """The flat index of the first that is true, if any is."""
    return int(faults.argmax()) if faults.any() else None
