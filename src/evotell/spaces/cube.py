"""The domain of numeric variables: the unit cube, some of whose axes may be cut into cells."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows, pick
from evotell.core.domain import Domain
from evotell.core.state import state
from evotell.spaces.blocks import Arrangement, Block
from evotell.spaces.extent import Extent

DEFAULT_RADIUS = 0.05
MAX_LEVELS = 10**15  # the cells' centres must be distinct floats
_MAX_LISTED = 100_000  # numbers in the table of a lattice neighbourhood


def cell_widths(levels: Ints) -> Floats:
    """The width of a cell on axes that have so many, or 0 on a real one."""
    widths: Floats = (levels > 0) / np.maximum(levels, 1)
    return widths


@state
class Condition:
    """Axes that are in use only while another one is, and lies in one of some cells."""

    gate: int
    cells: Mask
    axes: Ints


@state
class Cube(Domain):
    """Rows of floats from 0 to 1, so that the variables' own scales never matter.

    An axis with k levels is cut into k equal cells, and its points are their centres. Where axes
    belong together, go out of use or have no bounds, `snap` still makes any row a valid one.
    """

    searched_as: ClassVar[str] = "numbers (Box, Lattice or Params)"

    spans: Floats
    """The length of each axis in the user's units."""
    levels: Ints
    """The number of values on each axis, or 0 for reals."""
    unordered: Mask
    """Which axes are choices, whose neighbouring cells have nothing in common."""
    continuous: bool = attrs.field(init=False)
    """Whether every axis is real."""

    def __attrs_post_init__(self) -> None:
        self.continuous = not self.levels.any()

    @staticmethod
    def of_reals(spans: Floats) -> Cube:
        """A cube with no cells."""
        return Cube(spans, np.zeros(len(spans), np.int64), np.zeros(len(spans), np.bool_))

    @staticmethod
    def of_cells(width: int, levels: int, *, unordered: bool = False) -> Cube:
        """A cube whose axes all have so many cells."""
        counts = np.full(width, levels, np.int64)
        return Cube(counts.astype(np.float64), counts, np.full(width, unordered))

    @property
    def width(self) -> int:
        """The number of axes."""
        return len(self.levels)

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The axes that belong together, such as those of an order."""
        return ()

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """When axes are in use. A gate's own condition comes before those that depend on it."""
        return ()

    @property
    def extent(self) -> Extent | None:
        """The ends of the axes, if some go on beyond 0 or 1."""
        return None

    @property
    def arrangements(self) -> Sequence[Arrangement]:
        """The orders and subsets among the blocks."""
        return ()

    @property
    def loose(self) -> Mask:
        """The axes that are in no arrangement, and so can move alone."""
        return np.ones(self.width, np.bool_)

    def active(self, rows: Rows) -> Mask:
        """Which coordinates are in use."""
        return np.ones(rows.shape, np.bool_)

    def reals(self, row: Rows) -> Mask:
        """The real axes that a point has in use."""
        return self.active(row) & (self.levels == 0)

    @property
    def cardinality(self) -> float:
        """How many points there are."""
        if not self.levels.all():
            return math.inf
        return float(math.prod(self.levels[:15].tolist()) * 2 ** min(64, len(self.levels[15:])))

    @property
    def moves(self) -> int:
        """Roughly how many mutations it takes to try each small change once."""
        return 25 * self.width

    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed points."""
        return self.snap(uniforms[:, : self.width])

    def cells(self, rows: Rows) -> Ints:
        """The index of each coordinate's cell. It is 0 on a real axis."""
        return np.maximum(np.minimum(pick(rows, self.levels), self.levels - 1), 0)

    def centres(self, cells: Ints) -> Rows:
        """The coordinates of cells."""
        centres: Rows = (cells + 0.5) / np.maximum(self.levels, 1)
        return centres

    def snap(self, rows: Rows) -> Rows:
        """The nearest points inside the cube and at the centres of its cells."""
        inside: Rows = np.minimum(np.maximum(rows, 0.0), 1.0)
        if self.continuous:
            return inside
        return np.where(self.levels, self.centres(self.cells(inside)), inside)

    def breaches(self, rows: Rows) -> tuple[Ints, Floats]:
        """The flat indices of the coordinates that are out of bounds, and those bounds."""
        extent = self.extent
        inside = rows.clip(extent.low, extent.high) if extent else rows.clip(0.0, 1.0)
        outside = (inside != rows).ravel().nonzero()[0]
        return outside, inside.take(outside)

    def reflect(self, rows: Rows) -> Rows:
        """Points mirrored at the bounds until they are inside."""
        reflected: Rows = 1 - np.abs(rows % 2 - 1)
        return reflected

    def close(self, first: Rows, second: Rows, tolerance: float) -> bool:
        """Whether two points share their cells, and their reals differ by at most `tolerance`."""
        gaps = np.abs(self.canonical(first) - self.canonical(second))
        return bool((gaps <= np.where(self.levels, 0, tolerance)).all())

    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """A point within an L1 distance, which is a share of the axes' lengths."""
        return self._in_ball(row, uniforms, radius or DEFAULT_RADIUS)

    def _in_ball(
        self, row: Rows, uniforms: Floats, radius: float | Floats, moving: Mask | None = None
    ) -> Rows:
        width = self.width
        # Exponentials divided by their sum are uniform on a simplex; the last one is the slack.
        lengths = -np.log1p(-(2 * uniforms[: width + 1] % 1))
        if moving is not None:
            lengths[:width] *= moving
        lengths = radius * lengths[:width] / lengths.sum()
        if not self.continuous:
            # Rounding the running total, not each axis, keeps short steps from all vanishing.
            total = np.floor(np.cumsum(lengths * self.levels) + uniforms[-1])
            cells = np.diff(total, prepend=0)
            lengths = np.where(self.levels, cells / np.maximum(self.levels, 1), lengths)
        reflected = self.reflect(row + np.copysign(lengths, uniforms[:width] - 0.5))
        return self.snap(np.where(self.unordered & (lengths > 0), uniforms[:width], reflected))


