"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain
from os import PathLike

import numpy as np

from evotell.core.space import Column
from evotell.reports.files import destination, write_whole
from evotell.reports.subject import Subject, read

_RISKY = re.compile(r"[=+\-@\s']")
"""How a formula starts. The apostrophe is here so that a reader can always drop the first one."""


def write_history[X](run: Subject[X], path: str | PathLike[str], /) -> None:
    """Write a run's history as CSV, in UTF-8, with numbers in full.

    A failure's value, and a parameter that is not in use, is an empty cell. Text that starts with
    `=`, `+`, `-`, `@`, white space or an apostrophe gets an apostrophe before it.

    Args:
        run: A result, a front, an optimizer, or the `NoResult` of a run in which all failed.
        path: The file, which must end in `.csv`. It is replaced whole, or not at all.
    """
    path, columns = destination(path, ".csv"), read(run)[1].columns
    rows = zip(*map(cells_of, columns.values()), strict=True)
    write_whole(path, as_csv(chain([columns], rows)))


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Some rows, in which text that a spreadsheet would run gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    return f"'{cell}" if _RISKY.match(str(cell)) else cell


def cells_of(column: Column) -> list[object]:
    """A column as a list, with None for NaN."""
    if not isinstance(column, np.ndarray):
        return column
    cells = column.astype(object)
    cells[np.isnan(column)] = None
    return list(cells)
