"""A study: every strategy on every problem, from every seed."""

from collections.abc import Iterable, Mapping
from itertools import islice
from os import PathLike

from evotell.core.domain import Domain
from evotell.core.strategy import Strategy
from evotell.driver.inputs.checks import as_int
from evotell.studies.jobs import Job, check_names, run_jobs
from evotell.studies.task import Task
from evotell.studies.trials import Trials

MAX_RUNS = 1_000_000


class Study[D: Domain]:
    """Every strategy on every problem, once from each seed.

    A run is that of `Optimizer(space, strategy, seed=seed)`, whichever worker does it.

    Args:
        problems: What to solve.
        strategies: How, each under a name.
        seeds: The seeds, or how many: 15 stands for 1 to 15.
    """

    def __init__(
        self,
        problems: Iterable[Task[D]],
        strategies: Mapping[str, Strategy[D]],
        *,
        seeds: int | Iterable[int] = 15,
    ) -> None:
        tasks = tuple(problems)
        if strays := [task for task in tasks if not isinstance(task, Task)]:
            raise TypeError(f"a problem must be a Task, such as Task.of({strays[0]!r:.80})")
        if not isinstance(strategies, Mapping):
            raise TypeError('strategies must map names to strategies, as {"GA": GA()} does')
        check_names("problem", [task.name for task in tasks])
        check_names("strategy", strategies)
        if not isinstance(seeds, Iterable):
            seeds = range(1, as_int("seeds", seeds, 1) + 1)
        chosen = [as_int("a seed", seed, 0) for seed in islice(seeds, MAX_RUNS + 1)]
        if len(set(chosen)) < len(chosen):
            raise ValueError("a seed is given twice, so its run would count twice")
        if not 1 <= len(tasks) * len(strategies) * len(chosen) <= MAX_RUNS:
            raise ValueError(f"problems times strategies times seeds must be 1 to {MAX_RUNS:,}")
        # By seed first, so that a study that is cut short has compared everything, in fewer runs.
        self._jobs = [
            Job(task, name, strategy, seed)
            for seed in chosen
            for task in tasks
            for name, strategy in strategies.items()
        ]

    def run(
        self,
        folder: str | PathLike[str] | None = None,
        *,
        workers: int = 1,
        progress: bool = False,
    ) -> Trials:
        """Do every run that the folder does not hold yet, and return them all.

        Args:
            folder: Where to keep each run, with the log of its improvements, as it finishes.
            workers: How many processes to use. The results do not depend on it.
            progress: Whether to show a progress bar.

        Raises:
            StudyError: If a strategy does not suit a problem, or the folder holds a damaged run
                or runs with other settings under the same names. Nothing has been changed then.
        """
        return run_jobs(self._jobs, folder, workers=workers, progress=progress)
