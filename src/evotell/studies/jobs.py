"""Runs that are done in parallel and kept in a folder, so that none is done twice."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from pickle import PicklingError

import attrs

from evotell.core.domain import Domain
from evotell.core.strategy import Strategy
from evotell.driver.result import NoResult
from evotell.driver.storage.checkpoint import FORMAT
from evotell.reports.files import write_whole
from evotell.reports.improvements import improvements_of
from evotell.studies.pool import completed
from evotell.studies.tables import Table
from evotell.studies.task import Task, definition, solve, start
from evotell.studies.trials import StudyError, Trial, Trials, read_trial

# A name is a folder on any system, and is plain text in a spreadsheet, a page and a plot.
_NAME = re.compile(r"[^\W_]([\w .,=+()-]{0,78}[\w)+-])?")
_LOG = ("evaluation", "value", "size", "generation")


@attrs.frozen(eq=False)
class Job[D: Domain]:
    """One run: a strategy under its name, on a task, from a seed."""

    task: Task[D]
    name: str
    strategy: Strategy[D]
    seed: int

    def path(self, folder: Path) -> Path:
        """Its record, whose presence says that it has finished."""
        return folder / "runs" / self.task.name / self.name / f"{self.seed}.json"


def check_names(what: str, names: Collection[str]) -> None:
    """Raise a ValueError unless the names can be folders, and different ones."""
    seen: set[str] = set()
    for name in names:
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise ValueError(
                f"{name!r:.100} cannot name a {what}: start with a letter or a digit, and use up "
                "to 80 of those, inner spaces and dots, and the signs _ , = + - ( )"
            )
        if name.casefold() in seen:
            raise ValueError(f"{name!r} names more than one {what}, if case is ignored")
        seen.add(name.casefold())


def run_jobs[D: Domain](
    jobs: Iterable[Job[D]],
    folder: str | PathLike[str] | None = None,
    *,
    workers: int = 1,
    progress: bool = False,
) -> Trials:
    """Do the runs, in their order, but for those that the folder already holds."""
    jobs, home = list(jobs), None if folder is None else Path(folder)
    settings = _settings(jobs)
    kept = _kept(jobs, settings, home) if home else {}
    due = [job for job in jobs if job not in kept]
    orders = [(job, settings[job]) for job in due]
    run = partial(_run, folder=home)
    try:
        fresh = completed(run, orders, workers=workers, progress=progress, earlier=len(kept))
    except PicklingError as error:
        raise StudyError(str(error)) from error
    trials = kept | dict(zip(due, fresh, strict=True))
    return Trials(trials[job] for job in jobs)


def finished[D: Domain](jobs: Iterable[Job[D]], folder: str | PathLike[str]) -> Trials:
    """The runs that a folder holds of some jobs, without doing the rest."""
    jobs = list(jobs)
    return Trials(_kept(jobs, _settings(jobs), Path(folder)).values())


def _settings[D: Domain](jobs: list[Job[D]]) -> dict[Job[D], dict[str, str]]:
    """What each job's outcome depends on. Faults show here, before any evaluation."""
    tasks = dict.fromkeys(job.task for job in jobs)
    check_names("problem", [task.name for task in tasks])
    check_names("strategy", {job.name for job in jobs})
    firsts = {(job.task, job.name): job for job in reversed(jobs)}
    for job in firsts.values():
        try:
            start(job.task, job.strategy, job.seed)
        except (TypeError, ValueError) as error:
            raise StudyError(f"{job.name} on {job.task.name}: {error}") from error
    defined = {task: definition(task) for task in tasks}
    shared = {
        key: defined[job.task] | {"strategy": repr(job.strategy)} for key, job in firsts.items()
    }
    return {job: shared[job.task, job.name] for job in jobs}


def _kept[D: Domain](
    jobs: list[Job[D]], settings: dict[Job[D], dict[str, str]], folder: Path
) -> dict[Job[D], Trial]:
    """The folder's runs of these jobs. Those of other seeds must have the same settings too."""
    found: dict[Path, Trial] = {}
    for cell, job in {job.path(folder).parent: job for job in jobs}.items():
        for path in cell.glob("[0-9]*.json"):
            trial = read_trial(path)
            for key, now in settings[job].items():
                then = trial.settings.get(key)
                # A space may be described more fully today than the run's release described it.
                same = key == "space" and job.task.space.as_stored(str(then), trial.format)
                if then != now and not same:
                    raise StudyError(
                        f"{cell} holds runs whose {key} was {then}, and now it is {now}: "
                        "delete that folder, or use another name or another folder"
                    )
            found[path] = trial.model_copy(update={"optimum": job.task.optimum})
    return {job: found[job.path(folder)] for job in jobs if job.path(folder) in found}


def _run[D: Domain](order: tuple[Job[D], dict[str, str]], folder: Path | None) -> Trial:
    job, settings = order
    task, optimizer = job.task, start(job.task, job.strategy, job.seed)
    try:
        result = solve(task, optimizer)
    except Exception as error:
        error.add_note(f"In the run of {job.name} on {task.name}, with seed {job.seed}.")
        raise
    record: dict[str, object] = {
        "format": FORMAT,
        "problem": task.name,
        "strategy": job.name,
        "seed": job.seed,
        "settings": settings,
        "maximize": task.maximize,
        "target": task.target,
        "optimum": task.optimum,
        "evaluations": optimizer.evaluations,
        "reason": result.reason,
    }
    if isinstance(result, NoResult):
        log = Table(_LOG, [])
        record |= {"f": None, "failures": optimizer.evaluations}
    else:
        history = result.history
        log = Table.of_columns(
            {name: history[name] for name in _LOG}
            | {name: column for name, column in history.items() if name not in ("id", "violation")}
        )
        record |= {"f": result.f, "failures": result.failures, "runs": result.runs}
        record |= {"coalescence": result.coalescence}
        record |= {"improvements": improvements_of(history, task.maximize)}
    trial = Trial.model_validate(record)
    if folder:
        write_whole(job.path(folder).with_suffix(".csv"), log.csv())
        write_whole(job.path(folder), trial.model_dump_json())
    return trial
