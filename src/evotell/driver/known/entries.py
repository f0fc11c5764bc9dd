"""Earlier results, as users hand them in."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from os import PathLike
from typing import Protocol, cast, runtime_checkable

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.space import Space
from evotell.driver.inputs.checks import Given, as_row, as_score, as_vector
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.outcome import is_vector, parse
from evotell.driver.inputs.readings import Readings
from evotell.driver.inputs.returns import Misfit, Residuals, Value, Violation
from evotell.driver.result import Result
lazy from evotell.driver.known import earlier


@runtime_checkable
class Frame(Protocol):
    """A table, such as a DataFrame of pandas or polars."""

    @property
    def columns(self) -> Iterable[object]:
        """The names of its columns."""

    def __getitem__(self, name: str, /) -> Iterable[object]: ...


type Table = Frame | Mapping[str, Iterable[object]]
type Known[X] = (
    Iterable[tuple[Given[X], Value] | tuple[Given[X], Value, Violation] | Mapping[str, object]]
    | Table
    | Result[object]
    | str
    | PathLike[str]
)
"""Earlier results: as (x, value), (x, value, violation) or rows of a history, or a whole run."""

_WHOLE_RUN = (Frame, Mapping, Result, str, PathLike)


def as_population[X](
    known: Known[X], space: Space[Domain, X], sign: float
) -> tuple[Population, Readings | None]:
    """Earlier results, the best first, and the vectors of the best."""
    best, best_readings, members = FAILED, None, [space.domain.nobody()]
    for row, score, readings in each_result(known, space, sign):
        members.append(Population.single(row, score))
        if score < best:
            best, best_readings = score, readings
    return Population.join(*members).fittest(), best_readings


def each_result[X](
    known: Known[X], space: Space[Domain, X], sign: float, objectives: Objectives | None = None
) -> Iterator[tuple[Rows, Score, Readings | None]]:
    """Earlier results, one by one.

    A whole run may have had other bounds, so its points outside the space are left out.
    """
    variables = cache(lambda: list(space.columns(space.domain.nobody().rows)))
    values, index = objectives.names if objectives else ("value",), 0
    outside: list[ValueError] = []
    for index, entry in enumerate(_entries(known, space, values)):
        name = f"known[{index}]"
        try:
            x, value, violation = (
                _from_record(entry, variables(), values)
                if isinstance(entry, Mapping)
                else _triple(entry)
            )
            number, total, _, readings = parse(value, violation, form=objectives)
            score = as_score(number, total, sign)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
        try:
            yield as_row(name, cast("Given[X]", x), space), score, readings
        except ValueError as error:
            if not isinstance(known, _WHOLE_RUN):
                raise
            outside.append(error)
    if outside:
        logging.getLogger("evotell").warning(
            "%s of the %s known points are left out. The first: %s",
            *(f"{len(outside):,}", f"{index + 1:,}", outside[0]),
        )


def with_residuals[X](known: Known[X], misfit: Misfit) -> Known[X]:
    """Those of a fit, in which a vector in the place of a value holds residuals."""

    def marked(entry: object) -> object:
        match entry:
            case (x, value, *rest) if is_vector(value):
                return x, Residuals(as_vector("known residuals", value), misfit), *rest
        return entry

    return known if isinstance(known, _WHOLE_RUN) else cast("Known[X]", map(marked, known))


def as_records(name: str, table: Table) -> Iterator[Mapping[str, object]]:
    """The rows of a table."""
    labels = list(table if isinstance(table, Mapping) else table.columns)
    columns = {label: table[label] for label in labels if isinstance(label, str)}
    if len(columns) < len(labels) or not all(isinstance(c, Iterable) for c in columns.values()):
        raise TypeError(f"{name}, as a table, must hold a column of values under each name")
    cells = {label: list(column) for label, column in columns.items()}
    lengths = {label: len(column) for label, column in cells.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the columns of {name} differ in length: {lengths}")
    return (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))


def _entries[X](
    known: Known[X], space: Space[Domain, X], values: Sequence[str]
) -> Iterable[object]:
    if isinstance(known, Result):
        history, best = earlier.of_result(known)
        return chain(as_records("known", history), best)
    if isinstance(known, str | PathLike):
        known = earlier.of_file(known, space, values)
    return as_records("known", known) if isinstance(known, Frame | Mapping) else known


def _triple(entry: object) -> tuple[object, object, object]:
    match tuple(entry) if isinstance(entry, Iterable) else None:
        case (x, value):
            return x, value, None
        case (x, value, violation):
            return x, value, violation
    raise TypeError("it must be (x, value) or (x, value, violation)")


def _from_record(
    record: Mapping[str, object], variables: list[str], values: Sequence[str]
) -> tuple[object, object, object]:
    """The point, the values and the violation in a row of a history."""

    def column(name: str) -> str:
        """A history renames a variable that is called as one of its own columns is."""
        renamed = f"x.{name}"
        moved = name in (*values, "violation") or (renamed in record and renamed not in variables)
        return renamed if moved else name

    try:
        x, told = {name: record[column(name)] for name in variables}, [record[v] for v in values]
    except KeyError as error:
        raise ValueError(f"the column {error} is missing") from None
    told = [math.nan if value is None else value for value in told]
    return x, told if len(told) > 1 else told[0], record.get("violation")
