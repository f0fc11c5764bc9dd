"""The object that users ask and tell, for several objectives."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import ClassVar, cast, overload

import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.arrays import Floats
from evotell.core.domain import Domain
from evotell.core.family import size_cap
from evotell.core.several import Several, Tradeoffs
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.core.stream import Stream
from evotell.driver.base import SINGLE, BaseOptimizer, Handle, restored
from evotell.driver.fronts.archive import MOST, Archive, Entries
from evotell.driver.fronts.engine import FrontEngine
from evotell.driver.fronts.front import Front
from evotell.driver.fronts.history import FrontHistory
from evotell.driver.fronts.known import KnownFront, as_tradeoffs
from evotell.driver.fronts.result import front_of
from evotell.driver.inputs import checks
from evotell.driver.inputs.checks import OneNumber
from evotell.driver.inputs.objectives import Declared, Direction, Objectives
from evotell.driver.inputs.outcome import are_totals, parse, parse_each
from evotell.driver.inputs.returns import FrontValue, Numbers, Outputs, Violation, Violations
from evotell.driver.inputs.suitability import as_strategy
from evotell.driver.tally import Tally


class ParetoOptimizer[X](BaseOptimizer[X]):
    """An `Optimizer` for several objectives: it keeps their front in the place of the best.

    Args:
        space: What to search.
        strategy: How: by default `Auto()`, or `NSGA2`, alone or inside `ParameterLess` or `IPOP`.
        objectives: "min" or "max" under each one's name, or how many there are to minimize. Those
            are called f0, f1 and so on. Their scales never matter.
        seed: Fixes every random choice of the run.
        budget: The most evaluations, failures included. Without one the run ends as `stagnated`
            once the front has stopped growing.
        guess: A point to evaluate first.
        guesses: Several of those.
        known: Earlier results to start from: as (x, values) or (x, values, violation), or a whole
            run as a front, a table, a checkpoint or a CSV file. They cost no budget.
        history: Whether `result().history` lists every evaluation, and not only the latest.

    Raises:
        TypeError: If the strategy cannot serve the run, or an argument has the wrong type.
        ValueError: If an argument is out of range, or a given point is not in the space.
    """

    _several: ClassVar[bool] = True

    def __init__[D: Domain](
        self,
        space: Space[D, X],
        strategy: Strategy[Several[D]] | Auto | None = None,
        *,
        objectives: Declared,
        seed: int | np.random.SeedSequence,
        budget: int | None = None,
        guess: checks.Given[X] | None = None,
        guesses: Iterable[checks.Given[X]] = (),
        known: KnownFront[X] = (),
        history: bool = False,
    ) -> None:
        declared = Objectives.of(objectives)
        recipe = as_strategy(space, strategy, len(declared.names))
        if history not in (True, False):
            raise TypeError(
                "with several objectives history must be a bool: the front is always kept"
            )
        earlier, domain = as_tradeoffs(known, space, declared), space.domain
        engine = FrontEngine(
            domain=domain,
            strategy=recipe,
            stream=Stream.from_seed(seed),
            budget=checks.as_limits(budget, None, 1)[0],
            target=None,
            known=earlier,
            tally=Tally(domain),
            noisy=False,
            history=FrontHistory.of(domain, declared, whole=bool(history)),
            archive=Archive(
                Entries(earlier[:0], np.empty(0, np.int64), []), min(MOST, size_cap(domain))
            ),
        )
        engine.begin(checks.as_guesses(guess, guesses, space), None)
        self._begin(space, engine, 1.0)

    @property
    def _front(self) -> FrontEngine:
        return cast("FrontEngine", self._engine)

    @property
    def objectives(self) -> Mapping[str, Direction]:
        """Each objective's direction, in their order."""
        return self._front.objectives.directions

    def set_limits(self, *, budget: int | None) -> None:
        """Change the budget. A run that ended at the old one goes on.

        Raises:
            ValueError: If the budget is removed, or is below what has been told and asked.
        """
        limits = checks.as_limits(budget, None, 1)
        with self._lock:
            self._engine.set_limits(*limits)

    @overload
    def tell(
        self,
        told: Handle[X],
        values: FrontValue,
        /,
        *,
        violation: Violation | None = None,
        outputs: Mapping[str, OneNumber] | None = None,
    ) -> None: ...
    @overload
    def tell(
        self,
        told: Iterable[Handle[X]],
        values: Mapping[str, Numbers],
        /,
        *,
        violation: Violations | None = None,
        outputs: Outputs | None = None,
    ) -> None: ...
    @overload
    def tell(
        self,
        told: Iterable[Handle[X]],
        values: Iterable[FrontValue],
        /,
        *,
        violation: Violations | None = None,
        outputs: Outputs | None = None,
    ) -> None: ...
    def tell(
        self, told: object, values: object, /, *, violation: object = None, outputs: object = None
    ) -> None:
        """Report the objectives of a candidate, or those of a batch or of any candidates.

        NaN anywhere is a failure. `violation` and `outputs` are as in `Optimizer.tell`.

        Args:
            told: A candidate or its id, or several.
            values: For one, a vector or a mapping by name. For several, a row for each, or a column
                under each name.
            violation: Above 0, by how much constraints are broken.
            outputs: Other numbers to keep, by name.

        Raises:
            TypeError: If a value is not a number.
            ValueError: If a candidate is not pending, there are too many or too few values, a name
                is unknown, or a value is infinitely good. After either error, nothing has changed.
        """
        objectives = self._front.objectives
        if isinstance(told, SINGLE):
            identity = checks.as_id(told, self._run)
            self._tell((identity,), [parse(values, violation, outputs, objectives)])
            return
        ids = checks.as_ids(told, self._run)
        values = list(values) if isinstance(values, Iterator) else values
        count, plain = len(ids), outputs is None and (violation is None or are_totals(violation))
        if plain and (matrix := _matrix(values, (count, len(objectives.names)))) is not None:
            totals = None if violation is None else checks.as_floats("violation", violation, count)
            scores = Tradeoffs.told(objectives.lowered(matrix), totals)
            with self._lock:
                self._engine.tell(ids, scores)
        else:
            self._tell(ids, parse_each(count, values, violation, outputs, objectives))

    def add(
        self,
        x: checks.Given[X],
        values: FrontValue,
        /,
        *,
        violation: Violation | None = None,
        outputs: Mapping[str, OneNumber] | None = None,
    ) -> None:
        """Take a result from elsewhere, at any time, in the forms of `tell`. It costs no budget.

        Raises:
            TypeError: If a value is not a number.
            ValueError: If the point is not in the space, or `tell` would refuse the result.
        """
        self._add(x, parse(values, violation, outputs, self._front.objectives))

    def result(self) -> Front[X]:
        """The front so far, and how the run went. Mid-run, its reason is `unfinished`.

        Raises:
            NoResult: If no evaluation has succeeded.
        """
        with self._lock:
            return front_of(self._front, self._space)

    @staticmethod
    def load[Y](path: str | PathLike[str], space: Space[Domain, Y]) -> ParetoOptimizer[Y]:
        """Resume a saved run, or a checkpoint of `pareto`, as `Optimizer.load` does.

        Raises:
            CheckpointError: If `Optimizer.load` would, or the run has one objective.
        """
        return restored(ParetoOptimizer, path, space)


def _matrix(values: object, shape: tuple[int, int]) -> Floats | None:
    """The values, if they are plain floats of some shape. Those need no reading one by one."""
    if isinstance(values, list) and all(type(row) in (tuple, list, np.ndarray) for row in values):
        try:
            values = np.array(values)
        except ValueError:  # its rows differ in length
            return None
    plain = type(values) is np.ndarray and values.dtype == np.float64 and values.shape == shape
    return cast("Floats", values) if plain else None
