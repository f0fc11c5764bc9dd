"""A problem as a study poses it: a function, its space, and when a run ends."""

import inspect
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Generic, Literal, cast, overload

import numpy as np

from evotell.core.arrays import Matrix, Vector
from evotell.core.domain import Domain
from evotell.core.space import DomainT_co, Space
from evotell.core.strategy import Strategy
from evotell.core.stream import Stream
from evotell.driver.batch import Batch
from evotell.driver.inputs.checks import Number, as_float
from evotell.driver.optimizer import Optimizer
from evotell.driver.result import NoResult, Result
from evotell.problems import Problem

_PROBES = 16


class Task(Generic[DomainT_co]):
    """A problem of a study.

    Args:
        function: The value of a point. NaN is a failure, and an exception stops the study.
        space: What to search.
        name: For folders, tables and plots.
        budget: The most evaluations of a run. Without one the strategy ends the run.
        target: The value that ends a run, and makes it a success.
        maximize: Whether higher values are better.
        optimum: The best value that there is. If it is given, plots show the distance from it.
        vectorized: Whether the function takes the matrix of a whole batch.
    """

    @overload
    def __init__[X](
        self,
        function: Callable[[X], Number],
        space: Space[DomainT_co, X],
        *,
        name: str,
        budget: int | None = None,
        target: float | None = None,
        maximize: bool = False,
        optimum: float | None = None,
        vectorized: Literal[False] = False,
    ) -> None: ...
    @overload
    def __init__[ScalarT: np.generic](
        self,
        function: Callable[[Matrix[ScalarT]], Iterable[Number]],
        space: Space[DomainT_co, Vector[ScalarT]],
        *,
        name: str,
        budget: int | None = None,
        target: float | None = None,
        maximize: bool = False,
        optimum: float | None = None,
        vectorized: Literal[True],
    ) -> None: ...
    def __init__(
        self,
        function: object,
        space: object,
        *,
        name: str,
        budget: int | None = None,
        target: float | None = None,
        maximize: bool = False,
        optimum: float | None = None,
        vectorized: bool = False,
    ) -> None:
        if not callable(function):
            raise TypeError(f"function must be callable, got {function!r:.80}")
        self.name: str = name
        self.budget: int | None = budget
        self.target: float | None = target
        self.maximize: bool = maximize
        self.optimum: float | None = None if optimum is None else as_float("optimum", optimum)
        self._function = cast("Callable[[object], object]", function)
        self.space: Space[DomainT_co, object] = cast("Space[DomainT_co, object]", space)
        self._vectorized = vectorized

    @staticmethod
    def of[D: Domain, ScalarT: np.generic](
        problem: Problem[D, ScalarT],
        *,
        budget: int | None = None,
        target: float | None = None,
        name: str | None = None,
    ) -> Task[D]:
        """The task of one of `evotell.problems`."""
        return Task(
            problem,
            problem.space,
            name=name or problem.name,
            budget=budget,
            target=target,
            maximize=problem.maximize,
            optimum=problem.optimum,
            vectorized=True,
        )

    def __repr__(self) -> str:
        return f"<Task {self.name}>"


def start[D: Domain](task: Task[D], strategy: Strategy[D], seed: int) -> Optimizer[object]:
    """The optimizer of one run. This raises if the strategy or a setting does not suit."""
    return Optimizer(
        task.space,
        strategy,
        seed=seed,
        budget=task.budget,
        target=task.target,
        maximize=task.maximize,
        history="improvements",
    )


def solve[D: Domain](task: Task[D], optimizer: Optimizer[object]) -> Result[object] | NoResult:
    """Run to the end."""
    function = task._function
    while not optimizer.done:
        batch = optimizer.ask()
        if task._vectorized:
            values = function(cast("Batch[Vector[np.generic]]", batch).x)
        else:
            values = [function(candidate.x) for candidate in batch]
        optimizer.tell(batch, cast("Iterable[Number]", values))
    try:
        return optimizer.result()
    except NoResult as nothing:
        return nothing


def definition[D: Domain](task: Task[D]) -> dict[str, str]:
    """What a run's outcome depends on, so that a resumed study can tell if it has changed."""
    return {
        "function": _identity(task._function),
        "space": task.space.fingerprint(),
        "budget": str(task.budget),
        "target": str(None if task.target is None else float(task.target)),
        "maximize": str(bool(task.maximize)),
    }


def _identity(function: object) -> str:
    if isinstance(function, Problem):
        points = function.space.decode(function.space.domain.sample(_PROBES, Stream.from_seed(0)))
        probes = " ".join(f"{function(x):.9g}" for x in points)
        return f"{type(function).__name__} ({_digest(probes)})"
    if isinstance(function, partial):
        arguments = re.sub(" at 0x[0-9a-fA-F]+", "", repr((function.args, function.keywords)))
        return f"{_identity(function.func)} with arguments ({_digest(arguments)})"
    # A user's function may be costly, so it is known by its text and not by its values.
    code = function if inspect.isroutine(function) else type(function)
    with suppress(OSError, TypeError):
        return f"{code.__qualname__} ({_digest(inspect.getsource(code))})"
    return code.__qualname__


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
