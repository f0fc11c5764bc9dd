"""Worker processes of our own. One that crashes or hangs is replaced, and fails only its job."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.context import DefaultContext
from multiprocessing.process import BaseProcess

import attrs
import numpy as np
import psutil

from evotell.driver.loop.objective import Job, Objective
from evotell.driver.loop.pools import Finished, Pool, lost, timed_out
from evotell.driver.outcome import Outcome, describe_exit


@attrs.define(eq=False)
class _Worker:
    process: BaseProcess
    connection: Connection
    started: float = math.inf
    """When it began its job. The time that a new process takes to get ready does not count."""
    ready: bool = False


class Processes(Pool):
    """Processes that start on demand, as those of `like` or of `multiprocessing` would."""

    def __init__(
        self,
        objective: Objective,
        workers: int,
        timeout: float | None,
        like: ProcessPoolExecutor | None = None,
    ) -> None:
        self._objective, self._workers, self._timeout = objective, workers, timeout or math.inf
        self._context: DefaultContext = (
            getattr(like, "_mp_context", None) or multiprocessing.get_context()
        )
        initializer = getattr(like, "_initializer", None)
        self._prepare = initializer and partial(initializer, *getattr(like, "_initargs", ()))
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, Job] = {}

    @property
    def size(self) -> int:
        """How many jobs can be running now."""
        return self._workers

    def submit(self, job: Job) -> None:
        """Start a job on a free worker."""
        while self._idle and self._idle[-1].connection.poll():  # it has died while idle
            _end(self._idle.pop())
        worker = self._idle.pop() if self._idle else self._start()
        self._busy[worker] = job
        if worker.ready:
            self._send(worker)

    def collect(self, patience: float) -> Finished:
        """The jobs that have ended, crashed or timed out."""
        signalled = set(
            wait([s for w in self._busy for s in (w.connection, w.process.sentinel)], patience)
        )
        finished: Finished = []
        for worker, job in list(self._busy.items()):
            if worker.connection in signalled or worker.process.sentinel in signalled:
                finished += self._hear(worker, job)
            elif time.monotonic() - worker.started > self._timeout and not worker.connection.poll():
                del self._busy[worker]
                _end(worker)
                finished.append(lost(job, timed_out(self._timeout)))
        return finished

    def close(self) -> None:
        """End the workers, and whatever they have started."""
        for worker in [*self._idle, *self._busy]:
            _end(worker)

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(
            target=_serve, args=(theirs, self._objective, self._prepare), name="evotell worker"
        )
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def _send(self, worker: _Worker) -> None:
        with suppress(ConnectionError):  # `collect` will find it dead
            worker.connection.send(self._busy[worker])
        worker.started = time.monotonic()

    def _hear(self, worker: _Worker, job: Job) -> Finished:
        try:
            if not worker.connection.poll():
                raise EOFError
            outcomes: list[Outcome] = worker.connection.recv()
        except EOFError, OSError:
            del self._busy[worker]
            worker.process.join(1)  # its pipes close a moment before it has its own exit status
            ending = describe_exit(_end(worker))
            if not worker.ready:
                raise BrokenExecutor(f"a worker process {ending} as it started") from None
            return [lost(job, ChildProcessError(f"the worker process {ending}"))]
        if not worker.ready:
            worker.ready = True
            self._send(worker)
            return []
        del self._busy[worker]
        self._idle.append(worker)
        return [(job, outcomes)]


def _end(worker: _Worker) -> int:
    if worker.process.pid is not None:
        _kill_family(worker.process.pid, alive=worker.process.is_alive())
    worker.process.kill()
    worker.process.join()
    worker.connection.close()
    return worker.process.exitcode or 0


def _kill_family(leader: int, *, alive: bool = True) -> None:
    """Kill a worker's descendants: orphans by their group, and those that left it by descent."""
    with suppress(psutil.Error):
        for child in psutil.Process(leader).children(recursive=True) if alive else ():
            with suppress(psutil.Error):
                child.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _serve(
    connection: Connection, objective: Objective, prepare: Callable[[], object] | None
) -> None:
    # Ctrl-C is the parent's business.
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        os.setsid()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    np.random.seed()  # noqa: NPY002 - forked workers would all draw the same numbers
    if prepare:
        prepare()
    outcomes: list[Outcome] = []
    while True:
        try:
            connection.send(outcomes)
            job = connection.recv()
        except EOFError, ConnectionError:
            _die_with_parent()
        outcomes = objective(job)
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    _kill_family(os.getpid())
    os._exit(1)
