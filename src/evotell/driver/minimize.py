"""The loop, for those who do not need their own."""

from collections.abc import Callable
from typing import TypeVar

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.optimizer import Number, Optimizer
from evotell.driver.result import Result

D = TypeVar("D", bound=Domain)
X = TypeVar("X")


def minimize(
    f: Callable[[X], Number],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    seed: int,
    budget: int | None = None,
    target: float | None = None,
) -> Result[X]:
    """Find the point at which `f` is lowest."""
    return _run(f, Optimizer(space, strategy, seed=seed, budget=budget, target=target))


def maximize(
    f: Callable[[X], Number],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    seed: int,
    budget: int | None = None,
    target: float | None = None,
) -> Result[X]:
    """Find the point at which `f` is highest."""
    return _run(
        f, Optimizer(space, strategy, seed=seed, budget=budget, target=target, maximize=True)
    )


def _run(f: Callable[[X], Number], optimizer: Optimizer[X]) -> Result[X]:
    while not optimizer.done:
        batch = optimizer.ask()
        optimizer.tell(batch, [f(candidate.x) for candidate in batch])
    return optimizer.result()
