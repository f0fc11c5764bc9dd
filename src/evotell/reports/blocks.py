"""The parts that a report is made of. The template escapes every text in them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs


@attrs.frozen
class Bar:
    """A cell that shows a share from 0 to 1."""

    share: float
    faint: bool


@attrs.frozen
class Gauge:
    """A cell that shows a place from 0 to 1 between two ends."""

    place: float
    low: str
    high: str
    pressed: bool
    """Whether to call attention to it."""


@attrs.frozen
class Flag:
    """A cell, or a paragraph, that calls for attention."""

    text: str


@attrs.frozen
class Code:
    """A cell, or a paragraph, that is set as it was written."""

    text: str


type Cell = str | int | float | Bar | Gauge | Flag | Code | None


@attrs.frozen
class Table:
    """Rows under a header. The first cell names its row, and an empty column is left out."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def filled(self) -> list[int]:
        """The places of the columns that hold anything."""
        places = range(len(self.header))
        return [at for at in places if any(row[at] is not None for row in self.rows)]


class Picture(NamedTuple):
    """A plot, as the address of an image that holds its own data."""

    caption: str
    address: str


@attrs.frozen
class Gallery:
    """Plots side by side, as many as fit."""

    pictures: Sequence[Picture]
    small: bool = False


type Block = str | Flag | Code | Table | Gallery
type Blocks = Iterable[Block]


def counted(count: int, noun: str) -> str:
    """Such as "1 run" or "1,200 runs"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """A share, which rounds to neither none nor all."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    *first, last = names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(first)} and {last}" if first else last
