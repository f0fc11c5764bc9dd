"""The keywords of `minimize` and its siblings, for type checkers."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Required, TypedDict
lazy from concurrent.futures import Executor

import numpy as np

from evotell.driver.known.entries import Known
from evotell.driver.loop.constraints import Rules
from evotell.driver.progress import Progress
from evotell.driver.records.history import Keep


class LoopOptions[X, ProgressT](TypedDict, total=False):
    """Those that say how evaluations are run and watched."""

    constraints: Rules[X]
    executor: Executor | None
    workers: int | None
    timeout: float | None
    reproducible: bool
    ahead: int | None
    checkpoint: str | PathLike[str] | None
    progress: bool
    callback: Callable[[ProgressT], object] | None


class RunOptions[X, ProgressT](LoopOptions[X, ProgressT], total=False):
    """Those that mean the same for any number of objectives."""

    seed: Required[int | np.random.SeedSequence]
    budget: int | None
    guess: X | Mapping[str, object] | None
    guesses: Iterable[X | Mapping[str, object]]
    time_limit: float | None


class Options[X](RunOptions[X, Progress[X]], total=False):
    """All of them, for one objective."""

    target: float | None
    known: Known[X]
    history: Keep
