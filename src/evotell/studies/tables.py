"""Tables, as CSV and as Markdown."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evotell.core.space import Column
from evotell.reports.sheets import as_csv, cells_of
from evotell.studies.intervals import Interval


class Table(NamedTuple):
    """A header, and rows of cells. None is an empty cell."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    @staticmethod
    def of_columns(columns: Mapping[str, Column]) -> Table:
        """The table that has these columns."""
        return Table(list(columns), list(zip(*map(cells_of, columns.values()), strict=True)))

    def csv(self) -> str:
        """Numbers in full. Text that a spreadsheet would run gets an apostrophe before it."""
        return as_csv([self.header, *self.rows])

    def cells(self) -> list[list[str]]:
        """The rows as people read them, with floats to four digits."""
        return [[_shown(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        """A pipe table."""
        rows = (self.header, ["---"] * len(self.header), *self.cells())
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _shown(cell: object) -> str:
    if isinstance(cell, Interval):
        return "{} [{}, {}]".format(*map(_shown, cell))
    if isinstance(cell, float):
        return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e9 else f"{cell:.4g}"
    return "" if cell is None else str(cell)
