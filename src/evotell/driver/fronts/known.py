"""Earlier results in several objectives."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import cast

import numpy as np

from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.several import Several, Tradeoffs
from evotell.core.space import Space
from evotell.driver.fronts.front import Front
from evotell.driver.inputs.checks import Given
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.returns import FrontValue, Violation
from evotell.driver.known.entries import Known, Table, each_result

type _Entry[X] = tuple[Given[X], FrontValue] | tuple[Given[X], FrontValue, Violation]
type KnownFront[X] = (
    Iterable[_Entry[X] | Mapping[str, object]] | Table | Front[object] | str | PathLike[str]
)
"""Earlier results: as (x, values), (x, values, violation) or rows of a history, or a whole run."""


def as_tradeoffs[X](
    known: KnownFront[X], space: Space[Domain, X], objectives: Objectives
) -> Population:
    """Earlier results, each once, the first fronts first."""
    sources = (known.history, known.table()) if isinstance(known, Front) else (known,)
    found = {
        (row.tobytes(), score.violation, *readings["objectives"].values.tolist()): row
        for source in sources
        for row, score, readings in each_result(cast("Known[X]", source), space, 1, objectives)
        if readings
    }
    if not found:
        return Several(space.domain, len(objectives.names)).nobody()
    numbers = np.array([numbers for _, *numbers in found])
    scores = Tradeoffs.told(numbers[:, 1:], numbers[:, 0])
    return Population(np.array(list(found.values())), scores).fittest()
