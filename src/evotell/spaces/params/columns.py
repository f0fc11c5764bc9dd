"""Named values as the columns of a table, and back."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from evotell.core.space import Column
from evotell.spaces.params.axes import Axis, Choices, plain
from evotell.spaces.params.embedded import Embedded

_WHOLE = re.compile(r"(-?\d{1,30})(?:[.,]0*)?")

type Point = Mapping[str, object]
type Parameters = Mapping[str, Axis | Embedded]


def table(parameters: Parameters, optional: Point, points: Sequence[Point]) -> dict[str, Column]:
    """A column for each number or choice. An optional one is NaN or None where it is not in use."""
    columns: dict[str, Column] = {}
    for name, parameter in parameters.items():
        values = [point.get(name) for point in points]
        if isinstance(parameter, Axis):
            options = (
                parameter.options if isinstance(parameter, Choices) else [parameter.value(0.5)]
            )
            columns[name] = _column(options, values, gaps=name in optional)
            continue
        vectors = [dict(enumerate(cast("Sequence[object]", value or ()))) for value in values]
        for index, example in enumerate(parameter.value([0.5] * parameter.domain.width)):
            members = [vector.get(index) for vector in vectors]
            columns[f"{name}.{index}"] = _column([example], members, gaps=name in optional)
    return columns


def gathered(parameters: Parameters, values: Point) -> dict[str, object]:
    """Values with each vector in one piece again, or None if its columns are empty."""
    whole = dict(values)
    for name, parameter in parameters.items():
        if isinstance(parameter, Embedded) and f"{name}.0" in whole:
            keys = [f"{name}.{index}" for index in range(parameter.length)]
            members = tuple(whole.pop(key) for key in keys if key in whole)
            whole[name] = None if all(map(is_empty, members)) else members
    return whole


def is_empty(value: object) -> bool:
    """Whether a value is None, which pandas holds as NaN."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def restored(parameter: Axis | Embedded | None, value: object) -> object:
    """A value as it was before a table held it."""
    if not isinstance(parameter, Choices):
        return _numeric(value) if parameter else value
    if parameter.coordinate(value) is not None:
        return value
    text = "None" if is_empty(value) else value  # choices of several types are held as text
    return next((option for option in parameter.options if str(plain(option)) == text), value)


def _numeric(value: object) -> object:
    """A column of ints with gaps comes back from a file as text."""
    if isinstance(value, tuple):
        return tuple(map(_numeric, value))
    return int(whole[1]) if isinstance(value, str) and (whole := _WHOLE.fullmatch(value)) else value


def _column(options: Sequence[object], values: list[object], *, gaps: bool) -> Column:
    values = [plain(value) for value in values]
    # A validator may have changed the values' type.
    kinds = {type(plain(option)) for option in options}
    kinds |= {type(value) for value in values if value is not None or not gaps}
    kinds = {float if issubclass(kind, float) else kind for kind in kinds}
    if kinds in ({float}, {int, float}) or (kinds in ({bool}, {int}) and not gaps):
        column: Column = np.array(values, float if float in kinds else kinds.pop())
        return column
    if len(kinds - {type(None)}) > 1:
        return [None if value is None else str(value) for value in values]
    return values
