"""The commands on a job file. Each prints one line of JSON."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated
lazy from concurrent.futures import BrokenExecutor

import typer

from evotell.cli.files import UsageError
from evotell.cli.job_file import Job, read_job
from evotell.cli.space import Point
from evotell.cli.standing import candidates, show, standing
from evotell.core.reason import Reason
from evotell.driver.base import BaseOptimizer
from evotell.driver.inputs.outcome import Outcome, parse
from evotell.driver.loop.store import InUseError, Store, open_store, read_store
from evotell.driver.optimizer import fullest_result
from evotell.driver.result import NoResult, Result
from evotell.driver.storage import inbox, journal
lazy from evotell.cli.command import Command
lazy from evotell.cli.output import CommandError, answer
lazy from evotell.driver.loop.clock import Clock
lazy from evotell.driver.loop.objective import Objective
lazy from evotell.driver.loop.solve import drive

# typer does not look into a `type` alias.
JobFile = Annotated[Path, typer.Argument(metavar="JOB", help="The job's TOML file.")]
Id = Annotated[int, typer.Argument(metavar="ID", help="The id that `ask` gave.")]

_PATIENCE = 60
"""The seconds to wait for other commands that are using the checkpoint."""


def run(
    path: JobFile,
    same_problem: Annotated[
        bool, typer.Option("--same-problem", help="Resume although the command has changed.")
    ] = False,
) -> None:
    """Run the job's command on candidates until the run ends. Run again, it resumes."""
    job = read_job(path)
    settings, command = job.settings, _runnable(job)
    if same_problem and job.checkpoint.exists():
        with _changing(job, patience=0) as store:
            store.saved.command = tuple(command)
    elif edited := _edited(job, command):
        typer.echo(
            f"evotell: {edited} has changed since {job.checkpoint} was written. If the command now "
            "computes something else, the results in there are stale: delete it",
            err=True,
        )
    program = Command(command, path.absolute().parent, job.worst)
    sign = -1.0 if settings.maximize else 1.0
    try:
        optimizer = drive(
            job.optimizer,
            Objective(program, sign, vectorized=False, seeded=True, form=job.form),
            Clock.of(settings.time_limit),
            tuple(command),
            workers=settings.workers,
            timeout=settings.timeout,
            reproducible=settings.reproducible,
            checkpoint=job.checkpoint,
        )
        result = fullest_result(optimizer)
    except (CommandError, TimeoutError, ChildProcessError, BrokenExecutor, NoResult) as error:
        typer.echo(f"evotell: no evaluation succeeded: {error}", err=True)
        raise typer.Exit(1) from None
    show(standing(optimizer))
    if result.reason is Reason.UNFINISHED:
        raise typer.Exit(130)
    if result.violation > 0:
        broken = result.broken if isinstance(result, Result) else ()
        named = f": the best breaks {', '.join(broken):.300}" * bool(broken)
        typer.echo(f"evotell: no point was feasible{named}", err=True)
        raise typer.Exit(1)


def ask(
    path: JobFile,
    n: Annotated[int, typer.Option("-n", min=1, help="The most candidates to hand out.")] = 1,
) -> None:
    """Hand out candidates. There are none if the run is done, or must wait for results."""
    with _changing(read_job(path)) as store:
        batch = store.ask(n)
        store.saved.lent |= {i: row.tobytes() for i, row in zip(batch.ids, batch.rows, strict=True)}
    show({"done": store.optimizer.done, "candidates": candidates(batch)})


def tell(
    path: JobFile,
    identity: Id,
    value: Annotated[
        str,
        typer.Argument(metavar="VALUE", help="What a program would print. nan is a failure."),
    ],
    violation: Annotated[float, typer.Option(help="By how much constraints are broken.")] = 0,
) -> None:
    """Report a candidate's value, even while `run` is at work."""
    job = _begun(path)
    try:
        given = answer([value], job.worst)
        outcome = parse(given, violation or None, form=job.form)
    except (CommandError, TypeError, ValueError) as error:
        raise UsageError(f"VALUE: {error}") from None
    try:
        with _changing(job, patience=1) as store:
            _receive(store, identity, outcome)
    except InUseError:
        store = read_store(job.checkpoint, job.optimizer)
        inbox.post(job.checkpoint, _receive(store, identity, outcome))
    show(standing(store.optimizer))


def fail(
    path: JobFile,
    identity: Id,
    message: Annotated[str | None, typer.Option(help="What went wrong.")] = None,
) -> None:
    """Report that an evaluation crashed or hung. It spends budget, and ranks last."""
    with _changing(_begun(path)) as store:
        store.optimizer.fail(identity, message)
        store.saved.lent.pop(identity, None)
    show(standing(store.optimizer))


def cancel(path: JobFile, identity: Id) -> None:
    """Take a candidate back unevaluated. Its point is offered again."""
    with _changing(_begun(path)) as store:
        store.optimizer.cancel(identity)
        store.saved.lent.pop(identity, None)
    show(standing(store.optimizer))


def status(
    path: JobFile,
    history: Annotated[
        bool, typer.Option("--history", help="List the record of evaluations.")
    ] = False,
) -> None:
    """Show the best so far and the candidates that are out, even while `run` is at work."""
    optimizer = stored_run(path)
    show(standing(optimizer, history=history) | {"pending": candidates(optimizer.pending())})


def stored_run(path: Path) -> BaseOptimizer[Point]:
    """A job's run as it stands. Reading it takes no lock, and changes nothing."""
    job = _begun(path)
    results = read_store(job.checkpoint, job.optimizer)
    if not results.optimizer.done:
        results.tell_held()
    return results.optimizer


def _runnable(job: Job) -> list[str]:
    if job.settings.command is None:
        raise UsageError(f"{job.path}: command: this key is required")
    program = job.settings.command[0]
    located = (
        job.path.absolute().parent / program if os.sep in program or "/" in program else program
    )
    if "{" not in program and not shutil.which(located):
        raise UsageError(f"{job.path}: command: {program!r:.200} is not found, or not executable")
    return job.settings.command


def _edited(job: Job, command: list[str]) -> str | None:
    """A file that the command names, and that is newer than the checkpoint."""
    for argument in command:
        with suppress(OSError):
            file = job.path.parent / argument
            if file.is_file() and file.stat().st_mtime > job.checkpoint.stat().st_mtime:
                return argument
    return None


def _begun(path: Path) -> Job:
    job = read_job(path)
    if not job.checkpoint.exists():
        raise UsageError(f"{job.checkpoint} does not exist: `run` or `ask` makes it")
    return job


@contextmanager
def _changing(job: Job, patience: float = _PATIENCE) -> Iterator[Store[Point]]:
    with open_store(job.checkpoint, job.optimizer, patience=patience) as store:
        store.tell_held()
        with _refusing():
            yield store
        store.save()


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from None


def _receive(store: Store[Point], identity: int, outcome: Outcome) -> journal.Point:
    saved = store.saved
    with _refusing():
        if (row := (saved.open_rows() | saved.lent).get(identity)) is None:
            raise saved.engine.ledger.not_open(identity)
        saved.engine.layout.admit(outcome[3] or {})
        saved.receive(identity, row, outcome, taken=store.held)
    return journal.Point(identity, row, outcome)
