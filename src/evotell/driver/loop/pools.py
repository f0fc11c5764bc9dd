"""Where jobs run, and the pool that borrows a user's executor."""

import math
import os
import time
from abc import ABC, abstractmethod
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue

from evotell.driver.inputs.failure import Failure, timed_out
from evotell.driver.inputs.outcome import Outcome, failed
from evotell.driver.loop.objective import Job, Objective

type Finished = list[tuple[Job, list[Outcome]]]

_GRACE = 10
"""For how many timeouts to wait when every worker is held by an evaluation that timed out."""


class Pool(ABC):
    """Workers that each run one job at a time. A pool that breaks raises `BrokenExecutor`."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many jobs can be running now."""

    @abstractmethod
    def submit(self, job: Job) -> None:
        """Start a job on a free worker."""

    @abstractmethod
    def collect(self, patience: float) -> Finished:
        """The jobs that have ended, after waiting for one for at most so many seconds."""

    @abstractmethod
    def close(self) -> None:
        """Give up the jobs that are still running."""


def lost(job: Job, failure: Failure) -> tuple[Job, list[Outcome]]:
    """A job that gave nothing back."""
    return job, [failed(failure)] * len(job.ids)


def workers_of(executor: Executor) -> int:
    """The size of an executor, which its interface does not give. Unknown kinds get one a core."""
    if client := getattr(executor, "_client", None):  # Dask
        with suppress(AttributeError, OSError):
            return max(1, int(sum(client.nthreads().values())))
    known = getattr(executor, "_max_workers", None)
    return known if isinstance(known, int) else os.cpu_count() or 1


class Borrowed(Pool):
    """The user's executor. A job that hangs cannot be ended, and keeps its worker."""

    def __init__(
        self, executor: Executor, objective: Objective, workers: int | None, timeout: float | None
    ) -> None:
        self._executor, self._objective, self._timeout = executor, objective, timeout
        self._workers = workers or workers_of(executor)
        self._recount_at = math.inf if workers else time.monotonic() + 1
        self._running: dict[Future[list[Outcome]], tuple[Job, float]] = {}
        self._ended: SimpleQueue[Future[list[Outcome]]] = SimpleQueue()
        self._hung: set[Future[list[Outcome]]] = set()
        self._last_hung = 0.0
        self._broken: BaseException | None = None

    @property
    def size(self) -> int:
        """The workers that are not held by a job that timed out."""
        return self._workers - len(self._hung)

    def submit(self, job: Job) -> None:
        """Start a job on a free worker."""
        try:
            future = self._send(job)
        except RuntimeError as error:  # it is broken, or has been shut down
            self._broken = error
        else:
            self._running[future] = job, time.monotonic()
            future.add_done_callback(self._ended.put)

    def collect(self, patience: float) -> Finished:
        """The jobs that have ended or timed out. A break is raised once those are handed over."""
        finished: Finished = []
        with suppress(Empty):
            self._take(self._ended.get(timeout=patience), finished)
            while True:
                self._take(self._ended.get_nowait(), finished)
        now = time.monotonic()
        if self._timeout is not None:
            finished += self._expire(now, self._timeout)
        if self._broken and not finished:
            raise BrokenExecutor(f"the executor broke: {self._broken}") from self._broken
        if now > self._recount_at:  # a cluster's workers come and go
            self._workers, self._recount_at = workers_of(self._executor), now + 1
        return finished

    def close(self) -> None:
        """Cancel what can be cancelled. The executor stays open."""
        for future in [*self._running, *self._hung]:
            future.cancel()

    def _send(self, job: Job) -> Future[list[Outcome]]:
        return self._executor.submit(self._objective, job)

    def _is_queued(self, job: Job, future: Future[list[Outcome]]) -> bool:
        """Whether a job is known not to have started. Not every executor marks its futures."""
        return isinstance(self._executor, ThreadPoolExecutor) and not future.running()

    def _take(self, future: Future[list[Outcome]], finished: Finished) -> None:
        if future in self._hung:
            self._hung.remove(future)
            return
        job, _ = self._running.pop(future)
        error = BrokenExecutor("a task was cancelled") if future.cancelled() else future.exception()
        if isinstance(error, KeyboardInterrupt):
            raise error
        if isinstance(error, BrokenExecutor):
            self._broken = error
        elif error is None:
            finished.append((job, future.result()))
        else:
            finished.append(lost(job, Failure.of(error)))

    def _expire(self, now: float, timeout: float) -> Finished:
        expired: Finished = []
        for future, (job, started) in list(self._running.items()):
            if self._is_queued(job, future):
                self._running[future] = job, now  # it waits behind the user's other work
            elif now - started > timeout and not future.done():
                del self._running[future]
                self._hung.add(future)
                self._last_hung = now
                expired.append(lost(job, Failure.of(timed_out(timeout))))
        if self.size <= 0 and now - self._last_hung > _GRACE * timeout:
            raise BrokenExecutor(
                "every worker is held by an evaluation that timed out. Without `executor`, "
                "`workers` runs them in processes that can be ended"
            )
        return expired
