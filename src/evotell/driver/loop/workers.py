"""Keeping a pool supplied with candidates."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from functools import partial

from evotell.core.reason import Reason
from evotell.driver.batch import Batch
from evotell.driver.loop.objective import Job
from evotell.driver.loop.pools import Borrowed, Pool, workers_of
from evotell.driver.loop.session import TICK, Session, StoppedError
lazy from evotell.driver.loop.dask import TimedOnDask
lazy from evotell.driver.loop.process_pools import BorrowedProcesses, Processes, initializer_of


class Workers[X]:
    """Turns candidates into jobs, runs them as workers come free, and records what comes back."""

    def __init__(
        self, session: Session[X], pool: Pool, spare: Callable[[], Pool] | None = None
    ) -> None:
        self._session, self._pool, self._spare = session, pool, spare
        self._queue: deque[Job] = deque()
        self.running: dict[Job, float] = {}
        """When each started, the first first."""

    @property
    def free(self) -> int:
        """How many workers have nothing to do."""
        if self._session.first_failures.overdue or self._session.clock.closing:
            return 0
        return max(0, self._pool.size - len(self.running) - len(self._queue))

    def add(self, batch: Batch[X]) -> None:
        """Have some candidates evaluated. A vectorized function gets a share for each worker."""
        objective, indices = self._session.objective, self._session.screen(batch)
        count = len(indices)
        shares = min(count, max(1, self._pool.size)) if objective.vectorized else count
        for share in range(shares):
            part = indices[share * count // shares : (share + 1) * count // shares]
            self._queue.append(objective.job(batch, part))
        self._start()

    def wait(self) -> None:
        """Go on until a job ends or a worker comes free."""
        session, free = self._session, self.free
        while True:
            self._start()
            # Crashes come back sooner than results, so judge only once all are back.
            if session.first_failures.overdue and not self.running:
                session.judge()
            if session.clock.closing and not self.running:
                raise StoppedError(Reason.TIME)
            try:
                finished = self._pool.collect(TICK)
            except BrokenExecutor:
                if self._spare is None:
                    raise
                self._pool.close()
                self._pool, self._spare = self._spare(), None
                self._queue.extendleft(reversed(self.running))
                self.running.clear()
                return
            for job, outcomes in finished:
                session.clock.observe(session.clock.seconds - self.running.pop(job))
                session.record(job.ids, outcomes)
            session.tick()
            if finished or self.free > free:
                return

    def close(self) -> None:
        """Give up what is still running."""
        self._pool.close()

    def _start(self) -> None:
        session = self._session
        while self._queue and len(self.running) < self._pool.size:
            if session.optimizer.done or session.first_failures.overdue or session.clock.closing:
                return
            self.running[job := self._queue.popleft()] = session.clock.seconds
            self._pool.submit(job)


def start_workers[X](
    session: Session[X], executor: Executor | None, workers: int | None, timeout: float | None
) -> Workers[X]:
    """The workers for the user's settings.

    A `ProcessPoolExecutor` can neither end one evaluation nor outlive one that crashes. With a
    timeout, or once it has broken, processes of our own take its place.
    """
    objective = session.objective
    if executor is None:
        return Workers(session, Processes(objective, workers or 1, timeout))
    if not isinstance(executor, Executor):
        raise TypeError(
            "executor must be a concurrent.futures.Executor, such as a Dask client's "
            f"get_executor(), got {executor!r:.80}"
        )
    if isinstance(executor, ProcessPoolExecutor):
        spare = partial(Processes, objective, workers or workers_of(executor), timeout, executor)
        if timeout is not None:
            return Workers(session, spare())
        if initializer_of(executor):
            return Workers(session, Borrowed(executor, objective, workers, None), spare)
        return Workers(session, BorrowedProcesses(executor, objective, workers), spare)
    if timeout is not None and type(executor).__module__.startswith("distributed."):
        return Workers(session, TimedOnDask(executor, objective, workers, timeout))
    return Workers(session, Borrowed(executor, objective, workers, timeout))
