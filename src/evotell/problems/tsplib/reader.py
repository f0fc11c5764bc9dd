"""From the fields and sections of a file to cities and their distances."""

from os import PathLike
from pathlib import Path

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.domain import MAX_WIDTH
from evotell.problems.metrics import METRICS
from evotell.problems.tsp import TSP, Starts
from evotell.problems.tsplib.file import File, first_fault

MAX_EXPLICIT = 5_000
"""The most cities whose distances a file may list."""

_DRAWN = ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION")  # beside explicit distances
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
        file = File(path, text)
    name = file.fields["NAME"].value.removesuffix(".tsp") if "NAME" in file.fields else ""
    metric = file.choice("EDGE_WEIGHT_TYPE", _WEIGHT_TYPES)
    distances, coordinates = None, None
    if metric == "EXPLICIT":
        distances, metric = _distances(file), "euclidean"
        if drawn := [keyword for keyword in _DRAWN if keyword in file.sections]:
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


def _coordinates(file: File, keyword: str, axes: int | None) -> Floats:
    count = file.dimension(MAX_WIDTH)
    section, numbers = file.section(keyword)
    widths = np.diff(section.ends, prepend=0)
    width = 1 + (axes or (3 if (widths == 4).all() else 2))
    if (row := first_fault(widths != width)) is not None:
        cause = f"expected a city's number and {width - 1} coordinates, got {widths[row]} numbers"
        raise file.error(section.lines[row], cause)
    if len(widths) != count:
        cause = f"DIMENSION is {count}, but {keyword} has {len(widths)} cities"
        raise file.error(section.line_of(count * width), cause)
    table = numbers.reshape(count, width)
    cities, first_rows = np.unique(table[:, 0], return_index=True)
    proper = first_rows[(cities >= 1) & (cities <= count) & (cities % 1 == 0)]
    if (row := first_fault(np.bincount(proper, minlength=count) == 0)) is not None:
        cause = (
            f"cities are numbered from 1 to {count}, each once, but here is {table[row, 0]:.15g}"
        )
        raise file.error(section.lines[row], cause)
    return table[first_rows, 1:]


def _distances(file: File) -> Floats:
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
    if (index := first_fault(distances != distances.T)) is not None:
        a, b = divmod(index, count)
        cause = f"the distance from city {a + 1} to {b + 1} differs from that of the way back"
        raise file.error(section.line_of(index), cause)
    return distances
