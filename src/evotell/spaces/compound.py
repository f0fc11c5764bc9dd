"""A cube whose axes are not all independent, always in use, and bounded."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows
from evotell.core.state import state
from evotell.spaces.blocks import Arrangement, Block
from evotell.spaces.cube import DEFAULT_RADIUS, Condition, Cube
from evotell.spaces.extent import Extent

_COUNTLESS = 1e300
_LEAP = 10  # the longest stretch, at which a usual step may double the distance from the middle


@state
class Compound(Cube):
    """A cube with blocks, conditions or open axes. A plain one need not pay for any of those."""

    blocks: tuple[Block, ...] = ()
    conditions: tuple[Condition, ...] = ()
    extent: Extent | None = None
    arrangements: Sequence[Arrangement] = attrs.field(init=False)
    loose: Mask = attrs.field(init=False)
    cardinality: float = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        self.arrangements = [block for block in self.blocks if isinstance(block, Arrangement)]
        self.loose = np.ones(self.width, np.bool_)
        for block in self.arrangements:
            self.loose[block.axes] = False
        self.cardinality = self._count()

    def _count(self) -> float:
        """How many points there are, those that differ only in axes out of use being one."""
        if not self.levels.all():
            return math.inf
        counts = self.levels.astype(np.float64)
        for block in self.arrangements:
            counts[block.axes] = 1
            counts[block.start] = block.cardinality
        by_cell: dict[int, Floats] = {}
        with np.errstate(over="ignore"):
            for condition in reversed(self.conditions):
                ways = np.where(condition.cells, counts[condition.axes].prod(), 1)
                by_cell[condition.gate] = ways * by_cell.get(condition.gate, 1.0)
                counts[condition.gate], counts[condition.axes] = by_cell[condition.gate].sum(), 1
            return min(float(counts.prod()), _COUNTLESS)

    @property
    def moves(self) -> int:
        """Roughly how many mutations it takes to try each small change once."""
        return 25 * int(self.loose.sum()) + sum(5 * block.moves for block in self.arrangements)

    @property
    def draws(self) -> int:
        """Those of a plain cube, and one more to choose what to change."""
        return self.width + 3

    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed points. On an open axis they lie from 0 to 1."""
        rows = uniforms[:, : self.width].copy()
        for block in self.blocks:
            rows[:, block.axes] = block.points(rows[:, block.axes])
        return self.snap(rows)

    def snap(self, rows: Rows) -> Rows:
        """The nearest points of the domain."""
        snapped = super().snap(rows) if self.loose.any() else np.empty(rows.shape)
        if extent := self.extent:
            snapped = np.where(extent.open, rows.clip(extent.low, extent.high), snapped)
        for block in self.arrangements:
            snapped[..., block.axes] = block.canonical(rows[..., block.axes])
        return snapped

    def reflect(self, rows: Rows) -> Rows:
        """Points mirrored at the bounds until they are inside."""
        return self.extent.reflect(rows) if self.extent else super().reflect(rows)

    def active(self, rows: Rows) -> Mask:
        """Which coordinates are in use."""
        active = super().active(rows)
        cells = self.cells(rows) if self.conditions else rows
        for condition in self.conditions:
            holds = condition.cells[cells[..., condition.gate]] & active[..., condition.gate]
            active[..., condition.axes] = holds[..., None]
        return active

    def canonical(self, rows: Rows) -> Rows:
        """Snapped points with their blocks in one form, and the axes out of use at the middle."""
        rows = self.snap(np.where(self.active(rows), rows, 0.5) if self.conditions else rows)
        for block in self.blocks:
            if not isinstance(block, Arrangement):
                rows[..., block.axes] = block.canonical(rows[..., block.axes])
        return rows

    def astray(self, row: Rows) -> bool:
        """Whether a point has run off along an open axis."""
        return self.extent is not None and self.extent.astray(self.canonical(row))

    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """A point with one small change to an arrangement, or else with its numbers moved."""
        active, chance, uniforms = self.active(row), uniforms.item(-1), uniforms[:-1]
        blocks: list[Arrangement] = [b for b in self.arrangements if active[b.start]]
        moving = active & self.loose
        if (choice := int(chance * (len(blocks) + moving.any()))) < len(blocks):
            block, moved = blocks[choice], row.copy()
            moved[block.axes] = block.changed(row[block.axes], uniforms)
            return moved
        # The stretch varies, so that far out there are short steps as well as long ones.
        far = self.extent.remoteness(row) if self.extent else 1.0
        stretch = np.minimum(far ** (3 * (chance * 64 % 1) - 1), _LEAP * far)
        return self._in_ball(row, uniforms, (radius or DEFAULT_RADIUS) * stretch, moving)


def joined(parts: Sequence[Cube], conditions: Sequence[Condition] = ()) -> Cube:
    """The axes of some cubes in one. It is a plain one if it can be."""
    starts: Ints = np.cumsum([0, *(part.width for part in parts)])
    plain = Cube(
        np.concatenate([np.empty(0), *(part.spans for part in parts)]),
        np.concatenate([np.empty(0, np.int64), *(part.levels for part in parts)]),
        np.concatenate([np.empty(0, np.bool_), *(part.unordered for part in parts)]),
    )
    blocks = [b.shifted(starts.item(i)) for i, part in enumerate(parts) for b in part.blocks]
    extent = None
    if any(part.extent for part in parts):
        extent = Extent.join([part.extent or Extent.unit(part.width) for part in parts])
    if not (blocks or conditions or extent):
        return plain
    return Compound(*_axes(plain), tuple(blocks), tuple(conditions), extent)


def with_block(cube: Cube, block: Block) -> Cube:
    """A plain cube, with a block on its axes."""
    return Compound(*_axes(cube), blocks=(block,))


def closed(cube: Cube) -> Cube:
    """The part of a cube from 0 to 1."""
    if cube.blocks or cube.conditions:
        return Compound(*_axes(cube), cube.blocks, cube.conditions)
    return Cube(*_axes(cube))


def _axes(cube: Cube) -> tuple[Floats, Ints, Mask]:
    return cube.spans, cube.levels, cube.unordered
