"""`minimize` for several objectives."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, Required, Unpack, cast, overload

import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.arrays import Matrix, Vector
from evotell.core.domain import Domain
from evotell.core.several import Several
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.fronts.front import Front, FrontProgress
from evotell.driver.fronts.known import KnownFront
from evotell.driver.fronts.optimizer import ParetoOptimizer
from evotell.driver.inputs.checks import Given
from evotell.driver.inputs.objectives import Declared, Objectives
from evotell.driver.inputs.returns import FrontValue
from evotell.driver.options import LoopOptions, RunOptions
lazy from evotell.driver.loop.clock import Clock
lazy from evotell.driver.loop.objective import Objective
lazy from evotell.driver.loop.solve import drive

type _Plan[D: Domain] = Strategy[Several[D]] | Auto | None
type _Rows = Iterable[FrontValue] | FrontValue


class FrontOptions[X](RunOptions[X, FrontProgress[X]], total=False):
    """The keywords of `pareto`, for type checkers."""

    objectives: Required[Declared]
    known: KnownFront[X]
    history: bool


@overload
def pareto[X, D: Domain](
    f: Callable[[X], FrontValue],
    space: Space[D, X],
    strategy: _Plan[D] = None,
    *,
    vectorized: Literal[False] = False,
    seeded: Literal[False] = False,
    **options: Unpack[FrontOptions[X]],
) -> Front[X]: ...
@overload
def pareto[X, D: Domain](
    f: Callable[[X, int], FrontValue],
    space: Space[D, X],
    strategy: _Plan[D] = None,
    *,
    vectorized: Literal[False] = False,
    seeded: Literal[True],
    **options: Unpack[FrontOptions[X]],
) -> Front[X]: ...
@overload
def pareto[ScalarT: np.generic, D: Domain](
    f: Callable[[Matrix[ScalarT]], _Rows],
    space: Space[D, Vector[ScalarT]],
    strategy: _Plan[D] = None,
    *,
    vectorized: Literal[True],
    seeded: Literal[False] = False,
    **options: Unpack[FrontOptions[Vector[ScalarT]]],
) -> Front[Vector[ScalarT]]: ...
@overload
def pareto[ScalarT: np.generic, D: Domain](
    f: Callable[[Matrix[ScalarT], Sequence[int]], _Rows],
    space: Space[D, Vector[ScalarT]],
    strategy: _Plan[D] = None,
    *,
    vectorized: Literal[True],
    seeded: Literal[True],
    **options: Unpack[FrontOptions[Vector[ScalarT]]],
) -> Front[Vector[ScalarT]]: ...
def pareto[X, D: Domain](
    f: Callable[..., object],
    space: Space[D, X],
    strategy: _Plan[D] = None,
    *,
    vectorized: bool = False,
    seeded: bool = False,
    **options: Unpack[FrontOptions[X]],
) -> Front[X]:
    """Find the front of several objectives. It treats failures, and raises, as `minimize` does.

    Args:
        f: Takes a point, and returns its objectives: in their order or by name, and perhaps in a
            `Constrained` or a `WithOutputs`.
        space: What to search.
        strategy: How: by default `Auto()`, or `NSGA2`, alone or inside `ParameterLess` or `IPOP`.
        vectorized: Whether `f` takes a matrix, and returns a row of objectives for each row.
        seeded: Whether `f` takes the candidate's own random seed as a second argument.
        **options: `objectives` and the other keywords of `ParetoOptimizer`, and those of `minimize`
            but for `target`. A callback is given a `FrontProgress`.
    """
    return _solve(f, space, strategy, vectorized, seeded, **options)


def _solve[X, D: Domain](
    f: Callable[..., object],
    space: Space[D, X],
    strategy: _Plan[D],
    vectorized: bool,
    seeded: bool,
    /,
    *,
    objectives: Declared,
    seed: int | np.random.SeedSequence,
    budget: int | None = None,
    guess: Given[X] | None = None,
    guesses: Iterable[Given[X]] = (),
    known: KnownFront[X] = (),
    history: bool = False,
    time_limit: float | None = None,
    **options: Unpack[LoopOptions[X, FrontProgress[X]]],
) -> Front[X]:
    clock = Clock.of(time_limit)
    optimizer = ParetoOptimizer(
        space,
        strategy,
        objectives=objectives,
        seed=seed,
        budget=budget,
        guess=guess,
        guesses=guesses,
        known=known,
        history=history,
    )
    objective = Objective(f, 1.0, vectorized, seeded, Objectives.of(objectives))
    return cast("ParetoOptimizer[X]", drive(optimizer, objective, clock, **options)).result()
