"""The keywords of `minimize` and its siblings, for type checkers."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Required, TypedDict
lazy from concurrent.futures import Executor

import numpy as np

from evotell.driver.history import Keep
from evotell.driver.known import Known
from evotell.driver.loop.constraints import Rules
from evotell.driver.progress import Callback


class LoopOptions[X](TypedDict, total=False):
    """Those that say how evaluations are run and watched."""

    constraints: Rules[X]
    executor: Executor | None
    workers: int | None
    timeout: float | None
    reproducible: bool
    ahead: int | None
    checkpoint: str | PathLike[str] | None
    progress: bool
    callback: Callback[X] | None


class Options[X](LoopOptions[X], total=False):
    """All of them."""

    seed: Required[int | np.random.SeedSequence]
    budget: int | None
    target: float | None
    guess: X | Mapping[str, object] | None
    guesses: Iterable[X | Mapping[str, object]]
    known: Known[X]
    history: Keep
    time_limit: float | None
