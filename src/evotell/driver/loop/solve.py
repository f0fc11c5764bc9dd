"""A whole run, from the user's settings to the result."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Unpack, cast

import numpy as np

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.base import BaseOptimizer
from evotell.driver.inputs import checks
from evotell.driver.inputs.returns import Misfit
from evotell.driver.known.entries import Known, with_residuals
from evotell.driver.loop import schedules
from evotell.driver.loop.clock import Clock
from evotell.driver.loop.constraints import Constraints, Rules
from evotell.driver.loop.held import HeldResults
from evotell.driver.loop.objective import Objective
from evotell.driver.loop.session import Session, StoppedError
from evotell.driver.loop.store import open_store
from evotell.driver.loop.terms import Terms
from evotell.driver.loop.watcher import AnyCallback, Watcher
from evotell.driver.loop.workers import start_workers
from evotell.driver.optimizer import Optimizer
from evotell.driver.options import LoopOptions
from evotell.driver.progress import Progress
from evotell.driver.records.history import Keep
from evotell.driver.result import NoResult


def solve[D: Domain, X](
    f: Callable[..., object],
    space: Space[D, X],
    strategy: Strategy[D] | None,
    maximize: bool,
    /,
    *,
    misfit: Misfit | None = None,
    seed: int | np.random.SeedSequence,
    budget: int | None = None,
    target: float | None = None,
    guess: checks.Given[X] | None = None,
    guesses: Iterable[checks.Given[X]] = (),
    known: Known[X] = (),
    history: Keep = False,
    time_limit: float | None = None,
    vectorized: bool = False,
    seeded: bool = False,
    **options: Unpack[LoopOptions[X, Progress[X]]],
) -> Optimizer[X]:
    """Check the settings, and run to a result. `minimize` says what they mean."""
    clock = Clock.of(time_limit)
    optimizer = Optimizer(
        space,
        strategy,
        seed=seed,
        budget=budget,
        target=target,
        maximize=maximize,
        guess=guess,
        guesses=guesses,
        known=with_residuals(known, misfit) if misfit else known,
        history=history,
    )
    objective = Objective(f, -1.0 if maximize else 1.0, vectorized, seeded, misfit)
    return cast("Optimizer[X]", drive(optimizer, objective, clock, **options))


def drive[X](
    optimizer: BaseOptimizer[X],
    objective: Objective,
    clock: Clock,
    command: tuple[str, ...] | None = None,
    /,
    *,
    constraints: Rules[X] = (),
    executor: Executor | None = None,
    workers: int | None = None,
    timeout: float | None = None,
    reproducible: bool = False,
    ahead: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = True,
    callback: AnyCallback | None = None,
) -> BaseOptimizer[X]:
    """Run a new optimizer to its end, or else the one that the checkpoint holds."""
    vectorized = objective.vectorized
    misfit = str(objective.form) if isinstance(objective.form, Misfit) else None
    if not callable(objective.f):
        raise TypeError(f"f must be a function, got {objective.f!r:.80}")
    rules = Constraints.of(constraints, objective.sign)
    if workers is not None:
        workers = checks.as_int("workers", workers, 1)
    timeout = checks.as_seconds("timeout", timeout)
    watcher = None if callback is None else Watcher[X](callback)
    if ahead is not None:
        ahead = checks.as_int("ahead", ahead, 1)
        if vectorized or not reproducible:
            raise ValueError("ahead is for runs that are reproducible, and not vectorized")
    here = executor is None and workers is None and timeout is None and ahead is None

    with ExitStack() as stack:
        results = HeldResults(optimizer)
        if checkpoint is not None:
            store = open_store(Path(checkpoint), optimizer, Terms(rules, command, misfit))
            results = stack.enter_context(store)
        shown = progress and sys.stderr is not None and sys.stderr.isatty()
        session = Session(
            results,
            objective,
            rules,
            progress=shown,
            watcher=watcher,
            clock=clock,
            paced=not reproducible,
        )
        stack.enter_context(closing(session))
        stack.enter_context(session.shield.installed())
        try:
            if here:
                (schedules.by_matrix if vectorized else schedules.one_by_one)(session)
            else:
                with closing(start_workers(session, executor, workers, timeout)) as started:
                    if reproducible or vectorized:
                        schedules.in_order(session, started, ahead)
                    else:
                        schedules.as_completed(session, started)
        except (KeyboardInterrupt, BrokenExecutor, StoppedError) as cause:
            return _salvage(session, cause, keep_order=reproducible and not here)
        session.judge()
        results.finish()
    if mistake := results.saved.engine.tally.mistake():
        logging.getLogger("evotell").warning(
            "the function seems to have a bug on part of the space, where a better point may lie. "
            "Mend it, or give NaN there, and start a new run: %.300s",
            mistake,
        )
    return session.optimizer


def _salvage[X](session: Session[X], cause: BaseException, *, keep_order: bool) -> BaseOptimizer[X]:
    """A run that was cut short. If it has no result, the cause is raised."""
    results = session.results
    if isinstance(cause, StoppedError) and not cause.__cause__:
        session.judge()
    if not keep_order:
        results.tell_held()
    results.finish()
    # Results that are in before their turn count here, but a resumed run must tell them in turn.
    results.tell_held()
    if isinstance(cause, StoppedError):
        results.saved.engine.ended = results.saved.engine.ended or cause.reason
    try:
        session.optimizer.result()
    except NoResult as error:
        if isinstance(cause, StoppedError):
            raise cause.__cause__ or error from None
        raise cause from cause.__cause__
    if isinstance(cause, BrokenExecutor):
        warnings.warn(f"the run is unfinished, since {cause}", RuntimeWarning, stacklevel=6)
    return session.optimizer