@state
class Grid(Cube):
    """A cube whose every axis has ordered levels."""

    searched_as: ClassVar[str] = "a Lattice"

    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed points."""
        rows: Rows = (np.floor(uniforms[:, : len(self.levels)] * self.levels) + 0.5) / self.levels
        return rows

    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """A uniform point within an L1 distance in the user's units, or one step if that is more.

        The point itself is among them, and none is outside the bounds.
        """
        listed = _moves_from(self, row.tobytes(), radius)
        if listed is None:
            return self._in_ball(
                row, uniforms, np.maximum((radius or 0) / self.spans, 1 / self.levels)
            )
        cells, offsets, allowed = listed
        move = offsets[allowed.item(int(uniforms.item(0) * len(allowed)))]
        chosen: Rows = (cells + move + 0.5) / self.levels
        return chosen


@lru_cache(maxsize=256)
def _moves_from(grid: Grid, row: bytes, radius: float | None) -> tuple[Ints, Ints, Ints] | None:
    """A point's cells, the moves that all points share, and the indices of those in bounds."""
    offsets = _offsets(grid, radius)
    if offsets is None:
        return None
    cells = grid.cells(np.frombuffer(row))
    inside = (offsets >= -cells) & (offsets < grid.levels - cells)
    return cells, offsets, inside.all(axis=1).nonzero()[0]


@lru_cache(maxsize=8)
def _offsets(grid: Grid, radius: float | None) -> Ints | None:
    """Every move within a radius, in cells, or None if there are too many to list."""
    steps = grid.spans / grid.levels
    costs = np.minimum(steps / radius, 1) if radius else np.ones(grid.width)
    offsets, left = np.zeros((1, 0), np.int64), np.array([1 + 1e-9])
    for cost, levels in zip(costs, grid.levels, strict=True):
        reach = min(int(left.max() / cost), levels - 1)
        if len(left) * (2 * reach + 1) * grid.width > 3 * _MAX_LISTED:
            return None
        moves = np.arange(-reach, reach + 1)
        after = left[:, None] - cost * np.abs(moves)
        before, move = np.nonzero(after >= 0)
        offsets, left = np.column_stack([offsets[before], moves[move]]), after[before, move]
    return offsets
