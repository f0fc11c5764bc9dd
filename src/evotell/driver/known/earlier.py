"""An earlier run as a table in the user's terms, from its result, its checkpoint or a CSV file."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.stream import Stream
from evotell.driver.result import Result
from evotell.driver.storage import checkpoint
from evotell.driver.storage.recovery import recover_whole
lazy from evotell.driver.known.spreadsheet import read_csv

type Columns = Mapping[str, Iterable[object]]
type Best = tuple[object, float, float]
"""A point, its value and its violation."""

_TEXT = (".csv", ".tsv", ".txt")
_EXAMPLES = 100  # points, which show the type of a column that may be empty


def of_result(result: Result[object]) -> tuple[Columns, list[Best]]:
    """Its history, and its best point if that is missing there, as one that it was given is."""
    if result.f in np.asarray(result.history["value"]):
        return result.history, []
    # After a change of bounds the model's class is another one.
    x = dict(result.x) if isinstance(result.x, BaseModel) else result.x
    return result.history, [(x, result.f, result.violation)]


def of_file[X](
    name: str | PathLike[str], space: Space[Domain, X], values: Sequence[str]
) -> Columns:
    """The results in a CSV file or a checkpoint. Of another space's, that keeps only a sample."""
    path = Path(name)
    if path.suffix.lower() in _TEXT:
        examples = space.domain.sample(_EXAMPLES, Stream.from_seed(0))
        return read_csv(path, space.columns(examples), values)
    try:
        saved, stored = recover_whole(path, space)
    except checkpoint.OtherSpaceError as error:
        if error.sample is None:
            raise
        return error.sample
    return saved.table(stored, saved.engine.results())
