"""Which runs the reproduction does."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

import attrs

from evotell.core.doubling import Schedule
from evotell.core.strategy import Strategy
from evotell.problems import CFTPFunction
from evotell.spaces.cube import Grid
from evotell.studies.cftp.independent import UncoupledRuns
from evotell.studies.cftp.paper import FIGURE_3, PAPER, PAPER_RUNS, REFERENCE, SCHEDULES, Row
from evotell.studies.jobs import Job, run_jobs
from evotell.studies.task import Task
from evotell.studies.trials import Trials

MAX_RUNS = 10_000

_FIRSTS = (Row(1, 10, 8), Row(2, 10, 8), Row(3, 10, 8), Row(4, 20, 10))
_QUICK = (*_FIRSTS, FIGURE_3)
_CONTESTED = (*_FIRSTS, Row(3, 30, 8), Row(4, 50, 10))

type Method = Schedule | Literal["independent", "independent with memory"]
_METHODS: tuple[Method, ...] = (*SCHEDULES, "independent", "independent with memory")


class Cell(NamedTuple):
    """A row of the paper, run in one way."""

    row: Row
    method: Method


type Results = Mapping[Cell, Trials]


@attrs.frozen
class Plan:
    """All of the paper's rows or, if it is quick, the first of each table and that of figure 3."""

    runs: int
    quick: bool

    def count(self, cell: Cell) -> int:
        """The runs of a cell: more where they are cheapest, fewer where dearest and an aside."""
        if cell.row.experiment == 1:
            return max(self.runs, min(PAPER_RUNS, 5 * self.runs))
        if cell.row.experiment == 4 and cell.method in ("backward", "forward"):
            return max(2, self.runs // 4)
        return self.runs

    def run(self, folder: Path, workers: int, progress: bool) -> Results:
        """Do the coupled runs, and then independent ones with as many evaluations on average."""
        rows = [row for row in PAPER if not self.quick or row in _QUICK]
        coupled = {
            Cell(row, schedule): self._coupled(row, schedule)
            for row in rows
            for schedule in (SCHEDULES if row in REFERENCE else SCHEDULES[:1])
        }
        results = _run(coupled, folder, workers, progress)
        independent = {}
        for row in filter(_CONTESTED.__contains__, rows):
            budget = round(fmean(trial.evaluations for trial in results[Cell(row, "paper")]))
            for remember in (False, True):
                cell = Cell(row, "independent with memory" if remember else "independent")
                strategy = UncoupledRuns(inner=row.gea(), runs=row.replicas, remember=remember)
                independent[cell] = self._jobs(cell, _task(row.experiment, budget), strategy)
        return results | _run(independent, folder, workers, progress)

    def _coupled(self, row: Row, schedule: Schedule) -> list[Job[Grid]]:
        return self._jobs(Cell(row, schedule), _task(row.experiment, None), row.coupled(schedule))

    def _jobs(self, cell: Cell, task: Task[Grid], strategy: Strategy[Grid]) -> list[Job[Grid]]:
        row, method = cell
        # No two cells share a seed, so that their errors are independent.
        first = MAX_RUNS * (list(PAPER).index(row) * len(_METHODS) + _METHODS.index(method))
        name = f"r={row.replicas} n={row.size} {method}"
        return [Job(task, name, strategy, first + run) for run in range(self.count(cell))]


@cache
def _task(experiment: Literal[1, 2, 3, 4], budget: int | None) -> Task[Grid]:
    problem = CFTPFunction(experiment)
    name = f"{problem.name} in {budget}" if budget else problem.name
    return Task.of(problem, budget=budget, name=name)


def _run(
    cells: dict[Cell, list[Job[Grid]]], folder: Path, workers: int, progress: bool
) -> dict[Cell, Trials]:
    # All cells advance together, so that the bar's estimate of the time left is right.
    turns = [(at / len(jobs), job) for jobs in cells.values() for at, job in enumerate(jobs)]
    order = [job for _, job in sorted(turns, key=lambda turn: turn[0])]
    trials = dict(
        zip(order, run_jobs(order, folder, workers=workers, progress=progress), strict=True)
    )
    return {cell: Trials(trials[job] for job in jobs) for cell, jobs in cells.items()}
