"""Earlier results, as users hand them in."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Protocol, cast, runtime_checkable

from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population
from evotell.core.space import Space
from evotell.driver.inputs import Given, as_row, as_score, as_vector
from evotell.driver.outcome import is_vector, parse
from evotell.driver.readings import Readings
from evotell.driver.returns import Misfit, Residuals, Value, Violation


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
)
"""Earlier results: as (x, value) or (x, value, violation), or as a history or its rows."""


def as_population[X](
    known: Known[X], space: Space[Domain, X], sign: float
) -> tuple[Population, Readings | None]:
    """Earlier results, the best first, and the vectors of the best."""
    best, best_readings = FAILED, None
    members = [space.domain.nobody()]
    variables = cache(lambda: list(space.columns(members[0].rows)))
    entries = as_records("known", known) if isinstance(known, Frame | Mapping) else known
    for index, entry in enumerate(entries):
        name = f"known[{index}]"
        try:
            x, value, violation = (
                _from_record(entry, variables()) if isinstance(entry, Mapping) else _triple(entry)
            )
            number, total, _, readings = parse(value, violation)
            score = as_score(number, total, sign)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
        members.append(Population.single(as_row(name, cast("Given[X]", x), space), score))
        if score < best:
            best, best_readings = score, readings
    return Population.join(*members).fittest(), best_readings


def with_residuals[X](known: Known[X], misfit: Misfit) -> Known[X]:
    """Those of a fit, in which a vector in the place of a value holds residuals."""

    def marked(entry: object) -> object:
        match entry:
            case (x, value, *rest) if is_vector(value):
                return x, Residuals(as_vector("known residuals", value), misfit), *rest
        return entry

    return known if isinstance(known, Frame | Mapping) else cast("Known[X]", map(marked, known))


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


def _triple(entry: object) -> tuple[object, object, object]:
    match tuple(entry) if isinstance(entry, Iterable) else None:
        case (x, value):
            return x, value, None
        case (x, value, violation):
            return x, value, violation
    raise TypeError("it must be (x, value) or (x, value, violation)")


def _from_record(
    record: Mapping[str, object], variables: list[str]
) -> tuple[object, object, object]:
    """The point, the value and the violation in a row of a history."""

    def column(name: str) -> str:
        """A history renames a variable that is called as one of its own columns is."""
        renamed = f"x.{name}"
        moved = name in ("value", "violation") or (renamed in record and renamed not in variables)
        return renamed if moved else name

    try:
        x, value = {name: record[column(name)] for name in variables}, record["value"]
    except KeyError as error:
        raise ValueError(f"the column {error} is missing") from None
    return x, math.nan if value is None else value, record.get("violation")
