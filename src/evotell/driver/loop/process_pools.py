"""The pools whose workers are processes on this machine."""

import pickle
from concurrent.futures import Future, ProcessPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import override

from evotell.driver.inputs.failure import Failure
from evotell.driver.inputs.outcome import Outcome
from evotell.driver.loop.objective import Job, Objective
from evotell.driver.loop.pools import Borrowed, Finished, Pool, lost
from evotell.driver.processes.crew import Crew
from evotell.driver.processes.launch import Children, Interpreters, Launcher
from evotell.driver.processes.parcel import Parcel


class Processes(Pool):
    """Processes of our own, with the settings of `like` if that is given."""

    def __init__(
        self,
        objective: Objective,
        workers: int,
        timeout: float | None,
        like: ProcessPoolExecutor | None = None,
    ) -> None:
        launcher: Launcher
        if like and (prepare := initializer_of(like)):
            launcher = Children(objective, vars(like)["_mp_context"], prepare)
        else:
            launcher = Interpreters(objective)
        lifetime = getattr(like, "_max_tasks_per_child", None)
        self._crew, self._workers = Crew[Job, list[Outcome]](launcher, timeout, lifetime), workers

    @property
    def size(self) -> int:
        """How many jobs can be running now."""
        return self._workers

    def submit(self, job: Job) -> None:
        """Start a job on a free worker."""
        self._crew.submit(job)

    def collect(self, patience: float) -> Finished:
        """The jobs that have ended, crashed or timed out."""
        return [
            lost(job, reply) if isinstance(reply, Failure) else (job, reply)
            for job, reply in self._crew.collect(patience)
        ]

    def close(self) -> None:
        """End the workers, and whatever they have started."""
        self._crew.close()


class BorrowedProcesses(Borrowed):
    """The user's process pool. Each of its workers reads the function once, from a parcel."""

    def __init__(
        self, executor: ProcessPoolExecutor, objective: Objective, workers: int | None
    ) -> None:
        super().__init__(executor, objective, workers, None)
        self._folder = TemporaryDirectory(prefix="evotell-", ignore_cleanup_errors=True)
        self._parcel: Parcel | None = None

    @override
    def close(self) -> None:
        super().close()
        self._folder.cleanup()

    @override
    def _send(self, job: Job) -> Future[list[Outcome]]:
        path = Path(self._folder.name, "parcel")
        if self._parcel is None:
            self._parcel = Parcel(self._objective, job)
            with path.open("wb") as file:
                self._parcel.write(file)
        return self._executor.submit(_evaluate, path, self._parcel.seal(job))


def initializer_of(executor: ProcessPoolExecutor) -> partial[object] | None:
    """What sets up a pool's workers. A parcel would undo its work."""
    initializer = getattr(executor, "_initializer", None)
    return partial(initializer, *getattr(executor, "_initargs", ())) if initializer else None


def _evaluate(path: Path, job: bytes) -> list[Outcome]:
    return _objective_in(path)(pickle.loads(job))


@lru_cache(maxsize=1)
def _objective_in(path: Path) -> Objective:
    objective: Objective = pickle.loads(path.read_bytes())
    return objective
