"""The loop, for those who do not need their own."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, Unpack, cast, overload

import numpy as np

from evotell.core.arrays import Matrix, Vector
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.inputs.returns import Value
from evotell.driver.options import Options
from evotell.driver.result import Result
lazy from evotell.driver.loop.solve import solve


@overload
def minimize[X, D: Domain](
    f: Callable[[X], Value],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    vectorized: Literal[False] = False,
    seeded: Literal[False] = False,
    **options: Unpack[Options[X]],
) -> Result[X]: ...
@overload
def minimize[X, D: Domain](
    f: Callable[[X, int], Value],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    vectorized: Literal[False] = False,
    seeded: Literal[True],
    **options: Unpack[Options[X]],
) -> Result[X]: ...
@overload
def minimize[ScalarT: np.generic, D: Domain](
    f: Callable[[Matrix[ScalarT]], Iterable[Value] | Value],
    space: Space[D, Vector[ScalarT]],
    strategy: Strategy[D] | None = None,
    *,
    vectorized: Literal[True],
    seeded: Literal[False] = False,
    **options: Unpack[Options[Vector[ScalarT]]],
) -> Result[Vector[ScalarT]]: ...
@overload
def minimize[ScalarT: np.generic, D: Domain](
    f: Callable[[Matrix[ScalarT], Sequence[int]], Iterable[Value] | Value],
    space: Space[D, Vector[ScalarT]],
    strategy: Strategy[D] | None = None,
    *,
    vectorized: Literal[True],
    seeded: Literal[True],
    **options: Unpack[Options[Vector[ScalarT]]],
) -> Result[Vector[ScalarT]]: ...
def minimize[D: Domain, X](
    f: Callable[..., object],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    vectorized: bool = False,
    seeded: bool = False,
    **options: Unpack[Options[X]],
) -> Result[X]:
    """Find the point at which `f` is lowest.

    An exception in `f` is a failure, and `Result.errors` keeps its message. One that shows a bug,
    such as a NameError, rules out `agreed`. Ctrl-C, or StopIteration from `f`, returns the best so
    far. `seed`, `budget`, `target`, `guess`, `guesses`, `known` and `history` are as in
    `Optimizer`.

    Args:
        f: Takes a point, and returns a number, a `Constrained` or a `WithOutputs`.
        space: What to search.
        strategy: How. The default is `Auto()`.
        vectorized: Whether `f` takes a matrix, and returns a value for each row.
        seeded: Whether `f` takes the candidate's own random seed as a second argument.
        **options: The keywords below.

    Keyword Args:
        constraints: Functions of one point that are at most 0 where it is feasible, or `Equal`s of
            them, in a list or by name. They run in this process, and `f` is not called where an
            inequality is broken.
        workers: How many evaluations run at once: in new processes, unless there is an executor.
        executor: Where evaluations run. It is left open.
        timeout: The seconds after which an evaluation fails. Without an executor, `f` then runs
            in a process that can be ended.
        reproducible: Whether a parallel run gives the very result of a serial one. Workers then
            wait for the slowest of each batch.
        ahead: For a reproducible run whose workers wait less: how many candidates to keep open.
            The result then depends on this number, but still not on the workers or their timing.
        checkpoint: A file that keeps every result. If it exists, the run goes on from it.
        progress: Whether to show a bar, where standard error is a terminal.
        callback: Takes a `Progress` after each batch of results, in this process. It ends the run
            by returning True.
        time_limit: The seconds that this call may take. Without a budget, and unless the run is
            `reproducible`, the search plans by the time that is left.

    Raises:
        Exception: The first that `f` raised, if its first evaluations all fail.
        NoResult: If every value was NaN.
        CheckpointError: If the checkpoint is damaged, in use, or from another run or problem.
    """
    return solve(
        f, space, strategy, False, vectorized=vectorized, seeded=seeded, **options
    ).result()


def _typed_as[F](_: F) -> Callable[[object], F]:
    return lambda function: cast("F", function)


@_typed_as(minimize)
def maximize[D: Domain, X](
    f: Callable[..., object],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    **options: Unpack[Options[X]],
) -> Result[X]:
    """Find the point at which `f` is highest. The arguments are those of `minimize`."""
    return solve(f, space, strategy, True, **options).result()
