"""Worker processes of our own. One that crashes or hangs is replaced, and loses only its item."""

import math
import multiprocessing
import time
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from typing import cast

import attrs

from evotell.driver.inputs.failure import Failure, describe_exit, timed_out
from evotell.driver.processes import descendants
from evotell.driver.processes.launch import Launcher, Process
from evotell.driver.processes.serve import Pipe


@attrs.define(eq=False)
class _Worker:
    process: Process
    pipe: Pipe
    started: float = math.inf
    """When it began its item. The time that a new process takes to get ready does not count."""
    served: int = 0

    @property
    def ready(self) -> bool:
        return self.started < math.inf

    def end(self) -> int:
        if self.process.pid is not None:
            descendants.kill(self.process.pid, alive=self.process.exitcode is None)
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return self.process.exitcode or 0


class Crew[T, R]:
    """Processes that start on demand, and turn one item at a time into a result.

    Args:
        launcher: Starts them, with their function.
        timeout: The seconds after which an item fails.
        lifetime: After how many items a process is replaced.
    """

    def __init__(
        self, launcher: Launcher, timeout: float | None = None, lifetime: int | None = None
    ) -> None:
        self._launcher, self._timeout, self._lifetime = launcher, timeout or math.inf, lifetime
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, T] = {}

    def __len__(self) -> int:
        """How many items are under way."""
        return len(self._busy)

    def submit(self, item: T) -> None:
        """Give an item to an idle process, or to a new one."""
        while self._idle and self._idle[-1].process.exitcode is not None:
            self._idle.pop().end()
        worker = self._idle.pop() if self._idle else self._start(item)
        self._busy[worker] = item
        if worker.ready:
            self._send(worker)

    def collect(self, patience: float) -> list[tuple[T, R | Failure]]:
        """The items that have ended, crashed or timed out, after a wait of at most so many seconds.

        Raises:
            BrokenExecutor: If a process cannot start.
        """
        heard = wait([worker.pipe for worker in self._busy], patience)
        ended: list[tuple[T, R | Failure]] = []
        for worker, item in list(self._busy.items()):
            # The pipe of one that has died stays open if a process of its own holds it.
            if worker.pipe in heard or worker.process.exitcode is not None:
                ended += self._hear(worker, item)
            elif time.monotonic() - worker.started > self._timeout and not worker.pipe.poll():
                worker.end()
                ended.append((self._busy.pop(worker), Failure.of(timed_out(self._timeout))))
        return ended

    def close(self) -> None:
        """End the processes, and whatever they have started."""
        try:
            for worker in [*self._idle, *self._busy]:
                worker.end()
        finally:
            self._launcher.close()

    def _start(self, item: T) -> _Worker:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            return _Worker(self._launcher.start(theirs, item), ours)

    def _send(self, worker: _Worker) -> None:
        with suppress(ConnectionError):  # `collect` will find it dead
            worker.pipe.send_bytes(self._launcher.encode(self._busy[worker]))
        worker.started = time.monotonic()

    def _hear(self, worker: _Worker, item: T) -> list[tuple[T, R | Failure]]:
        try:
            if worker.process.exitcode is not None and not worker.pipe.poll():
                raise EOFError
            reply: object = worker.pipe.recv()
        except EOFError, OSError:
            worker.process.join(1)  # its pipe closes a moment before it has its own exit status
            ending = describe_exit(worker.end())
            del self._busy[worker]
            if not worker.ready:
                raise BrokenExecutor(f"a worker process {ending} as it started") from None
            return [(item, Failure.of(ChildProcessError(f"the worker process {ending}")))]
        if not worker.ready:
            if isinstance(reply, Failure):
                raise BrokenExecutor(f"a worker cannot start: {reply.message}") from reply.error
            self._send(worker)
            return []
        worker.served += 1
        if worker.served == self._lifetime:
            worker.end()
        else:
            self._idle.append(worker)
        return [(self._busy.pop(worker), cast("R", reply))]
